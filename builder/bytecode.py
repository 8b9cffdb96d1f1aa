"""The page's Python, packed as bytecode: compiling at every start would double its time."""

import gzip
import io
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path

from builder import node_python
from builder.wheels import PYTHON_VERSION, contents, shipped_contents
from builder.workspace import CACHE, NODE_MODULES, ROOT, announce, cached, digest, lock, run

PYODIDE = NODE_MODULES / "pyodide"
_SITE_PACKAGES = f"/lib/python{PYTHON_VERSION}/site-packages"
_TAG = PYTHON_VERSION.replace(".", "")
_NO_DOCSTRINGS = 2
"""The optimisation level for other projects' code. Our own docstrings describe the tools."""
NOT_IN_THE_PAGE = (
    "numpy/fft/",
    "numpy/polynomial/",
    "numpy/random/",
    "numpy/testing/",
    "sgp4/tcppver.out",
    "sgp4/tests.",
)
"""A megabyte that no engine uses."""
UNUSED_IN_STDLIB = (
    "_pyrepl/",
    "bdb.",
    "doctest.",
    "imaplib.",
    "mailbox.",
    "multiprocessing/",
    "optparse.",
    "pdb.",
    "pickletools.",
    "poplib.",
    "pydoc.",
    "smtplib.",
    "trace.",
    "unittest/",
    "wsgiref/",
    "xmlrpc/",
)
"""These serve terminals, tests, mail, servers and processes. Only the unit tests need them."""
_COMPILER = ROOT / "builder/compile_sources.py"


def stdlib_zip() -> Path:
    def make(folder: Path) -> None:
        announce("Compiling the standard library")
        files = contents(PYODIDE / "python_stdlib.zip")
        code = _compile(files, f"/lib/python{_TAG}.zip", stdlib=None, level=_NO_DOCSTRINGS)
        (folder / "stdlib.zip").write_bytes(zipped(_without_sources(files, code)))

    return cached("stdlib", _key(), make) / "stdlib.zip"


def page_stdlib() -> Path:
    whole = stdlib_zip()

    def make(folder: Path) -> None:
        (folder / "stdlib.zip").write_bytes(zipped(_contents_but(whole, UNUSED_IN_STDLIB)))

    return cached("page-stdlib", digest(whole.parent.name), make) / "stdlib.zip"


def _contents_but(archive: Path, prefixes: tuple[str, ...]) -> dict[str, bytes]:
    return {name: data for name, data in contents(archive).items() if not name.startswith(prefixes)}


def packages_zip(wheels: Iterable[Path]) -> Path:
    wheels = sorted(wheels)

    def make(folder: Path) -> None:
        stdlib = stdlib_zip()
        announce("Compiling the start-up packages")
        files = {name: data for wheel in wheels for name, data in shipped_contents(wheel).items()}
        code = _compile(files, _SITE_PACKAGES, stdlib, _NO_DOCSTRINGS)
        (folder / "packages.zip").write_bytes(zipped(_without_sources(files, code)))

    key = _key(ROOT / "builder/wheels.py", *(wheel.name for wheel in wheels))
    return cached("packages", key, make) / "packages.zip"


def page_packages(wheels: Iterable[Path]) -> Path:
    """Pack the start-up packages, without the parts that only the unit tests use."""
    whole = packages_zip(wheels)

    def make(folder: Path) -> None:
        (folder / "packages.tgz").write_bytes(tarred(_contents_but(whole, NOT_IN_THE_PAGE)))

    return cached("page-packages", digest(whole.parent.name), make) / "packages.tgz"


def compiled_application(files: dict[str, bytes]) -> dict[str, bytes]:
    """Return the application's files with bytecode in place of the sources.

    The sources would double the files to unpack. Tracebacks keep their line numbers.
    """
    store = cached("bytecode", _key(), lambda folder: None)
    places = {name: store / digest(name, files[name]) for name in files if name.endswith(".py")}
    with lock("application"):
        if changed := {name: files[name] for name, place in places.items() if not place.exists()}:
            for name, code in _compile(changed, _SITE_PACKAGES, stdlib_zip()).items():
                (store / "draft").write_bytes(code)
                (store / "draft").replace(places[name])
    compiled = {name: place.read_bytes() for name, place in places.items()}
    return _without_sources(files, compiled)


def _key(*more: str | Path) -> str:
    return digest(PYODIDE / "package.json", Path(__file__), _COMPILER, *more)


def _compile(
    files: dict[str, bytes], shown: str, stdlib: Path | None, level: int = 0
) -> dict[str, bytes]:
    """Compile sources in Pyodide, since only its own Python is sure to write what it can read."""
    sources = [name for name in files if name.endswith(".py")]
    with tempfile.TemporaryDirectory(dir=CACHE) as temporary:
        folder = Path(temporary)
        for name in sources:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(files[name])
        argv = [node_python.inside(_COMPILER), node_python.inside(folder), shown, str(level)]
        job = node_python.job(argv, stdlib=stdlib)
        run(*node_python.command(), stdin=job, doing="compile the Python sources")
        return {name: (folder / f"{name}c").read_bytes() for name in sources}


def _without_sources(files: dict[str, bytes], code: dict[str, bytes]) -> dict[str, bytes]:
    others = {name: data for name, data in files.items() if name not in code}
    return others | {f"{name}c": data for name, data in code.items()}


def zipped(files: dict[str, bytes]) -> bytes:
    """Return a zip of the files. The same files always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(files: dict[str, bytes]) -> bytes:
    """Return a .tgz of the files, since one stream is smaller than a zip's many."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for name in sorted(files):
            member = tarfile.TarInfo(name)
            member.size = len(files[name])
            archive.addfile(member, io.BytesIO(files[name]))
    return gzip.compress(buffer.getvalue(), compresslevel=6, mtime=0)

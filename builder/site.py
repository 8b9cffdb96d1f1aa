"""Assembles the site.

Whatever the page loads after its start has a content hash in its name, so an open page can never
be handed a newer build's file.
"""

import base64
import contextlib
import hashlib
import json
import re
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from builder import runtime
from builder.bytecode import PYODIDE, compiled_application, page_packages, stdlib_zip, tarred
from builder.gazetteer import CREDITS, GAZETTEER
from builder.kernels import kernels_zip
from builder.notices import notices
from builder.opening import Opening, opening
from builder.scripts import bundle, land_files
from builder.toolchain import node
from builder.wheels import contents, wheels, with_dependencies
from builder.workspace import ROOT, BuildError, digest, files_under, lock

_STATIC = ROOT / "static"
_INTERPRETER = _STATIC / "js/interpreter/index.js"
_SOLVER = _STATIC / "js/solver-worker.js"
_POOL = _STATIC / "js/pool-worker.js"
_GLOBE = _STATIC / "js/globe/painter/globe-worker.js"
_FLAT_MAP = _STATIC / "js/globe/flat/map-worker.js"
_SERVICE_WORKER = _STATIC / "js/service-worker.js"
_LINKED_SOURCE = re.compile(r'(?<=\bsrc=")[^":]+\.js(?=")|(?<=\bhref=")[^":]+\.css(?=")')
_WLLAMA = "runtime/wllama"
_GAZETTEER = "python/places"
_RECORD = ".built-files"


@dataclass(frozen=True)
class Page:
    """This describes the page to build: the console, or another for a test or a benchmark."""

    html: Path = ROOT / "index.html"
    entry: Path = ROOT / "py/subpoint/browser/entry.py"
    packages: tuple[str, ...] | None = None
    """The start-up packages; None for all."""
    modules: tuple[str, ...] | None = None
    """The files of py/subpoint; None for all."""


class _Site(dict[str, bytes]):
    def add_file(self, name: str, content: bytes) -> str:
        stem, _, suffix = name.rpartition(".")
        hashed = f"{stem}-{digest(content)}.{suffix}"
        self[hashed] = content
        return hashed

    def add_folder(self, name: str, files: dict[str, bytes]) -> str:
        hashed = f"{name}-{digest(*files, *files.values())}/"
        self.update({hashed + file: content for file, content in files.items()})
        return hashed


def build_site(out: Path, page: Page = Page()) -> Path:
    out = out.resolve()
    if out.exists() and not (out / _RECORD).exists() and (out.is_file() or any(out.iterdir())):
        raise BuildError(f"{out} holds something else. Name an empty folder, or an earlier build.")
    # Each is fetched or compiled once, so this is for a first build, which has them all to do.
    with ThreadPoolExecutor() as pool:
        downloads = pool.map(wheels, ("page-start", "page-later"))
        node()
        kernels = pool.submit(kernels_zip)
        stdlib_zip()
        kernels.result()
        list(downloads)
    site = _assemble(page)
    with lock(f"out-{digest(str(out))}"):
        _write(site, out)
    return out


def _assemble(page: Page) -> _Site:
    html = page.html.read_text(encoding="utf-8")
    linked = {link: (page.html.parent / link).resolve() for link in _LINKED_SOURCE.findall(html)}
    early, late = wheels("page-start"), wheels("page-later")
    if page.packages is not None:
        early = {n: early[n] for name in page.packages for n in with_dependencies(name, early)}
    site = _Site()
    places = site.add_file(f"{_GAZETTEER}.zip", GAZETTEER.read_bytes())
    with ThreadPoolExecutor() as pool:
        workers = [_INTERPRETER, _SOLVER, _POOL, _GLOBE, _FLAT_MAP]
        bundling = pool.submit(bundle, list(linked.values()), workers)
        packing = pool.submit(page_packages, early.values())
        application = compiled_application(
            _application_files(page, places) | contents(kernels_zip())
        )
        first = opening(application, early.values()) if page == Page() else Opening()
        scripts, packages = bundling.result(), packing.result()

    site.update(scripts.files)
    hashed = {
        "./runtime/interpreter.js": scripts.entries[_INTERPRETER],
        "./python/packages.tgz": site.add_file("python/packages.tgz", packages.read_bytes()),
        "./python/subpoint.tgz": site.add_file(
            "python/subpoint.tgz", tarred(application | first.files)
        ),
    }
    config = tomllib.loads((ROOT / "pyscript.toml").read_text(encoding="utf-8"))
    config["interpreter"] = hashed[config["interpreter"]]
    config["files"] = {hashed[name]: place for name, place in config["files"].items()}
    pyscript, land = runtime.pyscript_files(), land_files()
    addresses = {
        "config": config,
        "entry": site.add_file("python/entry.py", page.entry.read_bytes()),
        "pyodide": site.add_folder("runtime/pyodide", runtime.pyodide_files(late)),
        "pyscript": site.add_folder("runtime/pyscript", pyscript),
        "pyscriptModules": list(pyscript),
        "highs": site.add_folder("runtime/highs", runtime.highs_files()),
        "wllama": site.add_folder(_WLLAMA, runtime.wllama_files()),
        "solverWorker": scripts.entries[_SOLVER],
        "poolWorker": scripts.entries[_POOL],
        "globeWorker": scripts.entries[_GLOBE],
        "mapWorker": scripts.entries[_FLAT_MAP],
        "land": site.add_file("static/media/land.txt", (land / "land.txt").read_bytes()),
    }
    site.update({f"python/{wheel.name}": wheel.read_bytes() for wheel in late.values()})
    site.update({name: path.read_bytes() for name, path in files_under(_STATIC / "root").items()})
    site["land.json"] = (land / "land.json").read_bytes()
    site["licences.txt"] = notices(
        {
            *scripts.packages,
            PYODIDE,
            runtime.PYSCRIPT,
            runtime.HIGHS,
            runtime.WLLAMA,
            runtime.ATLAS,
        },
        [*early.values(), *late.values()],
    )

    html = _LINKED_SOURCE.sub(lambda link: scripts.entries[linked[link[0]]], html)
    html = first.fill(html)
    block = f'<script type="application/json" id="site-files">{json.dumps(addresses)}</script>'
    # Otherwise they are asked for only once the page's script has run, and wait for its drawing.
    preloads = [f'<link rel="modulepreload" href="{addresses["pyscript"]}{n}">' for n in pyscript]
    site["index.html"] = html.replace(
        "</head>", "\n".join([*preloads, block, "</head>"]), 1
    ).encode()
    site["service-worker.js"] = _service_worker(site)
    return site


def _application_files(page: Page, gazetteer_address: str) -> dict[str, bytes]:
    """Return the application's files, without the entry script and the late gazetteer."""
    added = {"subpoint/gazetteer/places.address": gazetteer_address.encode()}
    if page.modules is None:
        manual = sorted((ROOT / "docs").glob("*.md"))
        added |= {f"subpoint/manual/docs/{path.name}": path.read_bytes() for path in manual}
    return added | {
        f"subpoint/{name}": path.read_bytes()
        for name, path in files_under(ROOT / "py/subpoint").items()
        if path not in (Page.entry, GAZETTEER, CREDITS)
        and (page.modules is None or name in page.modules)
    }


def _service_worker(site: _Site) -> bytes:
    hashes = {
        name: f"sha256-{base64.b64encode(hashlib.sha256(content).digest()).decode()}"
        for name, content in sorted(site.items())
    }
    build = {
        "version": digest(json.dumps(hashes), _SERVICE_WORKER),
        "files": hashes,
        "optional": [name for name in hashes if name.startswith((_WLLAMA, _GAZETTEER))],
    }
    return f"const BUILD = {json.dumps(build)};\n".encode() + _SERVICE_WORKER.read_bytes()


def _write(site: _Site, out: Path) -> None:
    """Write the site in order, so that a server never has a page without its files.

    Only what an earlier build wrote is removed: a host's own files may live here too.
    """
    out.mkdir(parents=True, exist_ok=True)
    record = out / _RECORD
    record.touch()
    for name, content in site.items():
        file = out / name
        if not file.is_file() or file.read_bytes() != content:
            file.parent.mkdir(parents=True, exist_ok=True)
            (out / ".draft").write_bytes(content)
            (out / ".draft").replace(file)
    for name in set(record.read_text().splitlines()) - site.keys():
        (out / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):
            (out / name).parent.rmdir()
    record.write_text("\n".join(site))

"""Where the project's files are, its cache, and how outside programs are run."""

import hashlib
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = ROOT / ".cache"
NODE_MODULES = ROOT / "node_modules"
REQUIREMENTS = ROOT / "requirements"
SHARED = ROOT.parent / "shared"


class BuildError(Exception):
    """The build cannot go on, and the message says what to install or mend."""


def digest(*parts: bytes | str | Path) -> str:
    """Return a short hash of the contents. A path stands for its file's bytes."""
    whole = hashlib.sha256()
    for part in parts:
        content = part.read_bytes() if isinstance(part, Path) else part
        whole.update(
            hashlib.sha256(content.encode() if isinstance(content, str) else content).digest()
        )
    return whole.hexdigest()[:12]


def files_under(folder: Path) -> dict[str, Path]:
    """Return a folder's files by relative path, in order, without caches and hidden files."""
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {
        name: path
        for name, path in sorted(found.items())
        if path.is_file() and "__pycache__" not in name and not path.name.startswith(".")
    }


@contextmanager
def lock(name: str) -> Iterator[None]:
    """Hold a lock against other processes. The system frees it if this one dies."""
    (CACHE / "locks").mkdir(parents=True, exist_ok=True)
    with (CACHE / "locks" / name).open("w") as file:
        if sys.platform == "win32":
            import msvcrt

            while True:
                try:
                    msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
                    break
                except OSError:  # It gives up after ten seconds.
                    continue
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def cached(name: str, key: str, make: Callable[[Path], None]) -> Path:
    """Return the folder that `make` fills once for each key. It appears whole or not at all."""
    folder = CACHE / f"{name}-{key}"
    with lock(name):
        if not folder.exists():
            draft = CACHE / f"{name}.draft"
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            make(draft)
            draft.rename(folder)
    return folder


def run(*command: str | Path, doing: str, stdin: str = "") -> str:
    """Run a program and return what it printed, which is shown only if it fails."""
    done = subprocess.run(
        command, cwd=ROOT, input=stdin, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise BuildError(f"{done.stdout}{done.stderr}\nCould not {doing}: see the message above.")
    return done.stdout


def announce(step: str) -> None:
    print(f"{step} ...", file=sys.stderr, flush=True)

"""Runs the named subjects, or all: `python3 run.py bench [NAME ...]`."""

import importlib
import pkgutil
import sys
from pathlib import Path

from bench.harness.session import open_bench
from builder.workspace import BuildError


def main(names: list[str]) -> str | None:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    subjects = [module.name for module in modules if not module.ispkg and module.name[0] != "_"]
    if names[:1] == ["assistant"]:
        # It needs a model, so it has options of its own and runs only when named.
        return importlib.import_module("bench.assistant.grading").main(names[1:])
    if unknown := [name for name in names if name not in subjects]:
        return f"There is no benchmark {', '.join(unknown)}. Choose from: {', '.join(subjects)}."
    with open_bench() as bench:
        for name in names or subjects:
            importlib.import_module(f"bench.{name}").run(bench)
    return "A result differed from its peer's: see above." if bench.disagreed else None


try:
    sys.exit(main(sys.argv[1:]))
except BuildError as error:
    sys.exit(str(error))

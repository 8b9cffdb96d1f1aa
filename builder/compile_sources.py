"""Run inside Pyodide: writes NAME.pyc beside each NAME.py under a folder.

Arguments: the folder, the path that tracebacks show for it, and the optimisation level.
"""

import py_compile
import sys
from pathlib import Path

if __name__ == "__main__":
    folder, shown, level = Path(sys.argv[1]), sys.argv[2], int(sys.argv[3])
    for source in folder.rglob("*.py"):
        try:
            py_compile.compile(
                str(source),
                f"{source}c",
                f"{shown}/{source.relative_to(folder)}",
                doraise=True,
                optimize=level,
                invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH,
            )
        except py_compile.PyCompileError as error:
            sys.exit(error.msg)

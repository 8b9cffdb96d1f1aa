"""The inner loops in kernels/, compiled to a WebAssembly library that Pyodide can load."""

from pathlib import Path

from builder.bytecode import zipped
from builder.toolchain import node
from builder.workspace import NODE_MODULES, ROOT, BuildError, announce, cached, digest, run

NAME = "subpoint-kernels.wasm"
"""Its place in site-packages."""
_SOURCES = ROOT / "kernels"
_OPTIONS = ("-O3", "--noAssert", "--enable=simd", "--runtime=stub", "--use=abort=")
# Without the first of these, the compiler starts Node again. It ends too soon to repay optimising.
_BRIEF_RUN = ("--enable-source-maps", "--wasm-tiering-budget=400000000")
_PYTHONS_MEMORY = ("--importMemory", "--noExportMemory")
# Emscripten loads a module as a library if this section comes first. It asks for no memory.
_LIBRARY_SECTION = b"\x00\x0f\x08dylink.0\x01\x04\x00\x00\x00\x00"
_HEADER_BYTES = 8


def kernels_zip() -> Path:
    def make(folder: Path) -> None:
        announce("Compiling the kernels")
        binary, listing = folder / "kernels.wasm", folder / "kernels.wat"
        compiler = NODE_MODULES / "assemblyscript/bin/asc.js"
        files = (_SOURCES / "index.ts", "--outFile", binary, "--textFile", listing)
        command = (node(), *_BRIEF_RUN, compiler, *files, *_OPTIONS, *_PYTHONS_MEMORY)
        run(*command, doing="compile the kernels")
        if "(data " in listing.read_text():
            raise BuildError("A kernel has static data, which would overwrite Python's memory.")
        module = binary.read_bytes()
        library = module[:_HEADER_BYTES] + _LIBRARY_SECTION + module[_HEADER_BYTES:]
        (folder / "kernels.zip").write_bytes(zipped({NAME: library}))

    sources = sorted(_SOURCES.glob("*.ts"))
    key = digest(Path(__file__), ROOT / "package-lock.json", *sources)
    return cached("kernels", key, make) / "kernels.zip"

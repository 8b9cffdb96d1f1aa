// Runs Python in Pyodide under Node. The job comes as JSON on standard input:
// {stdlib, mounts, archives, path, cwd, argv, hasSolver}. Folders are mounted at their own paths.
import { readFileSync, writeSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import loadHighs from "highs";
import { loadPyodide } from "pyodide";
import { solveWith } from "../../static/js/solver.js";

// Node optimises so much WebAssembly that a short run spends a third of its processor time on it.
setFlagsFromString("--wasm-tiering-budget=40000000");

const job = JSON.parse(readFileSync(0, "utf8"));
const pyodide = await loadPyodide({ stdLibURL: job.stdlib ?? undefined });
pyodide.setStdout({ write: (bytes) => writeSync(1, bytes) });
pyodide.setStderr({ write: (bytes) => writeSync(2, bytes) });
for (const folder of job.mounts) {
  pyodide.FS.mkdirTree(folder.inside);
  pyodide.FS.mount(pyodide.FS.filesystems.NODEFS, { root: folder.outside }, folder.inside);
}
const sitePackages = pyodide.runPython("import site; site.getsitepackages()[0]");
for (const archive of job.archives) {
  pyodide.unpackArchive(new Uint8Array(readFileSync(archive)), "zip", { extractDir: sitePackages });
}
if (job.hasSolver) {
  const highs = await loadHighs();
  pyodide.registerJsModule("subpoint_page", { solve: (program) => solveWith(highs, program) });
}

const status = pyodide.runPython(
  `
import os, runpy, sys, traceback

os.chdir(job["cwd"])
sys.path[:0] = job["path"]
sys.dont_write_bytecode = False
status = 0
try:
    if job["argv"][0] == "-m":
        sys.argv = job["argv"][1:]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv = job["argv"]
        runpy.run_path(sys.argv[0], run_name="__main__")
except SystemExit as stop:
    if isinstance(stop.code, str):
        print(stop.code, file=sys.stderr)
    status = int(stop.code) if isinstance(stop.code, int) else int(stop.code is not None)
except BaseException:
    traceback.print_exc()
    status = 1
sys.stdout.flush()
sys.stderr.flush()
status
`,
  { globals: pyodide.toPy({ job }) },
);
process.exit(status);

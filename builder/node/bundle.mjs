// Bundles scripts and styles. Reads {page, workers} as JSON on standard input, and
// prints {files, entries, packages}: contents by name, each entry's file, and the npm packages used.
import { readFileSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { build } from "esbuild";

const job = JSON.parse(readFileSync(0, "utf8"));
const outdir = resolve("site");
const result = { files: {}, entries: {}, packages: [] };
const nameOf = (path) => relative(outdir, resolve(path)).replaceAll(sep, "/");

async function bundle(entryPoints, options) {
  const { outputFiles, metafile } = await build({
    entryPoints,
    outdir,
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    legalComments: "none",
    entryNames: "static/[ext]/[name]-[hash]",
    chunkNames: "static/[ext]/[name]-[hash]",
    assetNames: "static/media/[name]-[hash]",
    loader: { ".png": "file", ".svg": "file", ".woff2": "file" },
    external: ["node:*", "ws"],
    nodePaths: ["node_modules"],
    metafile: true,
    write: false,
    ...options,
  });
  for (const file of outputFiles) {
    result.files[nameOf(file.path)] = Buffer.from(file.contents).toString("base64");
  }
  for (const [path, output] of Object.entries(metafile.outputs)) {
    if (output.entryPoint) result.entries[resolve(output.entryPoint)] = nameOf(path);
    for (const input of Object.keys(output.inputs)) {
      const [folder] = input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/) ?? [];
      if (folder) result.packages.push(resolve(folder));
    }
  }
}

await Promise.all([bundle(job.page, { splitting: true }), bundle(job.workers, {})]).catch(() =>
  process.exit(1),
);
process.stdout.write(JSON.stringify(result));

// Builds the table into the Python package. With --check, fails if what is there is out of date.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";

const TARGET = "../../service/cardtable/api/static/web";
const read = (path) => readFileSync(path, "utf8");

const { outputFiles, metafile } = await build({
  entryPoints: [
    { in: "src/main.tsx", out: "table" },
    { in: "src/styles/index.css", out: "table" },
  ],
  outdir: TARGET,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome120", "firefox121", "safari16.4"],
  metafile: true,
  write: false,
});

const files = new Map(outputFiles.map((file) => [basename(file.path), file.text]));
// The stamp keeps a browser from pairing a new page with a cached script.
const stamp = createHash("sha256")
  .update([...files.values()].join())
  .digest("hex")
  .slice(0, 12);
files.set("index.html", read("src/index.html").replaceAll("STAMP", stamp));
files.set("icon.svg", read("src/icon.svg"));
files.set("licenses.txt", licences());

function licences() {
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => path.match(/^.*node_modules\/[^/]+/) ?? [],
  );
  return [...new Set(folders)]
    .sort()
    .map((folder) => `table.js includes ${basename(folder)}:\n\n${read(join(folder, "LICENSE"))}`)
    .join("\n");
}

if (process.argv.includes("--check")) {
  const present = existsSync(TARGET) ? readdirSync(TARGET) : [];
  const isCurrent = (name) => read(join(TARGET, name)) === files.get(name);
  if (present.length !== files.size || !present.every(isCurrent)) {
    console.error("The built web table is out of date; run `make web`.");
    process.exit(1);
  }
} else {
  rmSync(TARGET, { recursive: true, force: true });
  mkdirSync(TARGET, { recursive: true });
  for (const [name, text] of files) writeFileSync(join(TARGET, name), text);
}

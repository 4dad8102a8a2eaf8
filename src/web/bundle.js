// Bundles the page into dist/, with the licences of the packages that it holds. src/build.rs runs it.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: [
    { in: "page/main.tsx", out: "page" },
    { in: "page/styles/all.css", out: "page" },
  ],
  outdir: "dist",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
});

const folders = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, "utf8") : ""}`;
});
const preface = "plyscan is free software, under GPL-3.0-or-later. Its page holds these packages.\n";
writeFileSync("dist/licences.txt", [preface, ...notices].join(`\n${"=".repeat(80)}\n`));

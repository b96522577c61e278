/** Builds every bundle, and the prebuilt JupyterLab extension, into expwidgets/static. */

import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const STATIC = "../expwidgets/static";
const EXTENSION = `${STATIC}/labextension`;
const VIEWS = ["weight_bars", "budget_heatmap", "reason_view", "circuit_view", "dashboard"];
const common = { bundle: true, minify: true, target: "es2022", logLevel: "warning" };

await build({
  ...common,
  entryPoints: [
    ...VIEWS.map((name) => `src/${name}/${name}.ts`),
    "src/offline.ts",
    "src/style.css",
  ],
  format: "esm",
  entryNames: "[name]",
  outdir: STATIC,
});

const styles = await build({ ...common, entryPoints: ["src/extension/style.css"], write: false });
await build({
  ...common,
  entryPoints: ["src/extension/container.ts"],
  format: "iife",
  define: { STYLES: JSON.stringify(styles.outputFiles[0].text) },
  outfile: `${EXTENSION}/static/remoteEntry.js`,
});

const [, version] = readFileSync("../expwidgets/__init__.py", "utf8").match(/__version__ = "(.+)"/);
const manifest = {
  name: "expwidgets",
  version,
  description: "Shows expwidgets' views and saved models without a kernel.",
  license: "MIT",
  jupyterlab: {
    mimeExtension: true,
    _build: { load: "static/remoteEntry.js", mimeExtension: "./mimeExtension" },
  },
};
writeFileSync(`${EXTENSION}/package.json`, `${JSON.stringify(manifest, null, 2)}\n`);

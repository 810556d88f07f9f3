// @ts-check
// Builds the static site in dist/. With --serve, it then serves that on this computer alone.

import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync } from "node:fs";
import { delimiter, resolve } from "node:path";
import process from "node:process";
import { context } from "esbuild";

// The Rust on the PATH needs the target wasm32-unknown-unknown, unless .ci/setup.d/cross.sh has installed one that has it.
const cross = resolve("../target/tools/cross/bin");
const PATH = existsSync(cross) ? cross + delimiter + process.env.PATH : process.env.PATH;
const build = "build --locked -p aeting-wasm --profile browser --target wasm32-unknown-unknown --target-dir ../target/cross";
execFileSync("cargo", build.split(" "), { stdio: "inherit", env: { ...process.env, PATH } });

mkdirSync("dist", { recursive: true });
copyFileSync("../target/cross/wasm32-unknown-unknown/browser/aeting_wasm.wasm", "dist/checker.wasm");
const examples = readdirSync("../models").map((name) => [name, readFileSync(`../models/${name}`, "utf8")]);
const bundler = await context({
  entryPoints: ["index.html", "page.ts", "page.css", "worker.ts"],
  loader: { ".html": "copy" },
  define: { EXAMPLES: JSON.stringify(Object.fromEntries(examples)) },
  bundle: true,
  minify: true,
  outdir: "dist",
});
await bundler.rebuild();
if (process.argv.includes("--serve")) {
  const { port } = await bundler.serve({ servedir: "dist", host: "127.0.0.1" });
  console.log(`The playground is at http://127.0.0.1:${port}/`);
} else {
  await bundler.dispose();
}

// Builds prompt-lsp.vsix for this platform, with the server inside.

import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, rmSync } from "node:fs";
import path from "node:path";
import process from "node:process";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const ready = process.env.PROMPT_LSP_BINARY;
// npm changes the folder before it runs a script, and a relative path means the caller's.
const server = ready ? path.resolve(process.env.INIT_CWD ?? ".", ready) : buildServer();
const bundled = path.join("bin", process.platform === "win32" ? "prompt-lsp.exe" : "prompt-lsp");

rmSync("dist", { recursive: true, force: true });
mkdirSync("bin", { recursive: true });
copyFileSync(server, bundled);
chmodSync(bundled, 0o755);
copyFileSync("../../LICENSE", "LICENSE");

const common = { bundle: true, minify: true, target: "es2022", outdir: "dist" };
await build({
  ...common,
  entryPoints: ["src/extension.ts"],
  platform: "node",
  external: ["vscode"],
});
await build({ ...common, entryPoints: ["webview/preview.ts", "webview/preview.css"] });

await createVSIX({
  packagePath: "prompt-lsp.vsix",
  target: `${process.platform}-${process.arch === "arm" ? "armhf" : process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
});

/** Asks cargo where the binary is, since its settings can move the target folder. */
function buildServer() {
  const output = execFileSync(
    "cargo",
    [
      "build",
      "--release",
      "--locked",
      "--bin=prompt-lsp",
      "--message-format=json-render-diagnostics",
    ],
    { cwd: "../..", encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity },
  );
  const messages = output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return messages.findLast((message) => message.executable).executable;
}

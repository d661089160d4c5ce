// Runs VS Code as a web server on loopback, with every file of its own in one folder.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";

/** An empty gallery keeps VS Code from asking a marketplace. */
const ENVIRONMENT = { ...process.env, EXTENSIONS_GALLERY: "{}" };

const SERVER_FLAGS = [
  "--bind-addr=127.0.0.1:0",
  "--auth=none",
  "--disable-telemetry",
  "--disable-update-check",
  "--disable-workspace-trust",
  "--disable-proxy",
];

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "extensions.autoUpdate": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "git.enabled": false,
};

export class CodeServer {
  private readonly flags: string[];
  private processGroup: number | undefined;

  constructor(private readonly home: string) {
    this.flags = [
      `--config=${path.join(home, "config.yaml")}`,
      `--user-data-dir=${path.join(home, "data")}`,
      `--extensions-dir=${path.join(home, "extensions")}`,
    ];
  }

  async configure(settings: object): Promise<void> {
    const folder = path.join(this.home, "data", "User");
    await mkdir(folder, { recursive: true });
    await writeFile(
      path.join(folder, "settings.json"),
      JSON.stringify({ ...QUIET_SETTINGS, ...settings }),
    );
  }

  async install(vsix: string): Promise<void> {
    await promisify(execFile)("code-server", [...this.flags, `--install-extension=${vsix}`], {
      env: ENVIRONMENT,
    });
  }

  /** Gives the address that the server listens on. */
  async start(): Promise<string> {
    const server = spawn("code-server", [...this.flags, ...SERVER_FLAGS], {
      env: ENVIRONMENT,
      detached: true,
      stdio: ["ignore", "pipe", "inherit"],
    });
    await once(server, "spawn");
    this.processGroup = server.pid;
    // A process group of its own gets no Ctrl+C, and would outlive an interrupted test.
    process.once("exit", () => {
      this.stop();
    });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
      process.once(signal, () => process.exit(1));
    }

    return new Promise((resolve, reject) => {
      createInterface(server.stdout).on("line", (line) => {
        const address = /listening on (http:\S+)/.exec(line)?.[1];
        if (address) resolve(address);
      });
      server.once("exit", (code) => {
        reject(new Error(`code-server ended with code ${String(code)} before it listened`));
      });
    });
  }

  /** Ends the server with its extension host and language servers. */
  stop(): void {
    if (this.processGroup === undefined) return;
    try {
      process.kill(-this.processGroup, "SIGKILL");
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
    }
    this.processGroup = undefined;
  }
}

// One VS Code window in headless Chromium, on copies of projects.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";

import { CodeServer } from "./code-server";
import { PATIENCE_MS } from "./eventually";

/** Chromium reaches loopback and nothing else. */
const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

interface Setup {
  vsix: string;
  settings: object;
}

export class Session {
  private home: string | undefined;
  private server: CodeServer | undefined;
  private browser: Browser | undefined;
  private page: Page | undefined;
  private address: string | undefined;

  /** Call `close` afterwards, also if this fails. */
  async open({ vsix, settings }: Setup): Promise<Page> {
    this.home = await mkdtemp(path.join(tmpdir(), "prompt-lsp-vscode-"));
    this.server = new CodeServer(this.home);
    await this.server.configure(settings);
    await this.server.install(vsix);
    this.address = await this.server.start();

    this.browser = await chromium.launch({
      executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
      args: CHROMIUM_FLAGS,
      timeout: PATIENCE_MS,
    });
    this.page = await this.browser.newPage({
      viewport: { width: 1400, height: 800 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    this.page.setDefaultTimeout(PATIENCE_MS);
    return this.page;
  }

  /** Opens a copy of the project in the window, and gives the copy's folder. */
  async openCopy(project: string): Promise<string> {
    assert(this.home && this.address && this.page, "the session is not open");
    const folder = path.join(this.home, path.basename(project));
    await cp(project, folder, { recursive: true });
    const address = new URL(this.address);
    address.searchParams.set("folder", folder);
    await this.page.goto(address.href);
    return folder;
  }

  /** Saves a screenshot and VS Code's logs. An error at start-up shows only there. */
  async saveEvidence(folder: string): Promise<void> {
    await this.page?.screenshot({ path: path.join(folder, "screenshot.png") });
    if (this.home) {
      await cp(path.join(this.home, "data", "logs"), path.join(folder, "logs"), {
        recursive: true,
      });
    }
  }

  async close(): Promise<void> {
    this.server?.stop();
    await this.browser?.close();
    if (this.home) await rm(this.home, { recursive: true, force: true, maxRetries: 5 });
  }
}

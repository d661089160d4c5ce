import * as vscode from "vscode";

import type { Server } from "./server";

const EDIT_DELAY_MS = 50;
/** The server watches the disk by itself, and should see a change before it is asked about it. */
const DISK_DELAY_MS = 400;

/**
 * Tells when the server's answers may have changed. Any file can matter, since only the server
 * knows which ones are partials, samples or sources.
 */
export class Changes implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly timers = new Map<number, NodeJS.Timeout>();
  private readonly repeats = new Set<number>();
  private readonly subscription: vscode.Disposable;
  private listeners: vscode.Disposable | undefined;

  constructor(server: Server) {
    this.subscription = server.onDidChangeState(() => {
      this.listeners?.dispose();
      this.listeners = server.state === "running" ? this.listen() : undefined;
      this.schedule(0);
    });
  }

  dispose(): void {
    this.subscription.dispose();
    this.listeners?.dispose();
    this.timers.forEach((timer) => {
      clearTimeout(timer);
    });
  }

  private listen(): vscode.Disposable {
    const onDocument = ({ uri }: vscode.TextDocument) => {
      if (uri.scheme === "file") this.schedule(EDIT_DELAY_MS);
    };
    const onDisk = () => {
      this.schedule(DISK_DELAY_MS);
    };
    const watcher = vscode.workspace.createFileSystemWatcher("**/*");
    return vscode.Disposable.from(
      vscode.workspace.onDidOpenTextDocument(onDocument),
      vscode.workspace.onDidCloseTextDocument(onDocument),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        onDocument(document);
      }),
      watcher,
      watcher.onDidCreate(onDisk),
      watcher.onDidChange(onDisk),
      watcher.onDidDelete(onDisk),
      // These two hint at changes outside the workspace, which the watcher does not see.
      vscode.languages.onDidChangeDiagnostics(onDisk),
      vscode.window.onDidChangeWindowState(onDisk),
    );
  }

  /** A stream of events does not put the report off: it comes during the stream, and after it. */
  private schedule(delay: number): void {
    if (!this.timers.has(delay)) this.wait(delay);
    else this.repeats.add(delay);
  }

  private wait(delay: number): void {
    const timer = setTimeout(() => {
      this.timers.delete(delay);
      if (this.repeats.delete(delay)) this.wait(delay);
      this.changed.fire();
    }, delay);
    this.timers.set(delay, timer);
  }
}

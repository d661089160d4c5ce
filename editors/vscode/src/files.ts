import * as vscode from "vscode";

import type { Changes } from "./changes";
import type { FileRole } from "./protocol";
import type { Server } from "./server";

export type OpenFile = FileRole & { uri: vscode.Uri };

/** The open files that the server has to do with, and what each is to it. */
export class Files implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires whenever a file's role, or what a prompt renders to, may have changed. */
  readonly onDidChange = this.changed.event;
  private known = new Map<string, OpenFile>();
  private readonly subscription: vscode.Disposable;
  private asked = 0;
  private answered = 0;

  constructor(
    private readonly server: Server,
    changes: Changes,
  ) {
    this.subscription = changes.onDidChange(() => this.refresh());
  }

  dispose(): void {
    this.subscription.dispose();
  }

  all(): OpenFile[] {
    return [...this.known.values()];
  }

  get(uri: vscode.Uri): OpenFile | undefined {
    return this.known.get(uri.toString());
  }

  async refresh(): Promise<void> {
    const turn = ++this.asked;
    const documents = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === "file");
    const answers = await Promise.all(documents.map(({ uri }) => this.ask(uri)));
    if (turn < this.answered) return;
    this.answered = turn;

    const files = answers.filter((file) => file !== undefined);
    this.known = new Map(files.map((file) => [file.uri.toString(), file]));
    this.changed.fire();
  }

  private async ask(uri: vscode.Uri): Promise<OpenFile | undefined> {
    const before = this.get(uri);
    try {
      const role = await this.server.execute("prompt-lsp.fileRole", { uri: uri.toString() });
      if (role) return { ...role, uri };
      // Half-typed source may show no prompt for a moment, and must keep its completion.
      return before?.role === "shared" ? before : undefined;
    } catch {
      // A request that an edit or a restart cut short says nothing new about the file.
      return before;
    }
  }
}

import * as vscode from "vscode";

import type { Changes } from "./changes";
import type { Status } from "./protocol";
import type { Server } from "./server";

export interface Template extends Status {
  uri: vscode.Uri;
}

/** The open files that the server claims, and the sample that was chosen for each. */
export class Templates implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires whenever a template, or what it renders to, may have changed. */
  readonly onDidChange = this.changed.event;
  private claimed = new Map<string, Template>();
  private readonly chosenSamples = new Map<string, string>();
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

  all(): Template[] {
    return [...this.claimed.values()];
  }

  get(uri: vscode.Uri | undefined): Template | undefined {
    return uri && this.claimed.get(uri.toString());
  }

  /** The chosen sample while it exists, and otherwise the default. */
  sample({ uri, samples }: Template): string | undefined {
    const chosen = this.chosenSamples.get(uri.toString());
    return samples.find((name) => name === chosen) ?? samples[0];
  }

  chooseSample(uri: vscode.Uri, sample: string): void {
    this.chosenSamples.set(uri.toString(), sample);
    this.changed.fire();
  }

  async refresh(): Promise<void> {
    const turn = ++this.asked;
    const files = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === "file");
    const answers = await Promise.all(files.map(({ uri }) => this.ask(uri)));
    if (turn < this.answered) return;
    this.answered = turn;

    const templates = answers.filter((template) => template !== undefined);
    const before = this.claimed;
    this.claimed = new Map(templates.map((template) => [template.uri.toString(), template]));
    if (
      before.size !== templates.length ||
      templates.some(({ uri }) => !before.has(uri.toString()))
    ) {
      // Menus see `fsPath` in a local window and `path` in a remote one.
      const paths = templates.flatMap(({ uri }) => [uri.fsPath, uri.path]);
      void vscode.commands.executeCommand("setContext", "prompt-lsp.claimedPaths", paths);
    }
    this.changed.fire();
  }

  private async ask(uri: vscode.Uri): Promise<Template | undefined> {
    try {
      const status = await this.server.execute("prompt-lsp.status", { uri: uri.toString() });
      return status ? { ...status, uri } : undefined;
    } catch {
      // A request that an edit or a restart cut short says nothing new about the file.
      return this.get(uri);
    }
  }
}

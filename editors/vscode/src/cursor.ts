import * as vscode from "vscode";

import type { Files } from "./files";
import type { Status } from "./protocol";
import type { Server } from "./server";

export interface Prompt extends Status {
  uri: string;
}

/** The prompt of the active editor. In a source or data file it is the one nearest to the cursor. */
export class Cursor implements vscode.Disposable {
  prompt: Prompt | undefined;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly subscriptions: vscode.Disposable;
  private asked = 0;
  private answered = 0;

  constructor(
    private readonly server: Server,
    private readonly files: Files,
  ) {
    const refresh = () => this.refresh();
    this.subscriptions = vscode.Disposable.from(
      files.onDidChange(refresh),
      vscode.window.onDidChangeActiveTextEditor(refresh),
      vscode.window.onDidChangeTextEditorSelection(async ({ textEditor }) => {
        if (files.get(textEditor.document.uri)?.role === "shared") await refresh();
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async refresh(): Promise<void> {
    const turn = ++this.asked;
    const prompt = await this.ask().catch(() => this.prompt);
    if (turn < this.answered) return;
    this.answered = turn;

    if (prompt?.uri !== this.prompt?.uri) {
      const file = prompt && vscode.Uri.parse(prompt.uri);
      // Menus see `fsPath` in a local window and `path` in a remote one.
      const paths = file ? [file.fsPath, file.path] : [];
      void vscode.commands.executeCommand("setContext", "prompt-lsp.promptPaths", paths);
    }
    this.prompt = prompt;
    this.changed.fire();
  }

  private async ask(): Promise<Prompt | undefined> {
    const editor = vscode.window.activeTextEditor;
    if (!editor || !this.files.get(editor.document.uri)) return undefined;
    return promptAt(this.server, editor.document.uri, editor.selection.active);
  }
}

export async function promptAt(
  server: Server,
  file: vscode.Uri,
  { line, character }: vscode.Position,
): Promise<Prompt | undefined> {
  const uri = file.toString();
  const status = await server.execute("prompt-lsp.status", { uri, position: { line, character } });
  return status?.sample ? { ...status, uri } : undefined;
}

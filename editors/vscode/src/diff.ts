// Shows how a prompt's rendered text differs from that at HEAD, in the diff editor.

import * as path from "node:path";

import * as vscode from "vscode";

import type { Side } from "./protocol";
import { describe, type Server } from "./server";

const SCHEME = "prompt-lsp-diff";
/** The manifest gives it a language whose diffs wrap lines and show changes of white space. */
const EXTENSION = ".rendered-prompt";

export class Diffs implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly subscriptions: vscode.Disposable;
  private count = 0;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      vscode.commands.registerCommand("prompt-lsp.showDiff", () => this.show()),
      vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
        provideTextDocumentContent: (uri) => this.texts.get(uri.toString()),
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => this.texts.delete(uri.toString())),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async show(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor) return;
    try {
      await this.compare(editor.document.uri, editor.selection.active);
    } catch (error) {
      void vscode.window.showErrorMessage(describe(error));
    }
  }

  private async compare(file: vscode.Uri, { line, character }: vscode.Position): Promise<void> {
    const place = { uri: file.toString(), position: { line, character } };
    const change = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title: "Rendering the prompt at HEAD" },
      () => this.server.execute("prompt-lsp.diff", place),
    );
    if (!change) throw new Error("This file holds no known prompt.");

    const name = change.key ?? path.posix.basename(file.path);
    const [before, after] = [textOf(change.before), textOf(change.after)];
    if (before === after && "text" in change.after) {
      void vscode.window.showInformationMessage(`${name} renders as it does at HEAD.`);
      return;
    }
    const title = `${name} (${change.before ? "HEAD ↔ now" : "new"}, sample “${change.sample}”)`;
    await vscode.commands.executeCommand("vscode.diff", this.add(before), this.add(after), title);
  }

  /** Each text gets an address of its own, since the editor keeps what it has once read. */
  private add(text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${String(++this.count)}${EXTENSION}` });
    this.texts.set(uri.toString(), text);
    return uri;
  }
}

function textOf(side: Side | null): string {
  if (!side) return "";
  return "text" in side ? side.text : `⟦fails to render: ${side.error}⟧`;
}

import * as vscode from "vscode";

import { Changes } from "./changes";
import { Cursor, promptAt } from "./cursor";
import { Diffs } from "./diff";
import { renameAt } from "./edits";
import { Files } from "./files";
import { colourPlaceholders } from "./placeholders";
import { Preview } from "./preview/panel";
import { Providers } from "./providers";
import { Samples } from "./samples";
import { Server } from "./server";
import { StatusItem } from "./status";
import { suggestInTags } from "./suggest";

/** A menu passes a `Uri`, a code lens passes JSON, and the palette passes nothing. */
type PreviewTarget = vscode.Uri | string | { uri: string; sample?: string } | undefined;

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Prompt LSP");
  const server = new Server(context.extensionPath, log, (client) => {
    client.registerFeature(new Providers(client, files));
  });
  const changes = new Changes(server);
  const files = new Files(server, changes);
  const cursor = new Cursor(server, files);
  const samples = new Samples(server, files, context.workspaceState);
  const preview = new Preview(context.extensionUri, server, cursor, samples);
  running = server;

  /** Only a code lens passes a string as `key`. */
  async function openPreview(target: PreviewTarget, key: unknown): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const uri = target ? uriOf(target) : editor?.document.uri;
    if (!uri) return;
    const isActive = editor?.document.uri.toString() === uri.toString();
    const position = isActive ? editor.selection.active : new vscode.Position(0, 0);
    const prompt = await promptAt(server, uri, position);
    if (!prompt) {
      void vscode.window.showInformationMessage(
        "This file holds no known prompt. Add it to a prompt-lsp.toml to preview it.",
      );
      return;
    }
    if (typeof target === "object" && "sample" in target && target.sample) {
      await samples.choose(target.sample);
    }
    preview.open({ uri: prompt.uri, key: typeof key === "string" ? key : prompt.key });
  }

  context.subscriptions.push(
    log,
    changes,
    files,
    cursor,
    samples,
    preview,
    new Diffs(server),
    new StatusItem(server, files, cursor, preview, samples),
    colourPlaceholders(server, files),
    suggestInTags(server, files),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("prompt-lsp.server")) void server.restart();
    }),
    vscode.commands.registerCommand("prompt-lsp.openPreview", openPreview),
    vscode.commands.registerCommand("prompt-lsp.renameAt", renameAt.bind(undefined, server)),
    vscode.commands.registerCommand("prompt-lsp.restart", () => server.restart()),
    vscode.commands.registerCommand("prompt-lsp.showLog", () => {
      log.show(true);
    }),
  );
  // Only the server can tell whether a project has prompts, since any source file may hold one.
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function uriOf(target: NonNullable<PreviewTarget>): vscode.Uri {
  if (target instanceof vscode.Uri) return target;
  return vscode.Uri.parse(typeof target === "string" ? target : target.uri);
}

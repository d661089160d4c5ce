import * as vscode from "vscode";

import { Changes } from "./changes";
import { whenProjectFound } from "./discovery";
import { Preview } from "./preview/panel";
import { Providers } from "./providers";
import { Server } from "./server";
import { pickSample, StatusItem } from "./status";
import { suggestInTags } from "./suggest";
import { Templates } from "./templates";

/** A menu passes a `Uri`, a code lens passes JSON, and the palette passes nothing. */
type PreviewTarget = vscode.Uri | string | { uri: string; sample?: string } | undefined;

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("Prompt LSP");
  const server = new Server(context.extensionPath, log, (client) => {
    client.registerFeature(new Providers(client, templates));
  });
  const changes = new Changes(server);
  const templates = new Templates(server, changes);
  const preview = new Preview(context.extensionUri, server, templates);
  running = server;

  async function openPreview(target: PreviewTarget): Promise<void> {
    const uri = targetUri(target);
    if (!uri) return;
    const document = await vscode.workspace.openTextDocument(uri);
    await templates.refresh();
    if (!templates.get(document.uri)) {
      void vscode.window.showInformationMessage(
        "This file is not a known template. Add it to a prompt-lsp.toml to preview it.",
      );
      return;
    }
    if (typeof target === "object" && "sample" in target && target.sample) {
      templates.chooseSample(document.uri, target.sample);
    }
    preview.open(document.uri);
  }

  context.subscriptions.push(
    log,
    changes,
    templates,
    preview,
    new StatusItem(server, templates),
    suggestInTags(server, templates),
    whenProjectFound(() => void server.start()),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("prompt-lsp.server") && server.state !== "idle") {
        void server.restart();
      }
    }),
    vscode.commands.registerCommand("prompt-lsp.openPreview", openPreview),
    vscode.commands.registerCommand("prompt-lsp.pickSample", () => pickSample(templates)),
    vscode.commands.registerCommand("prompt-lsp.restart", () => server.restart()),
    vscode.commands.registerCommand("prompt-lsp.showLog", () => {
      log.show(true);
    }),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function targetUri(target: PreviewTarget): vscode.Uri | undefined {
  if (!target) return vscode.window.activeTextEditor?.document.uri;
  if (target instanceof vscode.Uri) return target;
  return vscode.Uri.parse(typeof target === "string" ? target : target.uri);
}

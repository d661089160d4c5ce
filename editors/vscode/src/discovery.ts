import { existsSync } from "node:fs";
import * as path from "node:path";

import * as vscode from "vscode";

/** A folder that holds one of these may have templates below it. */
const MARKERS = ["prompt-lsp.toml", "loop.yaml", ".cueloop/prompts"];
const PROMPT_EXTENSION = ".prompt";
const GLOB = `{${[...MARKERS, ".cueloop/prompts/**", `*${PROMPT_EXTENSION}`].map((name) => `**/${name}`).join(",")}}`;

/** Calls `found` once, when the workspace or an open file first gives a reason to run the server. */
export function whenProjectFound(found: () => void): vscode.Disposable {
  const search = new vscode.CancellationTokenSource();
  const watcher = vscode.workspace.createFileSystemWatcher(GLOB, false, true, true);
  const listeners = vscode.Disposable.from(
    watcher,
    watcher.onDidCreate(finish),
    vscode.workspace.onDidChangeWorkspaceFolders(searchWorkspace),
    vscode.workspace.onDidOpenTextDocument(checkDocument),
    // The watcher does not see a marker that appears outside the workspace.
    vscode.workspace.onDidSaveTextDocument(checkDocument),
    vscode.window.onDidChangeWindowState(checkVisibleDocuments),
    vscode.window.onDidChangeVisibleTextEditors(checkVisibleDocuments),
  );
  vscode.workspace.textDocuments.forEach(checkDocument);
  void searchWorkspace();
  return new vscode.Disposable(stop);

  function checkDocument({ uri }: vscode.TextDocument): void {
    if (uri.scheme !== "file") return;
    if (uri.path.endsWith(PROMPT_EXTENSION) || hasMarkerAbove(uri.fsPath)) finish();
  }

  function checkVisibleDocuments(): void {
    for (const editor of vscode.window.visibleTextEditors) checkDocument(editor.document);
  }

  async function searchWorkspace(): Promise<void> {
    const files = await vscode.workspace.findFiles(GLOB, "**/node_modules/**", 1, search.token);
    if (files.length > 0) finish();
  }

  function finish(): void {
    if (search.token.isCancellationRequested) return;
    stop();
    found();
  }

  function stop(): void {
    search.cancel();
    listeners.dispose();
  }
}

function hasMarkerAbove(file: string): boolean {
  const folder = path.dirname(file);
  if (folder === file) return false;
  return MARKERS.some((name) => existsSync(path.join(folder, name))) || hasMarkerAbove(folder);
}

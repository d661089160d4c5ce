// The commands that ask the server for an edit, and apply it.

import * as vscode from "vscode";
import type { Position, WorkspaceEdit } from "vscode-languageclient";

import type { Place } from "./protocol";
import { describe, type Server } from "./server";

interface Value {
  uri: string;
  position: Position;
  name: string;
}

/** A code action starts this, since in a source file the rename key is the language's own. */
export async function renameAt(server: Server, { uri, position, name }: Value): Promise<void> {
  const newName = await vscode.window.showInputBox({
    prompt: `Rename “${name}” in its prompts, calls and samples`,
    value: name,
  });
  if (!newName || newName === name) return;
  await apply(server, server.execute("prompt-lsp.renameValue", { uri, position, newName }));
}

/** Edits the config so that more of the prompt is checked, and shows what it wrote. */
export async function takeNextStep(server: Server, { uri, key }: Place): Promise<void> {
  const edit = await apply(server, server.execute("prompt-lsp.nextStep", { uri, key }));
  const [config, [change] = []] = edit?.entries()[0] ?? [];
  if (!config) return;
  const { document } = await vscode.window.showTextDocument(config, {
    preview: false,
    selection: change?.range,
  });
  await document.save();
}

async function apply(
  server: Server,
  answer: Promise<WorkspaceEdit | null>,
): Promise<vscode.WorkspaceEdit | undefined> {
  try {
    const edit = await server.client?.protocol2CodeConverter.asWorkspaceEdit(await answer);
    if (!edit) throw new Error("There is nothing to change here.");
    if (await vscode.workspace.applyEdit(edit, { isRefactoring: true })) return edit;
    throw new Error("The edit could not be applied.");
  } catch (error) {
    void vscode.window.showErrorMessage(describe(error));
    return undefined;
  }
}

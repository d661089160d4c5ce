import * as vscode from "vscode";
import { CompletionRequest } from "vscode-languageclient/node";

import type { Files } from "./files";
import type { Server } from "./server";

type Surroundings = "other" | "strings";
type QuickSuggestions = boolean | Partial<Record<Surroundings, boolean | string>>;

/**
 * In Markdown and in strings, suggestions while typing are off, so only a trigger character would
 * bring them up. This also opens them when typing resumes inside a tag, and leaves prose quiet.
 */
export function suggestInTags(server: Server, files: Files): vscode.Disposable {
  let nextOffset: number | undefined;
  return vscode.workspace.onDidChangeTextDocument(async ({ document, contentChanges, reason }) => {
    const [change] = contentChanges;
    const { client } = server;
    const role = files.get(document.uri)?.role;
    if (!change || !client || (role !== "template" && role !== "shared")) return;

    // Within a run of typing, the list is open already or was dismissed.
    const continues = change.rangeOffset === nextOffset;
    nextOffset = change.text ? change.rangeOffset + 1 : undefined;
    if (continues || reason || !/^[\p{L}_]$/u.test(change.text)) return;
    if (!needsHelp(document, role === "shared" ? "strings" : "other")) return;

    const cursor = document.positionAt(change.rangeOffset + change.text.length);
    const params = client.code2ProtocolConverter.asTextDocumentPositionParams(document, cursor);
    const answer = await client.sendRequest(CompletionRequest.type, params).catch(() => null);
    const items = Array.isArray(answer) ? answer : answer?.items;
    if (items?.length && vscode.window.activeTextEditor?.document === document) {
      await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
    }
  });
}

/** Whoever turns off trigger characters too wants no suggestions unasked. */
function needsHelp(document: vscode.TextDocument, where: Surroundings): boolean {
  const settings = vscode.workspace.getConfiguration("editor", document);
  const quick = settings.get<QuickSuggestions>("quickSuggestions");
  const here = typeof quick === "object" ? quick[where] : quick;
  return (here === false || here === "off") && settings.get("suggestOnTriggerCharacters", true);
}

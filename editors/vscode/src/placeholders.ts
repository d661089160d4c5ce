import * as vscode from "vscode";

import type { Files } from "./files";
import type { Server } from "./server";

/**
 * Colours the placeholders in the strings of source and data files. These are decorations, since a
 * file has one provider of semantic tokens, and that must stay the language's own.
 */
export function colourPlaceholders(server: Server, files: Files): vscode.Disposable {
  const styles = (["tag", "name"] as const).map((kind) => ({
    kind,
    type: vscode.window.createTextEditorDecorationType({
      color: new vscode.ThemeColor(`promptLsp.${kind}Foreground`),
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    }),
  }));

  async function colour(editor: vscode.TextEditor): Promise<void> {
    const { uri, version } = editor.document;
    const placeholders =
      files.get(uri)?.role === "shared"
        ? await server.execute("prompt-lsp.placeholders", { uri: uri.toString() })
        : null;
    // The edit that made this answer stale brings another.
    if (editor.document.version !== version) return;
    for (const { kind, type } of styles) {
      const ranges = (placeholders ?? [])
        .filter((it) => it.kind === kind)
        .map(({ range: { start, end } }) => {
          return new vscode.Range(start.line, start.character, end.line, end.character);
        });
      editor.setDecorations(type, ranges);
    }
  }

  const colourAll = () => Promise.allSettled(vscode.window.visibleTextEditors.map(colour));
  return vscode.Disposable.from(
    ...styles.map(({ type }) => type),
    files.onDidChange(colourAll),
    vscode.window.onDidChangeVisibleTextEditors(colourAll),
  );
}

import * as vscode from "vscode";

import type { Files } from "./files";
import type { Placeholder } from "./protocol";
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
    const ranges = rangesOf(placeholders ?? []);
    for (const { kind, type } of styles) editor.setDecorations(type, ranges[kind]);
  }

  const colourAll = () => Promise.allSettled(vscode.window.visibleTextEditors.map(colour));
  return vscode.Disposable.from(
    ...styles.map(({ type }) => type),
    files.onDidChange(colourAll),
    vscode.window.onDidChangeVisibleTextEditors(colourAll),
  );
}

/** Cuts the names out of their tags, since VS Code does not say which of two colours wins. */
function rangesOf(placeholders: Placeholder[]): Record<Placeholder["kind"], vscode.Range[]> {
  const ranges = { tag: [] as vscode.Range[], name: [] as vscode.Range[] };
  for (const {
    kind,
    range: { start, end },
  } of placeholders) {
    const range = new vscode.Range(start.line, start.character, end.line, end.character);
    const tag = ranges.tag.at(-1);
    if (kind === "name" && tag?.contains(range)) {
      ranges.tag.splice(-1, 1, tag.with({ end: range.start }), tag.with({ start: range.end }));
    }
    ranges[kind].push(range);
  }
  return ranges;
}

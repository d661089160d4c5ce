import * as vscode from "vscode";

import type { Server } from "./server";
import type { Templates } from "./templates";

/** Names the host and the sample of the active template, or says that the server has stopped. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "status",
    vscode.StatusBarAlignment.Right,
    101,
  );
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly templates: Templates,
  ) {
    this.item.name = "Prompt LSP";
    const update = this.update.bind(this);
    this.subscriptions = vscode.Disposable.from(
      this.item,
      templates.onDidChange(update),
      vscode.window.onDidChangeActiveTextEditor(update),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private update(): void {
    const { item } = this;
    const template = this.templates.get(vscode.window.activeTextEditor?.document.uri);
    if (this.server.state === "stopped") {
      item.text = "$(warning) Prompt LSP";
      item.tooltip = "The server is not running. Click to restart it.";
      item.command = "prompt-lsp.restart";
      item.show();
    } else if (template) {
      const names = [template.engine, this.templates.sample(template)].filter(Boolean);
      item.text = `$(comment-discussion) ${withoutIcons(names.join(" · "))}`;
      item.tooltip = "Prompt LSP: pick the sample for the preview";
      item.command = "prompt-lsp.pickSample";
      item.show();
    } else {
      item.hide();
    }
  }
}

export async function pickSample(templates: Templates): Promise<void> {
  const template = templates.get(vscode.window.activeTextEditor?.document.uri);
  if (!template) return;
  if (template.samples.length === 0) {
    void vscode.window.showInformationMessage(
      "This template has no samples. List some under `samples` in prompt-lsp.toml.",
    );
    return;
  }
  const current = templates.sample(template);
  const items = template.samples.map((name) => ({
    name,
    label: withoutIcons(name),
    description: name === current ? "current" : undefined,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    placeHolder: "Sample for the preview",
  });
  if (picked) templates.chooseSample(template.uri, picked.name);
}

/** In a label, `$(name)` would become an icon. */
function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

import * as vscode from "vscode";

import type { Cursor, Prompt } from "./cursor";
import { takeNextStep } from "./edits";
import type { Files } from "./files";
import type { Preview } from "./preview/panel";
import type { Gap, Place } from "./protocol";
import type { Samples } from "./samples";
import { PATH_SETTING, type Server } from "./server";

/** What the item shows, and what a click on it offers. */
interface Look {
  text: string;
  tooltip: string;
  choices: Choice[];
  /** Its samples are offered too. */
  prompt?: Prompt;
}

interface Choice extends vscode.QuickPickItem {
  run: () => Thenable<unknown>;
}

const SHOW_LOG = commandChoice("Show Log", "prompt-lsp.showLog");
const REMEDIES = [
  commandChoice("Restart Server", "prompt-lsp.restart"),
  commandChoice("Open Settings", "workbench.action.openSettings", PATH_SETTING),
  SHOW_LOG,
];

/** Says how the server is, which sample the prompt has, and what of it is not checked. */
export class StatusItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "status",
    vscode.StatusBarAlignment.Right,
    101,
  );
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly files: Files,
    private readonly cursor: Cursor,
    private readonly preview: Preview,
    private readonly samples: Samples,
  ) {
    this.item.name = "Prompt LSP";
    this.item.command = "prompt-lsp.showStatus";
    const update = this.update.bind(this);
    this.subscriptions = vscode.Disposable.from(
      this.item,
      server.onDidChangeState(update),
      cursor.onDidChange(update),
      preview.onDidChange(update),
      vscode.commands.registerCommand("prompt-lsp.showStatus", () => this.offer(this.look())),
      vscode.commands.registerCommand("prompt-lsp.pickSample", () => this.pickSample()),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private update(): void {
    const { item } = this;
    const look = this.look();
    if (!look) {
      item.hide();
      return;
    }
    item.text = look.text;
    item.tooltip = look.tooltip;
    item.backgroundColor =
      this.server.state === "stopped"
        ? new vscode.ThemeColor("statusBarItem.errorBackground")
        : undefined;
    item.show();
  }

  private look(): Look | undefined {
    if (this.server.state === "starting") {
      const tooltip = "The server is starting.";
      return { text: "$(loading~spin) Prompt LSP: starting", tooltip, choices: [SHOW_LOG] };
    }
    if (this.server.state === "stopped") {
      // A notification could not be taken back when the server recovers.
      const { failure } = this.server;
      const text = `$(error) Prompt LSP: ${failure ? "cannot start" : "stopped"}`;
      return { text, tooltip: failure ?? "The server has stopped.", choices: REMEDIES };
    }
    const prompt = this.prompt();
    return prompt ? this.lookOfPrompt(prompt) : this.lookOfUnclaimedFile();
  }

  private lookOfPrompt(prompt: Prompt): Look {
    const { engine, key, sample, gap } = prompt;
    const names = withoutIcons([engine, key, sample].filter(Boolean).join(" · "));
    const text = `$(comment-discussion) ${names}`;
    const tooltip = "Pick the sample for previews, hovers and counts";
    if (!gap) return { text, tooltip, choices: [], prompt };
    return {
      text: `${text} · $(warning) names not checked`,
      tooltip: `Names are not checked: ${gap.reason}.`,
      choices: this.nextStep(prompt, gap),
      prompt,
    };
  }

  private lookOfUnclaimedFile(): Look | undefined {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const file = uri && this.files.get(uri);
    if (file?.role !== "unclaimed") return undefined;
    return {
      text: "$(warning) Prompt not checked",
      tooltip: `This prompt is not checked: ${file.gap.reason}.`,
      choices: this.nextStep({ uri: file.uri.toString() }, file.gap),
    };
  }

  /** While the preview has the focus, no editor is active. */
  private prompt(): Prompt | undefined {
    return vscode.window.activeTextEditor ? this.cursor.prompt : this.preview.prompt;
  }

  private async pickSample(): Promise<void> {
    const prompt = this.cursor.prompt ?? this.preview.prompt;
    if (prompt) await this.offer({ tooltip: "Pick a sample", choices: [], prompt });
    else void vscode.window.showInformationMessage("Open a prompt first.");
  }

  private async offer(look: Omit<Look, "text"> | undefined): Promise<void> {
    if (!look) return;
    const choices = [
      ...look.choices,
      ...(look.prompt ? await this.sampleChoices(look.prompt) : []),
    ];
    if (choices.length === 0) {
      void vscode.window.showInformationMessage(look.tooltip);
      return;
    }
    const picked = await vscode.window.showQuickPick(choices, { placeHolder: look.tooltip });
    await picked?.run();
  }

  /** The samples for branches cost a search, so they are asked for only when the list opens. */
  private async sampleChoices(prompt: Prompt): Promise<Choice[]> {
    const place = { uri: prompt.uri, key: prompt.key, allSamples: true };
    const { samples, sample } = (await this.server.execute("prompt-lsp.status", place)) ?? prompt;
    return samples.map((name) => ({
      label: `$(${name === sample ? "check" : "blank"}) ${withoutIcons(name)}`,
      description: "sample",
      run: () => this.samples.choose(name),
    }));
  }

  private nextStep(place: Place, { step }: Gap): Choice[] {
    const run = () => takeNextStep(this.server, place);
    return step ? [{ label: `$(lightbulb) ${step}`, run }] : [];
  }
}

function commandChoice(label: string, command: string, ...rest: string[]): Choice {
  return { label, run: () => vscode.commands.executeCommand(command, ...rest) };
}

/** In a label, `$(name)` would become an icon. */
function withoutIcons(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

import * as path from "node:path";
import { isDeepStrictEqual } from "node:util";

import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";

import type { Cursor, Prompt } from "../cursor";
import type { Samples } from "../samples";
import { describe, type Server } from "../server";
import type { PageEvent, PageState, Target } from "./messages";
import { pageHtml } from "./page";

const VIEW_TYPE = "prompt-lsp.previewPanel";

/** The one preview of the window. It follows the prompt at the cursor. */
export class Preview implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private panel: Panel | undefined;
  private readonly serializer: vscode.Disposable;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Server,
    private readonly cursor: Cursor,
    private readonly samples: Samples,
  ) {
    this.serializer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (view, target: Target | undefined) => {
        if (target && !this.panel) this.adopt(view, target);
        else view.dispose();
        return Promise.resolve();
      },
    });
  }

  /** Leaves the panel open, so that VS Code restores it after a reload. */
  dispose(): void {
    this.serializer.dispose();
  }

  /** The prompt that is in view. */
  get prompt(): Prompt | undefined {
    const state = this.panel?.view.visible ? this.panel.state : undefined;
    return state?.status && { ...state.status, ...state.target };
  }

  open(target: Target): void {
    if (this.panel) {
      this.panel.view.reveal(undefined, true);
      this.panel.show(target);
      return;
    }
    const view = vscode.window.createWebviewPanel(
      VIEW_TYPE,
      titleOf(target),
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableFindWidget: true, retainContextWhenHidden: true },
    );
    this.adopt(view, target);
  }

  private adopt(view: vscode.WebviewPanel, target: Target): void {
    const assets = vscode.Uri.joinPath(this.extensionUri, "dist");
    this.panel = new Panel(view, target, this.server, this.cursor, this.samples, this.changed);
    view.onDidDispose(() => {
      this.panel = undefined;
      this.changed.fire();
    });
    view.webview.options = {
      enableScripts: true,
      enableForms: false,
      localResourceRoots: [assets],
    };
    view.webview.html = pageHtml(view.webview, assets);
  }
}

class Panel {
  state: PageState | undefined;
  private asked = 0;
  private answered = 0;
  /** Where the cursor last was. The preview moves on only when the cursor does. */
  private followed: Target | undefined;
  /** Where the last click led. A jump into a partial keeps the preview on the whole prompt. */
  private revealed: string | undefined;

  constructor(
    readonly view: vscode.WebviewPanel,
    private target: Target,
    private readonly server: Server,
    private readonly cursor: Cursor,
    private readonly samples: Samples,
    private readonly changed: vscode.EventEmitter<void>,
  ) {
    this.followed = this.targetAtCursor();
    const subscriptions = vscode.Disposable.from(
      view.webview.onDidReceiveMessage((event: PageEvent) => this.handle(event)),
      view.onDidChangeViewState(() => this.update()),
      // This also fires whenever the server's answers may have changed.
      cursor.onDidChange(() => {
        this.follow();
        void this.update();
      }),
    );
    view.onDidDispose(() => {
      subscriptions.dispose();
      this.answered = Infinity;
    });
  }

  show(target: Target): void {
    if (isDeepStrictEqual(target, this.target)) return;
    this.target = target;
    this.revealed = undefined;
    this.view.title = titleOf(target);
    void this.update();
  }

  private targetAtCursor(): Target | undefined {
    const { prompt } = this.cursor;
    return prompt && { uri: prompt.uri, key: prompt.key };
  }

  private follow(): void {
    const target = this.targetAtCursor();
    if (!target || isDeepStrictEqual(target, this.followed)) return;
    this.followed = target;
    if (target.uri !== this.revealed) this.show(target);
  }

  private async update(): Promise<void> {
    if (!this.view.visible || this.server.state === "starting") return;
    const turn = ++this.asked;
    const answer = await this.render();
    if (turn < this.answered) return;
    this.answered = turn;

    // Text may outlast an error, but never stand under the name of another prompt or sample.
    const last = isDeepStrictEqual(this.state?.target, answer.target) ? this.state : undefined;
    const status = answer.status ?? last?.status;
    const lastOutput = status?.sample === last?.status?.sample ? last?.output : undefined;
    const state = { ...answer, status, output: answer.output ?? lastOutput };
    if (isDeepStrictEqual(state, this.state)) return;
    this.state = state;
    this.changed.fire();
    await this.view.webview.postMessage(state);
  }

  private async render(): Promise<PageState> {
    const { target } = this;
    const failure = (message: string) => ({ target, error: { message, location: null } });
    if (this.server.state !== "running") return failure("The server is not running.");
    try {
      const answer = await this.server.execute("prompt-lsp.preview", target);
      if (!answer) return failure("This is no longer a known prompt.");
      const { text, regions = [], messages = [], tokens, error, ...status } = answer;
      if (text === null) return { target, status, error: error ?? undefined };
      return { target, status, output: { text, regions, messages, tokens: tokens ?? undefined } };
    } catch (error) {
      return failure(describe(error));
    }
  }

  private async handle(event: PageEvent): Promise<void> {
    switch (event.type) {
      case "ready":
        if (this.state) await this.view.webview.postMessage(this.state);
        await this.update();
        break;
      case "copy":
        await vscode.env.clipboard.writeText(this.state?.output?.text ?? "");
        break;
      case "pick":
        await this.samples.choose(event.sample);
        break;
      case "reveal":
        await this.reveal(event.location);
        break;
    }
  }

  private async reveal({ uri, range: { start, end } }: Location): Promise<void> {
    const target = vscode.Uri.parse(uri);
    const shown = target.toString();
    this.revealed = shown === this.target.uri ? undefined : shown;
    const editors = vscode.window.visibleTextEditors;
    const editor = editors.find(({ document }) => document.uri.toString() === shown) ?? editors[0];
    await vscode.window.showTextDocument(target, {
      viewColumn: editor?.viewColumn ?? vscode.ViewColumn.Beside,
      selection: new vscode.Range(start.line, start.character, end.line, end.character),
    });
  }
}

function titleOf({ uri, key }: Target): string {
  return `Preview ${key ?? path.basename(vscode.Uri.parse(uri).fsPath)}`;
}

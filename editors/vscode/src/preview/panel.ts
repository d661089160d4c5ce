import * as path from "node:path";
import { isDeepStrictEqual } from "node:util";

import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";

import { describe, type Server } from "../server";
import type { Templates } from "../templates";
import type { PageEvent, PageState } from "./messages";
import { pageHtml } from "./page";

/** The one preview of the window. It follows the active template. */
export class Preview implements vscode.Disposable {
  private panel: Panel | undefined;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly server: Server,
    private readonly templates: Templates,
  ) {}

  dispose(): void {
    this.panel?.view.dispose();
  }

  open(uri: vscode.Uri): void {
    if (this.panel) {
      this.panel.view.reveal(undefined, true);
      this.panel.show(uri);
      return;
    }
    const assets = vscode.Uri.joinPath(this.extensionUri, "dist");
    const view = vscode.window.createWebviewPanel(
      "prompt-lsp.previewPanel",
      titleOf(uri),
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      {
        enableScripts: true,
        enableForms: false,
        enableFindWidget: true,
        localResourceRoots: [assets],
        retainContextWhenHidden: true,
      },
    );
    this.panel = new Panel(view, uri, this.server, this.templates);
    view.onDidDispose(() => (this.panel = undefined));
    view.webview.html = pageHtml(view.webview, assets);
  }
}

class Panel {
  private state: PageState | undefined;
  private asked = 0;
  private answered = 0;
  /** Where the last click led. A jump into a partial keeps the preview on the whole prompt. */
  private revealed: string | undefined;

  constructor(
    readonly view: vscode.WebviewPanel,
    private uri: vscode.Uri,
    private readonly server: Server,
    private readonly templates: Templates,
  ) {
    const subscriptions = vscode.Disposable.from(
      view.webview.onDidReceiveMessage((event: PageEvent) => this.handle(event)),
      view.onDidChangeViewState(() => this.update()),
      vscode.window.onDidChangeActiveTextEditor(() => {
        this.follow();
      }),
      templates.onDidChange(() => {
        this.follow();
        void this.update();
      }),
    );
    view.onDidDispose(() => {
      subscriptions.dispose();
      this.answered = Infinity;
    });
  }

  show(uri: vscode.Uri): void {
    if (uri.toString() === this.uri.toString()) return;
    this.uri = uri;
    this.revealed = undefined;
    this.view.title = titleOf(uri);
    void this.update();
  }

  private follow(): void {
    const active = this.templates.get(vscode.window.activeTextEditor?.document.uri);
    if (active && active.uri.toString() !== this.revealed) this.show(active.uri);
  }

  private async update(): Promise<void> {
    if (!this.view.visible || this.server.state === "starting") return;
    const turn = ++this.asked;
    const answer = await this.render();
    if (turn < this.answered) return;
    this.answered = turn;

    const last = this.state?.uri === answer.uri ? this.state : undefined;
    const state = { engine: "", samples: [], ...last, error: undefined, ...answer };
    if (isDeepStrictEqual(state, this.state)) return;
    this.state = state;
    await this.view.webview.postMessage(state);
  }

  /** Leaves out what it does not know, so that the page keeps that part. */
  private async render(): Promise<Partial<PageState> & { uri: string }> {
    const uri = this.uri.toString();
    const failure = (message: string) => ({ uri, error: { message, location: null } });
    if (this.server.state !== "running") return failure("The server is not running.");
    const template = this.templates.get(this.uri);
    const sample = template && this.templates.sample(template);
    try {
      const answer = await this.server.execute("prompt-lsp.preview", { uri, sample });
      if (!answer) return failure("This file is no longer a known template.");
      const { engine, samples, text, regions = [], messages = [], tokens, error } = answer;
      const known = { uri, engine, key: answer.key ?? undefined, samples, sample };
      if (text === null) return { ...known, error: error ?? undefined };
      return { ...known, output: { text, regions, messages, tokens: tokens ?? undefined } };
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
        this.templates.chooseSample(this.uri, event.sample);
        break;
      case "reveal":
        await this.reveal(event.location);
        break;
    }
  }

  private async reveal({ uri, range: { start, end } }: Location): Promise<void> {
    const target = vscode.Uri.parse(uri);
    this.revealed = target.toString();
    const editors = vscode.window.visibleTextEditors;
    const editor =
      editors.find(({ document }) => document.uri.toString() === this.revealed) ?? editors[0];
    await vscode.window.showTextDocument(target, {
      viewColumn: editor?.viewColumn ?? vscode.ViewColumn.Beside,
      selection: new vscode.Range(start.line, start.character, end.line, end.character),
    });
  }
}

function titleOf(uri: vscode.Uri): string {
  return `Preview ${path.basename(uri.fsPath)}`;
}

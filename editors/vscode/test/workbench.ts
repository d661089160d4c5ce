// What a user does and sees in VS Code. Its selectors and keys are here, not in the tests.

import assert from "node:assert/strict";
import path from "node:path";
import type { FrameLocator, Locator, Page } from "playwright-core";

import { eventually, ONE_TRY } from "./eventually";

/** With these, typed text arrives and shows as it is, and a list opens only when asked for. */
export const LITERAL_TYPING = {
  "editor.autoClosingBrackets": "never",
  "editor.autoClosingQuotes": "never",
  "editor.autoSurround": "never",
  "editor.autoIndent": "none",
  "editor.quickSuggestions": { other: "off", comments: "off", strings: "off" },
  "editor.suggestOnTriggerCharacters": false,
  "editor.wordBasedSuggestions": "off",
  "editor.inlayHints.enabled": "off",
  "files.autoSave": "off",
  "workbench.editor.enablePreview": false,
};

const CURSOR = "$0";

export class Workbench {
  readonly editor: Locator;
  readonly squiggle: Locator;
  readonly statusBar: Locator;
  /** Our own item in the status bar. */
  readonly status: Locator;
  /** A webview's page is a frame inside a frame. */
  readonly webview: FrameLocator;
  private readonly palette: Locator;

  constructor(private readonly page: Page) {
    this.editor = page.locator(".editor-group-container .monaco-editor[data-uri]").first();
    this.squiggle = this.editor.locator(".squiggly-error, .squiggly-warning").first();
    this.palette = page.locator(".quick-input-widget");
    this.statusBar = page.locator(".part.statusbar");
    this.status = this.statusBar.locator('[id="prompt-lsp.prompt-lsp.status"]');
    this.webview = page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  /** Opens a file by its path in the project, which may end in `:line:column`. */
  async openFile(place: string): Promise<void> {
    const name = path.basename(place.replace(/:.*/, ""));
    await eventually(async () => {
      await this.askPalette(place, name);
      await this.seeFile(name, ONE_TRY);
    });
  }

  /** Waits until the first group of editors shows this file. */
  async seeFile(name: string, options = {}): Promise<void> {
    await this.editor.and(this.page.locator(`[data-uri$="/${name}"]`)).waitFor(options);
  }

  async saveFiles(): Promise<void> {
    await this.runCommand("File: Save All Files");
    await this.page.locator(".tab.dirty").first().waitFor({ state: "detached" });
  }

  async saveAndCloseFiles(): Promise<void> {
    await this.saveFiles();
    await this.runCommand("View: Close All Editors in Group");
    await this.editor.waitFor({ state: "detached" });
  }

  async reload(): Promise<void> {
    const loaded = this.page.waitForEvent("load");
    await this.runCommand("Developer: Reload Window");
    await loaded;
  }

  /** Clicks our item in the status bar, and picks the choice that has this text. */
  async pickInStatus(text: string): Promise<void> {
    await eventually(async () => {
      await this.status.click(ONE_TRY);
      await this.palette.getByRole("option", { name: text }).first().click(ONE_TRY);
    });
  }

  /** Answers the question of an input box. */
  async answer(question: string, text: string): Promise<void> {
    await this.palette.getByText(question).waitFor();
    await this.palette.getByRole("textbox").fill(text);
    await this.press("Enter");
  }

  /** The number of errors and warnings in the workspace, as the status bar gives them. */
  async problems(): Promise<number> {
    const counts = await this.statusBar.locator('[id="status.problems"]').innerText();
    return Array.from(counts.match(/\d+/g) ?? [], Number).reduce((a, b) => a + b, 0);
  }

  /** Replaces the editor's text. The cursor ends at `$0`, or else after the text. */
  async write(fixture: string): Promise<void> {
    const [before = "", after = ""] = fixture.split(CURSOR);
    await eventually(async () => {
      await this.press("Escape", "Control+1");
      await this.editor.and(this.page.locator(".focused")).waitFor(ONE_TRY);
      await this.press("Control+A");
      await this.page.keyboard.insertText(before + after);
      await this.press(...Array.from(after, () => "ArrowLeft"));
      await this.seeText(before + after, ONE_TRY.timeout);
    });
  }

  async press(...keys: string[]): Promise<void> {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  async seeText(expected: string, patience?: number): Promise<void> {
    await eventually(async () => {
      assert.equal(await this.text(), expected);
    }, patience);
  }

  /** The lines on the screen, which the editor keeps in no order and with no-break spaces. */
  async text(): Promise<string> {
    const lines = await this.editor
      .locator(".view-line")
      .evaluateAll((elements) =>
        elements
          .sort((a, b) => a.getBoundingClientRect().top - b.getBoundingClientRect().top)
          .map((line) => line.textContent),
      );
    return lines.join("\n").replaceAll("\u00a0", " ");
  }

  /** The text on the left of the diff editor, and on its right. */
  async diffTexts(): Promise<string[]> {
    const sides = this.page.locator(".monaco-diff-editor .editor:is(.original, .modified)");
    const lines = sides.locator(".lines-content > .view-lines");
    return (await lines.allTextContents()).map((text) => text.replaceAll("\u00a0", " "));
  }

  /** The cursor's place, as the status bar words it. */
  async cursor(): Promise<string> {
    return (await this.statusBar.locator('[id="status.editor.selection"]').innerText()).trim();
  }

  /** The colour in which the editor draws the first piece of text that holds this word. */
  colourOf(word: string): Promise<string> {
    return this.editor
      .locator(".view-line span > span", { hasText: word })
      .first()
      .evaluate((span) => getComputedStyle(span).color);
  }

  /** Runs a command by its title in the palette. */
  async runCommand(title: string): Promise<void> {
    await eventually(() => this.askPalette(`>${title}`, title));
  }

  private async askPalette(query: string, option: string): Promise<void> {
    await this.statusBar.waitFor();
    await this.press("Escape", "F1");
    await this.palette.getByRole("textbox").fill(query, ONE_TRY);
    await this.palette.getByRole("option", { name: option }).first().click(ONE_TRY);
  }

  /** Waits for a hover at the cursor that holds this text. */
  async seeHover(text: string): Promise<void> {
    await this.ask(["Control+K", "Control+I"], this.page.locator(".monaco-hover"), text);
  }

  /** Accepts the completion at the cursor that has this label. */
  async complete(label: string): Promise<void> {
    const rows = this.page.locator(".suggest-widget .monaco-list-row");
    await (await this.ask(["Control+Space"], rows, label)).click();
  }

  /** Opens the list of completions, types a key, and accepts a label from the list that stays open. */
  async completeAfter(key: string, label: string): Promise<void> {
    const rows = this.page.locator(".suggest-widget .monaco-list-row");
    await this.ask(["Control+Space"], rows, "");
    await this.page.keyboard.type(key);
    await this.accept(label);
  }

  /** Accepts a label from a list of completions that is open, or that opens by itself. */
  async accept(label: string): Promise<void> {
    await this.page.locator(".suggest-widget").getByText(label, { exact: true }).click();
  }

  /** Applies the quick fix at the cursor that has this text in its title. */
  async quickFix(title: string): Promise<void> {
    await this.ask(
      ["Control+."],
      this.page.locator(".action-widget .monaco-list-row.focused"),
      title,
    );
    await this.press("Enter");
  }

  /** Runs the code action at the cursor that has this text in its title. */
  async codeAction(title: string): Promise<void> {
    const rows = this.page.locator(".action-widget .monaco-list-row");
    const row = await this.ask(["Control+."], rows, title);
    // The list ignores the mouse until it has moved.
    await row.hover({ force: true });
    await row.click();
  }

  async clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** VS Code asks a server once for each gesture, so one that came too early is made again. */
  private async ask(keys: string[], answers: Locator, text: string): Promise<Locator> {
    const answer = answers.filter({ hasText: text, visible: true }).first();
    await eventually(async () => {
      await this.press("Escape", ...keys);
      await answer.waitFor(ONE_TRY);
    });
    return answer;
  }
}

// The packaged extension with its bundled server, in one session of a real VS Code.

import assert from "node:assert/strict";
import path from "node:path";
import { after, before, test } from "node:test";

import { eventually, PATIENCE_MS } from "./eventually";
import { Session } from "./session";
import { LITERAL_TYPING, Workbench } from "./workbench";

const session = new Session();
let vscode: Workbench;
let failed = false;

before(
  async () => {
    const page = await session.open({
      vsix: path.resolve("prompt-lsp.vsix"),
      project: path.resolve("test/project"),
      settings: LITERAL_TYPING,
    });
    vscode = new Workbench(page);
  },
  { timeout: 3 * PATIENCE_MS },
);

after(() => session.close());

check("a mistake has a squiggle and a message until it is mended", async () => {
  await vscode.openFile("answer.hbs");
  await vscode.write("Answer {{customer.nm$0ae}}.");
  await vscode.squiggle.waitFor();
  await vscode.seeHover("has no field `nmae`");

  await vscode.write("Answer {{customer.name}}.");
  await vscode.squiggle.waitFor({ state: "detached" });
});

check("a quick fix mends a misspelled field", async () => {
  await vscode.openFile("answer.hbs");
  await vscode.write("{{quest$0on}}");
  await vscode.quickFix("question");
  await vscode.seeText("{{question}}");
});

check("go to definition jumps to a block parameter", async () => {
  await vscode.openFile("answer.hbs");
  await vscode.write("{{#with customer as |who|}}\n{{w$0ho.name}}\n{{/with}}");
  await eventually(async () => {
    await vscode.press("F12");
    assert.match(await vscode.cursor(), /^Ln 1, Col 22\b/);
  });
});

check("a field is completed", async () => {
  await vscode.openFile("answer.hbs");
  await vscode.write("Answer {{customer.$0}}.");
  await vscode.complete("name");
  await vscode.seeText("Answer {{customer.name}}.");
});

check("a hover gives the schema's description", async () => {
  await vscode.openFile("answer.hbs");
  await vscode.write("{{ques$0tion}}");
  await vscode.seeHover("What the customer wrote.");
});

check("the status bar names the syntax and the sample", async () => {
  await vscode.openFile("answer.hbs");
  await vscode.statusBar.getByText(/handlebars.*billing/).waitFor();
});

check("tags in a Markdown prompt are coloured, and Markdown's features still work", async () => {
  await vscode.openFile("guide.md");
  await eventually(async () => {
    const words = ["Tone", "brief", "if", "question"];
    const colours = await Promise.all(words.map((word) => vscode.colourOf(word)));
    assert.equal(new Set(colours).size, words.length, `alike: ${colours.join(" ")}`);
  });

  await vscode.write("# Tone\n\nSee [above](#$0).");
  await vscode.complete("#tone");
  await vscode.seeText("# Tone\n\nSee [above](#tone).");
});

check("the preview opens, with values and stand-ins marked", async () => {
  await vscode.openFile("answer.hbs");
  await vscode.write("Answer {{customer.name}} by {{today}}.");
  await vscode.runCommand("Prompt LSP: Open Preview to the Side");
  await vscode.webview.locator(".value", { hasText: "Sam" }).waitFor();
  await vscode.webview.locator(".stand-in", { hasText: "today" }).waitFor();
});

// The tests below use the preview that is now open.

check("the preview follows an edit", async () => {
  await vscode.write("Thank {{customer.name}}.\n\n  {{question}}");
  await seePreview("Thank Sam.\n\n  Where is my invoice?");
});

check("a broken template keeps its last good preview, beside the error", async () => {
  const error = vscode.webview.locator("#error");
  await vscode.write("Greet {{customer.name}}$0.");
  await seePreview("Greet Sam.");

  // One keystroke, so that no other text renders on the way.
  await vscode.press("Backspace");
  await error.getByText("}}").waitFor();
  await seePreview("Greet Sam.");

  await vscode.write("Mended.");
  await seePreview("Mended.");
  await error.waitFor({ state: "hidden" });
});

check("a click on a value selects its tag", async () => {
  await vscode.write("$0Answer this:\n\nFrom {{customer.name}}: {{question}}");
  await seePreview("Answer this:\n\nFrom Sam: Where is my invoice?");
  await vscode.webview.locator(".value", { hasText: "Sam" }).click();
  await eventually(async () => {
    assert.equal(await vscode.cursor(), "Ln 3, Col 23 (17 selected)");
  });
});

check("markup in a template stays text", async () => {
  const markup = '<b>Bold</b> <img src="data:,"> &amp;';
  await vscode.write(markup);
  await seePreview(markup);
  assert.equal(await vscode.webview.locator("#output :is(b, img)").count(), 0);
});

check("the copy button copies the rendered prompt", async () => {
  await vscode.write("Call {{customer.name}}.");
  await seePreview("Call Sam.");
  await vscode.webview.locator("button#copy").click();
  await eventually(async () => {
    assert.equal(await vscode.clipboard(), "Call Sam.");
  });
});

check("another sample changes the preview and the status bar", async () => {
  await vscode.write("{{customer.name}}: {{question}}");
  await seePreview("Sam: Where is my invoice?");
  await vscode.webview.locator("select#sample").selectOption({ index: 1 });
  await seePreview("Kim: Why is <i>this</i> slanted?");
  await vscode.statusBar.getByText(/handlebars.*markup/).waitFor();
});

check("the preview of a Dotprompt file shows its messages by role", async () => {
  await vscode.openFile("chat.prompt");
  await seePreview("system · ≈ 3 tokensBe brief.user · ≈ 1 tokenHi");
});

async function seePreview(expected: string): Promise<void> {
  await eventually(async () => {
    assert.equal(await vscode.webview.locator("#output").textContent(), expected);
  });
}

/** A failure leaves a screenshot and logs. It ends the run, since the tests share a window. */
function check(name: string, steps: () => Promise<void>): void {
  void test(name, async (context) => {
    if (failed) {
      context.skip("an earlier test failed");
      return;
    }
    try {
      await steps();
    } catch (error) {
      failed = true;
      const folder = path.resolve("out/failure");
      context.diagnostic(`A screenshot and the logs are in ${folder}`);
      await session.saveEvidence(folder);
      throw error;
    }
  });
}

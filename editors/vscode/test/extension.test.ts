// The packaged extension with its bundled server, in one session of a real VS Code.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { after, before, test } from "node:test";

import { eventually, PATIENCE_MS } from "./eventually";
import { Session } from "./session";
import { LITERAL_TYPING, Workbench } from "./workbench";

const session = new Session();
let vscode: Workbench;
let folder: string;
let failed = false;

before(
  async () => {
    const page = await session.open({
      vsix: path.resolve("prompt-lsp.vsix"),
      settings: LITERAL_TYPING,
    });
    vscode = new Workbench(page);
    folder = await session.openCopy(path.resolve("test/project"));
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

check("completion stays open at the mark of a block, and writes its closing tag", async () => {
  await vscode.openFile("answer.hbs");
  await vscode.write("Answer {{$0}}.");
  await vscode.completeAfter("#", "each");
  await vscode.seeText("Answer {{#each }}{{/each}}.");
});

check("completion in front matter goes on from a key to its values", async () => {
  await vscode.openFile("chat.prompt");
  await vscode.write("---\ntoolCh$0\n---\nHi");
  await vscode.complete("toolChoice");
  await vscode.accept("required");
  await vscode.seeText("---\ntoolChoice: required\n---\nHi");
  await vscode.runCommand("File: Revert File");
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
  await seeCopied("Call Sam.");
});

check("another sample changes the preview and the status bar", async () => {
  await vscode.write("{{customer.name}}: {{question}}");
  await seePreview("Sam: Where is my invoice?");
  await vscode.webview.locator("select#sample").selectOption({ index: 1 });
  await seePreview("Kim: Why is <i>this</i> slanted?");
  await vscode.statusBar.getByText(/handlebars.*markup/).waitFor();
});

check("a hover and the token count use the chosen sample", async () => {
  await vscode.write("{{ques$0tion}}");
  await vscode.seeHover("slanted");
  await vscode.editor.getByText("with sample “markup”").waitFor();
});

check("Enter on a value leads into its partial, where the status bar still picks", async () => {
  await vscode.write("Bye. {{> sign}}");
  await seePreview("Bye. Yours, Kim");
  await vscode.webview.locator("button#copy").focus();
  await vscode.press("Tab", "Enter");
  await vscode.seeFile("sign.hbs");
  await vscode.pickInStatus("billing");
  await seePreview("Bye. Yours, Sam");
});

check("a file that holds no prompt leaves the preview as it is", async () => {
  await vscode.webview.locator("#engine").click();
  await vscode.openFile(".cueloop/config.jsonc");
  await vscode.status.waitFor({ state: "hidden" });
  await seePreview("Bye. Yours, Sam");
  await vscode.webview.locator("#error").waitFor({ state: "hidden" });
});

check("the sample rules the preview and Copy after the template's tab has closed", async () => {
  await vscode.saveAndCloseFiles();
  await vscode.webview.locator("select#sample").selectOption("markup");
  await seePreview("Bye. Yours, Kim");
  await seeCopied("Bye. Yours, Kim");
});

check("a reload keeps the preview and the sample", async () => {
  await vscode.reload();
  await seePreview("Bye. Yours, Kim");
  assert.equal(await vscode.webview.locator("select#sample").inputValue(), "markup");
});

check("a broken sample names its file, and does not spoil the others", async () => {
  await writeFile(path.join(folder, "samples/markup.json"), '{ "question": ');
  await vscode.webview.locator("#error").getByText("markup.json:1").waitFor();
  await vscode.webview.locator("select#sample").selectOption("billing");
  await seePreview("Bye. Yours, Sam");
});

check("the preview of a Dotprompt file shows its messages by role", async () => {
  await vscode.openFile("chat.prompt");
  await seePreview("system · ≈ 3 tokensBe brief.user · ≈ 1 tokenHi");
});

// The tests below are in a Python project with no config.

check("with no config, a misspelled name has a squiggle", async () => {
  folder = await session.openCopy(path.resolve("test/no-config"));
  await vscode.openFile("prompts/answer.j2");
  await vscode.squiggle.waitFor();
  await vscode.write("You are a support agent. Answer: {{ question }}");
  await vscode.squiggle.waitFor({ state: "detached" });
});

check("a change of the call is held against the closed prompt", async () => {
  await vscode.saveAndCloseFiles();
  const app = path.join(folder, "app.py");
  const source = await readFile(app, "utf8");
  await writeFile(app, source.replace("question=", "query="));
  await eventually(async () => {
    assert.notEqual(await vscode.problems(), 0);
  });
  await writeFile(app, source);
  await eventually(async () => {
    assert.equal(await vscode.problems(), 0);
  });
});

check("a prompt in a string has colours, a count, and a preview at the cursor", async () => {
  await vscode.openFile("app.py:5:48");
  await eventually(async () => {
    assert.notEqual(await vscode.colourOf("draft"), await vscode.colourOf("Judge"));
  });
  await vscode.editor.getByText("tokens with sample").first().waitFor();
  await vscode.runCommand("Prompt LSP: Open Preview to the Side");
  await seePreview("You are a careful editor. Shorten this.");
  await vscode.openFile("app.py:7:20");
  await seePreview("You are a strict reviewer. Judge sample draft.");
});

check("a code action at the call renames a value", async () => {
  await vscode.openFile("app.py:12:36");
  await vscode.codeAction("Rename");
  await vscode.answer("Rename “text”", "passage");
  await eventually(async () => {
    assert.match(await vscode.text(), /\{passage\}.*passage=/s);
  });
});

check("the status bar offers to declare the names that a call hides", async () => {
  await vscode.openFile("app.py:7:20");
  await vscode.status.getByText(/REVIEW.*names not checked/).waitFor();
  await vscode.pickInStatus("Declare the names in use");
  await vscode.seeText('[[templates]]\nfiles = ["app.py#REVIEW"]\nvariables = ["draft"]\n');
  await vscode.openFile("app.py:7:20");
  await vscode.status.getByText(/REVIEW.*generated$/).waitFor();
});

check("the status bar offers an entry for a prompt that nothing claims", async () => {
  await vscode.openFile("prompts/stray.hbs");
  await vscode.status.getByText("Prompt not checked").waitFor();
  await vscode.pickInStatus("Add it to prompt-lsp.toml");
  await vscode.seeFile("prompt-lsp.toml");
  await vscode.openFile("prompts/stray.hbs");
  await seePreview("You are a guide. Describe sample city.");
});

check("the diff editor compares the rendered prompt with that at HEAD", async () => {
  await vscode.saveFiles();
  const author = ["-c", "user.name=A", "-c", "user.email=a@example.com"];
  const options = { cwd: folder, env: { PATH: process.env.PATH } };
  for (const step of ["init --quiet", "add .", "commit --message=First"]) {
    execFileSync("git", [...author, ...step.split(" ")], options);
  }
  await vscode.write("You are a poet. Describe {{city}}.");
  await vscode.runCommand("Prompt LSP: Compare Rendered Prompt with HEAD");
  await eventually(async () => {
    assert.deepEqual(await vscode.diffTexts(), [
      "You are a guide. Describe sample city.",
      "You are a poet. Describe sample city.",
    ]);
  });
  await vscode.runCommand("View: Close Editor");
});

check("a server that cannot start says so until it does, and gets no dotenv file", async () => {
  const [wrapper, input] = [path.join(folder, "server.sh"), path.join(folder, "../input.log")];
  await mkdir(path.join(folder, ".vscode"));
  const settings = JSON.stringify({ "prompt-lsp.server.path": wrapper });
  await writeFile(path.join(folder, ".vscode/settings.json"), settings);
  await vscode.status.getByText("cannot start").waitFor();

  const server = path.resolve("bin/prompt-lsp");
  const script = `[ "$1" = --version ] && exec "${server}" "$1"\ntee "${input}" | "${server}" "$@"`;
  await writeFile(wrapper, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  await vscode.pickInStatus("Restart Server");
  await writeFile(path.join(folder, ".env.local"), "KEY=hunter2");
  await vscode.openFile(".env.local");
  await vscode.write("KEY=hunter3");
  await vscode.openFile("prompts/stray.hbs");
  await vscode.write("Describe {{town}}.");
  await vscode.status.getByText("handlebars").waitFor();
  await eventually(async () => {
    assert.match(await readFile(input, "utf8"), /didChange[^}]*stray\.hbs/);
  });
  assert.doesNotMatch(await readFile(input, "utf8"), /hunter|textDocument[^}]*\.env/);
});

async function seeCopied(expected: string): Promise<void> {
  await vscode.webview.locator("button#copy").click();
  await eventually(async () => {
    assert.equal(await vscode.clipboard(), expected);
  });
}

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
      const evidence = path.resolve("out/failure");
      context.diagnostic(`A screenshot and the logs are in ${evidence}`);
      await session.saveEvidence(evidence);
      throw error;
    }
  });
}

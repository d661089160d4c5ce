// Answers the cases of harness.rs with the messages that `dotprompt` renders.

import { readFileSync } from "node:fs";
import { Dotprompt } from "dotprompt";

// Faults in Handlebars.js itself, which handlebars.mjs explains.
const CRASHES = [/^result\.split is not a function/, /^helpers is not defined/];

// The package logs bad YAML, and the helper `log` would mix with the answers.
const print = console.log;
for (const level of ["log", "info", "warn", "error"]) console[level] = () => {};
process.removeAllListeners("warning");

async function answer({ template, partials, data }) {
  const dotprompt = new Dotprompt({ partials });
  try {
    const { messages } = await dotprompt.render(template, { input: data });
    const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
    return ["printed", JSON.stringify(messages, wellFormed)];
  } catch ({ message }) {
    if (!compiles(dotprompt, template)) return ["refused", message];
    return [CRASHES.some((crash) => crash.test(message)) ? "crashed" : "failed", message];
  }
}

function compiles(dotprompt, template) {
  try {
    dotprompt.handlebars.precompile(dotprompt.parse(template).template);
    return true;
  } catch {
    return false;
  }
}

for (const line of readFileSync(0, "utf8").trimEnd().split("\n")) {
  const [verdict, text] = await answer(JSON.parse(line));
  print(JSON.stringify({ verdict, text: text.toWellFormed() }));
}

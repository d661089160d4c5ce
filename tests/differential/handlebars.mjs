// Answers the cases of harness.rs with Handlebars.js.

import { readFileSync } from "node:fs";
import Handlebars from "handlebars";

// Faults in the engine itself. Every other exception is a failure that we must predict.
const CRASHES = [
  // An indented inline partial or partial block whose whole body is one value that is no string.
  /^result\.split is not a function/,
  // A subexpression among the arguments of a decorator.
  /^helpers is not defined/,
];

function answer({ engine: setting, options, template, partials, data }) {
  const engine = Handlebars.create();
  engine.log = () => {};
  engine.registerPartial(partials);
  if (setting.includes("loop-handlebars")) {
    engine.registerHelper("json", (value) => JSON.stringify(value, null, 2));
  }
  const compileOptions = { strict: options.strict, noEscape: !options.escape };
  try {
    return ["printed", engine.compile(template, compileOptions)(data)];
  } catch ({ message }) {
    if (!compiles(template)) return ["refused", message];
    return [CRASHES.some((crash) => crash.test(message)) ? "crashed" : "failed", message];
  }
}

function compiles(template) {
  try {
    Handlebars.precompile(template);
    return true;
  } catch {
    return false;
  }
}

for (const line of readFileSync(0, "utf8").trimEnd().split("\n")) {
  const [verdict, text] = answer(JSON.parse(line));
  console.log(JSON.stringify({ verdict, text: text.toWellFormed() }));
}

// Answers the cases of harness.rs with Handlebars.js.

import { readFileSync } from "node:fs";
import Handlebars from "handlebars";

// Faults in the engine itself. Every other exception is a failure that we must predict.
const CRASHES = [
  // An indented inline partial or partial block whose whole body is one value that is no string.
  /^result\.split is not a function/,
  // A subexpression among the arguments of a decorator.
  /^helpers is not defined/,
  // It would print the engine's internals, for which we show a stand-in.
  /^json has no argument/,
];

function answer(testCase) {
  try {
    return ["printed", render(testCase, { isolatePartials: false })];
  } catch ({ message }) {
    if (!compiles(testCase.template)) return ["refused", message];
    const isCrash = CRASHES.some((crash) => crash.test(message)) || isLeakedState(testCase, message);
    return [isCrash ? "crashed" : "failed", message];
  }
}

function render({ engine: setting, options, template, partials, data }, { isolatePartials }) {
  const engine = Handlebars.create();
  const compile = (text) => engine.compile(text, { strict: options.strict, noEscape: !options.escape });
  engine.log = () => {};
  for (const [name, text] of Object.entries(partials)) {
    engine.registerPartial(name, isolatePartials ? (...call) => compile(text)(...call) : text);
  }
  if (setting.includes("loop-handlebars")) {
    engine.registerHelper("json", (value, ...rest) => {
      if (rest.length === 0) throw new Error("json has no argument");
      return JSON.stringify(value, null, 2);
    });
  }
  return compile(template)(data);
}

// Runs of one compiled partial share their state, so a nested run can replace the outer one's inline partials.
function isLeakedState(testCase, message) {
  if (!/could not be found|call stack size/.test(message)) return false;
  try {
    render(testCase, { isolatePartials: true });
    return true;
  } catch {
    return false;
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

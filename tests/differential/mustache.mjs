// Answers the cases of harness.rs with mustache.js.

import { readFileSync } from "node:fs";
import Mustache from "mustache";

function answer({ options, template, partials, data }) {
  try {
    Mustache.parse(template);
  } catch ({ message }) {
    return ["refused", message];
  }
  try {
    return ["printed", Mustache.render(template, data, partials, options.escape ? {} : { escape: String })];
  } catch ({ message }) {
    return ["failed", message];
  }
}

for (const line of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const [verdict, text] = answer(JSON.parse(line));
  console.log(JSON.stringify({ verdict, text: text.toWellFormed() }));
}

// Answers the cases of harness.rs with Nunjucks.

import { readFileSync } from "node:fs";
import nunjucks from "nunjucks";

function environment({ options, partials }) {
  const getSource = (path) => {
    const src = partials[path.replace(/\.txt$/, "")];
    return src === undefined ? null : { src, path };
  };
  return new nunjucks.Environment(
    { getSource },
    {
      autoescape: options.escape,
      throwOnUndefined: options.strict,
      trimBlocks: options["trim-blocks"],
      lstripBlocks: options["lstrip-blocks"],
    },
  );
}

// Without a callback, an error in an included file would be thrown later, and outside the call.
async function answer(testCase) {
  let template;
  try {
    template = new nunjucks.Template(testCase.template, environment(testCase), "main.txt", true);
  } catch ({ message }) {
    return ["refused", message];
  }
  return new Promise((resolve) =>
    template.render(testCase.data, (error, text) => resolve(error ? ["failed", error.message] : ["printed", text])),
  );
}

for (const line of readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const [verdict, text] = await answer(JSON.parse(line));
  console.log(JSON.stringify({ verdict, text: text.toWellFormed() }));
}

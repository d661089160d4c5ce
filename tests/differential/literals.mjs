// Reads one file a line, in the language of the named file, and writes the text of its string `K`.

import { readFileSync } from "node:fs";
import { parse } from "yaml";

const readers = {
  "a.js": (file) => new Function(`${file}return K`)(),
  "a.yaml": (file) => parse(file).K,
};

function textOf(file) {
  try {
    const value = readers[process.argv[2]](file);
    return typeof value === "string" ? value.toWellFormed() : null;
  } catch {
    return null;
  }
}

const lines = readFileSync(0, "utf8").split("\n").slice(0, -1);
console.log(lines.map((line) => JSON.stringify(textOf(JSON.parse(line)))).join("\n"));

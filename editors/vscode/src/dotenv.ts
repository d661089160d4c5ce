import * as path from "node:path";

import type * as vscode from "vscode";

const STAGE = `(?:${[
  "local|dev|development|test|testing|ci|qa|uat|stage|staging|preview|prod|production|live",
  "docker|secrets?|private|defaults?|example|sample|dist|bak|backup",
].join("|")})`;

/** The names that `base::paths::is_dotenv` knows. `env.j2` is a template, and `env.local` is not. */
const NAMES = [
  /\.env$|^\.env[-._~]/,
  new RegExp(`(?:^env[-._]|\\.env\\.)${STAGE}(?:[-._]${STAGE})*$`),
  /^(?:\.envrc|\.flaskenv|\.dev\.vars|dotenv)$/,
];

/** Whether the document may hold secrets, and so must stay in the editor. */
export function isDotenv({ uri }: vscode.TextDocument): boolean {
  const name = path.basename(uri.fsPath).toLowerCase();
  return NAMES.some((it) => it.test(name));
}

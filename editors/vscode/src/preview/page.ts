import { randomUUID } from "node:crypto";

import * as vscode from "vscode";

/** The page's fixed frame. Nothing from a template is ever part of this HTML. */
export function pageHtml(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <title>Prompt preview</title>
    <link rel="stylesheet" href="${asset("preview.css")}">
  </head>
  <body>
    <header>
      <span id="engine"></span>
      <label id="picker" hidden>Sample <select id="sample"></select></label>
      <span id="tokens"></span>
      <button id="copy" disabled>Copy</button>
    </header>
    <main><pre id="output"></pre></main>
    <div id="error" role="alert" tabindex="0" hidden></div>
    <script nonce="${nonce}" src="${asset("preview.js")}"></script>
  </body>
</html>`;
}

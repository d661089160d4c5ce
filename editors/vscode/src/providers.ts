import type * as vscode from "vscode";
import {
  type DynamicFeature,
  type FeatureState,
  type LanguageClient,
  type ServerCapabilities,
  type StaticFeature,
  TextDocumentSyncKind,
} from "vscode-languageclient/node";

import type { Template, Templates } from "./templates";

/** Each method under `textDocument/`, and the capability with which a server offers it. */
const CAPABILITIES = {
  codeAction: "codeActionProvider",
  codeLens: "codeLensProvider",
  completion: "completionProvider",
  definition: "definitionProvider",
  documentHighlight: "documentHighlightProvider",
  documentLink: "documentLinkProvider",
  documentSymbol: "documentSymbolProvider",
  foldingRange: "foldingRangeProvider",
  formatting: "documentFormattingProvider",
  hover: "hoverProvider",
  inlayHint: "inlayHintProvider",
  linkedEditingRange: "linkedEditingRangeProvider",
  references: "referencesProvider",
  rename: "renameProvider",
  selectionRange: "selectionRangeProvider",
  semanticTokens: "semanticTokensProvider",
  signatureHelp: "signatureHelpProvider",
  typeDefinition: "typeDefinitionProvider",
} satisfies Record<string, keyof ServerCapabilities>;

/**
 * Syncs every file, but registers language features for each claimed file alone. A provider for
 * all files would displace other extensions' tokens and folding even if it answered nothing.
 */
export class Providers implements StaticFeature {
  private offered: { method: string; options: object }[] = [];
  private registered = new Set<string>();
  private subscription: vscode.Disposable | undefined;

  constructor(
    private readonly client: LanguageClient,
    private readonly templates: Templates,
  ) {}

  /** The client calls this at each start, also after a crash. */
  initialize(capabilities: ServerCapabilities): void {
    const registerOptions = {
      documentSelector: [{ scheme: "file" }],
      syncKind: TextDocumentSyncKind.Incremental,
    };
    for (const method of ["didOpen", "didChange", "didSave", "didClose"]) {
      this.feature(method).register({ id: "files", registerOptions });
    }
    this.offered = Object.entries(CAPABILITIES).flatMap(([method, name]) => {
      const capability = capabilities[name];
      return capability ? [{ method, options: capability === true ? {} : capability }] : [];
    });
    this.subscription = this.templates.onDidChange(() => {
      this.update();
    });
  }

  /** The client drops the registrations by itself. */
  clear(): void {
    this.subscription?.dispose();
    this.registered.clear();
  }

  fillClientCapabilities(): void {
    // The features that do the work have announced themselves.
  }

  getState(): FeatureState {
    return { kind: "static" };
  }

  private update(): void {
    const wanted = new Map(this.templates.all().map((template) => [idOf(template), template.uri]));
    for (const id of this.registered) {
      if (wanted.has(id)) continue;
      for (const { method } of this.offered) this.feature(method).unregister(id);
    }
    for (const [id, uri] of wanted) {
      if (this.registered.has(id)) continue;
      // VS Code tries a pattern as an exact path first, so brackets in a name need no escape.
      const documentSelector = [{ scheme: "file", pattern: uri.fsPath }];
      for (const { method, options } of this.offered) {
        this.feature(method).register({ id, registerOptions: { ...options, documentSelector } });
      }
    }
    this.registered = new Set(wanted.keys());
  }

  private feature(method: string): DynamicFeature<object> {
    // `getFeature` has one overload for each method, and none for a method in a variable.
    const client = this.client as unknown as { getFeature(method: string): DynamicFeature<object> };
    return client.getFeature(`textDocument/${method}`);
  }
}

/** A change of engine registers the file anew, which makes VS Code ask for its tokens again. */
function idOf({ engine, uri }: Template): string {
  return `${engine} ${uri.toString()}`;
}

import type * as vscode from "vscode";
import {
  type DynamicFeature,
  type FeatureState,
  type LanguageClient,
  type ServerCapabilities,
  type StaticFeature,
  TextDocumentSyncKind,
} from "vscode-languageclient/node";

import type { Files, OpenFile } from "./files";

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

/** VS Code adds up the answers to these, or asks the next provider if one has no answer. */
const SHARED_METHODS = new Set<string>([
  "codeAction",
  "codeLens",
  "completion",
  "definition",
  "hover",
  "inlayHint",
  "references",
  "signatureHelp",
] satisfies (keyof typeof CAPABILITIES)[]);

interface Offer {
  method: string;
  options: object;
}

/**
 * Syncs every file, but registers language features for each of our files alone. A provider for
 * all files would displace other extensions' tokens and folding even if it answered nothing.
 */
export class Providers implements StaticFeature {
  private offered: Offer[] = [];
  private registered = new Map<string, OpenFile>();
  private subscription: vscode.Disposable | undefined;

  constructor(
    private readonly client: LanguageClient,
    private readonly files: Files,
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
    this.subscription = this.files.onDidChange(() => {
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
    const wanted = new Map(this.files.all().map((file) => [idOf(file), file]));
    for (const [id, file] of this.registered) {
      if (wanted.has(id)) continue;
      for (const { method } of this.offersFor(file)) this.feature(method).unregister(id);
    }
    for (const [id, file] of wanted) {
      if (this.registered.has(id)) continue;
      // VS Code tries a pattern as an exact path first, so brackets in a name need no escape.
      const documentSelector = [{ scheme: "file", pattern: file.uri.fsPath }];
      for (const { method, options } of this.offersFor(file)) {
        this.feature(method).register({ id, registerOptions: { ...options, documentSelector } });
      }
    }
    this.registered = wanted;
  }

  private offersFor({ role }: OpenFile): Offer[] {
    return this.offered.filter(
      ({ method }) => role === "template" || (role === "shared" && SHARED_METHODS.has(method)),
    );
  }

  private feature(method: string): DynamicFeature<object> {
    // `getFeature` has one overload for each method, and none for a method in a variable.
    const client = this.client as unknown as { getFeature(method: string): DynamicFeature<object> };
    return client.getFeature(`textDocument/${method}`);
  }
}

/** A change of engine registers the file anew, which makes VS Code ask for its tokens again. */
function idOf(file: OpenFile): string {
  return `${file.role === "template" ? file.engine : file.role} ${file.uri.toString()}`;
}

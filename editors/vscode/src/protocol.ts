// The server's commands. See docs/editors/protocol.md.

import type { Location, Position, Range, WorkspaceEdit } from "vscode-languageclient";

export interface Commands {
  "prompt-lsp.fileRole": { argument: { uri: string }; answer: FileRole };
  "prompt-lsp.status": { argument: Place & { allSamples?: boolean }; answer: Status };
  "prompt-lsp.preview": { argument: Place; answer: Rendering };
  "prompt-lsp.diff": { argument: Place; answer: Change };
  "prompt-lsp.chooseSample": { argument: { sample: string }; answer: null };
  "prompt-lsp.nextStep": { argument: Place; answer: WorkspaceEdit };
  "prompt-lsp.placeholders": { argument: { uri: string }; answer: Placeholder[] };
  "prompt-lsp.renameValue": {
    argument: { uri: string; position: Position; newName: string };
    answer: WorkspaceEdit;
  };
}

/** A file, or the prompt inside it that has this key or is nearest to this position. */
export interface Place {
  uri: string;
  key?: string | null;
  position?: Position;
}

export type FileRole =
  { role: "template"; engine: string } | { role: "shared" } | { role: "unclaimed"; gap: Gap };

/** Why a prompt or its names are not checked, and the title of the step that changes that. */
export interface Gap {
  reason: string;
  step: string | null;
}

export interface Status {
  engine: string;
  key: string | null;
  samples: string[];
  /** A host's file that holds no template has none. */
  sample: string | null;
  gap: Gap | null;
}

export interface Placeholder {
  kind: "tag" | "name";
  range: Range;
}

export interface Rendering extends Status {
  text: string | null;
  regions?: Region[];
  messages?: Message[];
  tokens?: number | null;
  error?: Failure | null;
}

export interface Change {
  key: string | null;
  sample: string;
  /** A new prompt has none. */
  before: Side | null;
  after: Side;
}

export type Side = { text: string } | { error: string };

export interface Region {
  kind: "value" | "block" | "partial" | "stand-in";
  range: Range;
  origin: Location | null;
}

export interface Message {
  role: string;
  range: Range;
  tokens: number;
}

export interface Failure {
  message: string;
  location: Location | null;
}

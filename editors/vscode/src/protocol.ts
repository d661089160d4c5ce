// The answers to the server's commands. See docs/protocol.md.

import type { Location, Range } from "vscode-languageclient";

export interface Commands {
  "prompt-lsp.status": { argument: { uri: string }; answer: Status };
  "prompt-lsp.preview": { argument: { uri: string; sample?: string }; answer: Rendering };
}

export interface Status {
  engine: string;
  samples: string[];
}

export interface Rendering extends Status {
  key?: string | null;
  text: string | null;
  regions?: Region[];
  messages?: Message[];
  tokens?: number | null;
  error?: Failure | null;
}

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

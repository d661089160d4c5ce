// What the preview's panel and its page say to each other.

import type { Location } from "vscode-languageclient";

import type { Failure, Message, Region, Status } from "../protocol";

/** The prompt that is shown. The page stores it, and VS Code hands it back after a reload. */
export interface Target {
  uri: string;
  /** Names a prompt that is only a part of the file. */
  key: string | null;
}

/** All that the page shows. */
export interface PageState {
  target: Target;
  status?: Status;
  /** The last good output of this prompt with this sample, if there ever was one. */
  output?: Output;
  error?: Failure;
}

export interface Output {
  text: string;
  regions: Region[];
  /** Empty if the host sends one text. */
  messages: Message[];
  tokens?: number;
}

export type PageEvent =
  | { type: "ready" }
  | { type: "copy" }
  | { type: "pick"; sample: string }
  | { type: "reveal"; location: Location };

// What the preview's panel and its page say to each other.

import type { Location } from "vscode-languageclient";

import type { Failure, Message, Region } from "../protocol";

/** All that the page shows. */
export interface PageState {
  uri: string;
  engine: string;
  /** Names the template that is shown, if it is only a part of the file. */
  key?: string;
  samples: string[];
  sample?: string;
  /** The last good output, if there ever was one. */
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

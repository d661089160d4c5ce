import type { Location, Position } from "vscode-languageclient";

import type { Output } from "../src/preview/messages";
import type { Message } from "../src/protocol";

const origins = new WeakMap<Element, Location>();

/** Wraps each region in a span of its kind. The prompt itself goes only into text nodes. */
export function markUp({ text, regions, messages }: Output): DocumentFragment {
  const offsetOf = offsets(text);
  const root = document.createDocumentFragment();
  const outer: { node: ParentNode; end: number }[] = [];
  let inner: (typeof outer)[number] = { node: root, end: Infinity };
  let written = 0;

  // The markers between messages are not sent, so a heading takes their place.
  const turns = messages.flatMap((message) => [
    { offset: offsetOf(message.range.start), message },
    { offset: offsetOf(message.range.end), message: undefined },
  ]);
  let isSent = messages.length === 0;

  function writeUpTo(offset: number): void {
    for (let turn = turns[0]; turn && turn.offset < offset; turn = turns[0]) {
      writeText(turn.offset);
      if (turn.message) inner.node.append(heading(turn.message));
      isSent = turn.message !== undefined;
      turns.shift();
    }
    writeText(offset);
  }

  function writeText(offset: number): void {
    if (offset <= written) return;
    if (isSent) inner.node.append(text.slice(written, offset));
    written = offset;
  }

  function advanceTo(offset: number): void {
    while (inner.end <= offset) {
      writeUpTo(inner.end);
      inner = outer.pop() ?? { node: root, end: Infinity };
    }
    writeUpTo(offset);
  }

  for (const { kind, range, origin } of regions) {
    advanceTo(offsetOf(range.start));
    const span = document.createElement("span");
    span.className = kind;
    if (kind === "stand-in") span.title = "A stand-in for text that is known only at run time";
    if (origin) origins.set(span, origin);
    if (origin && (kind === "value" || kind === "stand-in")) {
      span.tabIndex = 0;
      span.role = "link";
    }
    inner.node.append(span);
    outer.push(inner);
    inner = { node: span, end: Math.min(offsetOf(range.end), inner.end) };
  }
  advanceTo(text.length);
  return root;
}

export function showTokens(tokens: number): string {
  return `≈ ${tokens.toLocaleString("en")} ${tokens === 1 ? "token" : "tokens"}`;
}

function heading({ role, tokens }: Message): HTMLElement {
  const element = document.createElement("div");
  element.className = "role";
  element.textContent = `${role} · ${showTokens(tokens)}`;
  return element;
}

/** The innermost tag that made this part of the output and is in a file. */
export function originOf(element: Element | null): Location | undefined {
  return element ? (origins.get(element) ?? originOf(element.parentElement)) : undefined;
}

function offsets(text: string): (position: Position) => number {
  const ends = Array.from(text.matchAll(/\r\n|\r|\n/g), (end) => end.index + end[0].length);
  const starts = [0, ...ends];
  return ({ line, character }) => Math.min((starts[line] ?? Infinity) + character, text.length);
}

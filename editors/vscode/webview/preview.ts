// The script of the preview's page. It draws the state that the panel sends.

import type { PageEvent, PageState, Target } from "../src/preview/messages";
import { markUp, originOf, showTokens } from "./output";

const COPIED_NOTICE_MS = 1200;

const host = acquireVsCodeApi<Target>();
const scroller = element("main", HTMLElement);
const output = element("#output", HTMLElement);
const error = element("#error", HTMLElement);
const sample = element("#sample", HTMLSelectElement);
const copy = element("#copy", HTMLButtonElement);
const scrollTops = new Map<string, number>();
let shown: PageState | undefined;

window.addEventListener("message", ({ data }: MessageEvent<PageState>) => {
  drawHeader(data);
  drawOutput(data);
  drawError(data);
  shown = data;
  host.setState(data.target);
});

sample.addEventListener("change", () => {
  send({ type: "pick", sample: sample.value });
});

copy.addEventListener("click", () => {
  send({ type: "copy" });
  copy.textContent = "Copied";
  setTimeout(() => (copy.textContent = "Copy"), COPIED_NOTICE_MS);
});

output.addEventListener("click", ({ target }) => {
  // The end of a drag is a click too.
  if (getSelection()?.isCollapsed === false) return;
  const location = target instanceof Element ? originOf(target) : undefined;
  if (location) send({ type: "reveal", location });
});

error.addEventListener("click", () => {
  const location = shown?.error?.location;
  if (location) send({ type: "reveal", location });
});

window.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target instanceof HTMLElement && target.matches("[tabindex]")) {
    target.click();
  }
});

send({ type: "ready" });

function drawHeader({ target, status, output: rendered }: PageState): void {
  const tokens = rendered?.tokens;
  const samples = status?.samples ?? [];
  const names = [status?.engine, target.key].filter(Boolean);
  element("#engine", HTMLElement).textContent = names.join(" · ");
  element("#tokens", HTMLElement).textContent = tokens === undefined ? "" : showTokens(tokens);
  element("#picker", HTMLElement).hidden = samples.length === 0;
  // New options would close the list while someone picks from it.
  if (JSON.stringify(samples) !== JSON.stringify(shown?.status?.samples)) {
    sample.replaceChildren(...samples.map((name) => new Option(name, name)));
  }
  sample.value = status?.sample ?? "";
  copy.disabled = !rendered;
}

function drawOutput(state: PageState): void {
  if (shown) scrollTops.set(JSON.stringify(shown.target), scroller.scrollTop);
  output.replaceChildren(state.output ? markUp(state.output) : "");
  output.classList.toggle("stale", state.error !== undefined);
  scroller.scrollTop = scrollTops.get(JSON.stringify(state.target)) ?? 0;
}

function drawError({ error: failure, output: lastGood }: PageState): void {
  error.hidden = !failure;
  error.textContent = failure?.message ?? "";
  error.classList.toggle("linked", Boolean(failure?.location));
  error.classList.toggle("over-stale", lastGood !== undefined);
}

function send(event: PageEvent): void {
  host.postMessage(event);
}

function element<T extends Element>(selector: string, type: new () => T): T {
  const found = document.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page has no ${selector}.`);
  return found;
}

// What the page says of itself, apart from any result.

import { byId } from "./dom.ts";

/** In milliseconds. */
const NOTICE_TIME = 6000;

let timer = 0;

/** For a moment. */
export function notify(message: string): void {
  byId("notice").textContent = message;
  clearTimeout(timer);
  timer = window.setTimeout(() => byId("notice").replaceChildren(), NOTICE_TIME);
}

/** Until it is dismissed, or replaced by an empty one. */
export function warn(message: string): void {
  byId("warning").textContent = message;
}

byId("dismiss").addEventListener("click", () => warn(""));

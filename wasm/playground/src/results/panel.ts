// The result panel and the editors' underlines. It shows any `View`, and knows nothing of modes.

import { byId, el } from "../dom.ts";
import type { Editor, Underline } from "../editor.ts";
import { EDITORS, type EditorName } from "../state.ts";
import type { Headline, Reveal, View } from "./parts.ts";

/** In milliseconds: how long a result that is out of date may stand, so that typing does not flicker. */
const GRACE = 200;

const MOST_UNDERLINED = 500;

export class Panel {
  readonly #editors: Record<EditorName, Editor>;
  #activity = "Loading the engine…";
  #grace: number | undefined;
  /** Whether the result has been taken away. */
  #isWithdrawn = true;
  /** The titles of the folds that were left open, which outlast a result that lacks them. */
  readonly #opened = new Set<string | undefined>();

  readonly reveal: Reveal = (span) => this.#editors[span.source].reveal(span);

  constructor(editors: Record<EditorName, Editor>) {
    this.#editors = editors;
    byId("jump").addEventListener("click", () => byId("result").scrollIntoView());
    new IntersectionObserver(
      (seen) => {
        byId("jump").hidden = (seen.at(-1)?.intersectionRatio ?? 0) >= 0.9;
      },
      { threshold: 0.9 },
    ).observe(byId("headline"));
  }

  /** The input has changed. Unless a result comes soon, the activity is shown in place of this one. */
  expire(): void {
    byId("result").ariaBusy = "true";
    this.#grace ??= window.setTimeout(() => this.withdraw(), GRACE);
  }

  withdraw(): void {
    this.#isWithdrawn = true;
    this.#showHeadline({ tone: "busy", title: this.#activity });
    byId("details").style.visibility = "hidden";
    for (const name of EDITORS) this.#editors[name].underline([]);
  }

  setActivity(activity: string): void {
    this.#activity = activity;
    if (this.#isWithdrawn) this.withdraw();
  }

  /** A result to which more will be added. */
  show({ headline, sections, diagnostics }: View): void {
    clearTimeout(this.#grace);
    [this.#grace, this.#isWithdrawn] = [undefined, false];
    this.#showHeadline(headline);

    const details = byId("details");
    for (const { open, dataset } of details.querySelectorAll("details")) {
      this.#opened[open ? "add" : "delete"](dataset.title);
    }
    details.replaceChildren(...el("div", ...sections).childNodes);
    details.style.visibility = "";
    for (const fold of details.querySelectorAll("details")) {
      fold.open = this.#opened.has(fold.dataset.title);
      // Its own event comes after a frame in which it would be empty.
      fold.dispatchEvent(new Event("toggle"));
    }

    const underlines = diagnostics
      .flatMap((diagnostic) => diagnostic.spans.map((span): Underline => [span, diagnostic]))
      .slice(0, MOST_UNDERLINED);
    for (const name of EDITORS) {
      this.#editors[name].underline(underlines.filter(([span]) => span.source === name));
    }
  }

  conclude(view: View): void {
    this.show(view);
    byId("result").ariaBusy = "false";
  }

  #showHeadline({ tone, title, detail }: Headline): void {
    const line = (tag: string) =>
      el(`${tag}.headline.${tone}`, el("strong", title), " ", detail && el("span", detail));
    // A screen reader speaks each change of this region.
    if (byId("headline").firstChild?.isEqualNode(line("p"))) return;
    byId("headline").replaceChildren(line("p"));
    byId("jump").replaceChildren(line("span"));
    byId("stop").hidden = tone !== "busy";
  }
}

// Runs the state as it changes, and shows what comes of it.

import type { Span } from "kcel";
import type { Client } from "./client.ts";
import { byId, el } from "./dom.ts";
import type { Editor, Underline } from "./editor.ts";
import { expressionView } from "./results/expression.ts";
import type { View } from "./results/parts.ts";
import { validationView } from "./results/validation.ts";
import { EDITORS, type EditorName, type State } from "./state.ts";

/** In milliseconds: how long a run whose input is out of date may keep the worker. */
const PATIENCE = 2000;

const MOST_UNDERLINED = 500;

export class Runner {
  readonly #client: Client;
  readonly #editors: Record<EditorName, Editor>;
  #latest: State | undefined;
  #isRunning = false;
  /** The modes that have had a result, so that a slow run is not waiting for the network. */
  readonly #warm = new Set<State["mode"]>();

  constructor(client: Client, editors: Record<EditorName, Editor>) {
    this.#client = client;
    this.#editors = editors;
  }

  /** One run at a time. Of the states that come meanwhile, only the last is run. */
  async run(state: State): Promise<void> {
    this.#latest = state;
    byId("result").ariaBusy = "true";
    if (this.#isRunning) return;
    this.#isRunning = true;
    for (let shown: State | undefined; shown !== this.#latest; ) {
      shown = this.#latest;
      const view = await this.#view(shown);
      if (shown === this.#latest) this.#show(view);
    }
    this.#isRunning = false;
    byId("result").ariaBusy = "false";
  }

  async #view(state: State): Promise<View> {
    const reveal = (span: Span) => this.#editors[span.source].reveal(span);
    const watch = setInterval(() => {
      if (state === this.#latest || !this.#warm.has(state.mode)) return;
      this.#warm.clear();
      this.#client.stop("it took too long");
    }, PATIENCE);
    try {
      const outcome = await this.#client.call("run", state);
      this.#warm.add(state.mode);
      return outcome.kind === "expression"
        ? expressionView(outcome, state.expression, reveal)
        : validationView(outcome, state.release, reveal);
    } catch (cause) {
      const headline = { tone: "bad", title: "The engine is not running" } as const;
      return { headline, sections: [el("p", `${cause}. Any edit tries again.`)], diagnostics: [] };
    } finally {
      clearInterval(watch);
    }
  }

  #show({ headline: { tone, title, detail }, sections, diagnostics }: View): void {
    const line = el(`p.headline.${tone}`, el("strong", title), " ", detail && el("span", detail));
    // A screen reader speaks each change of this region.
    if (!byId("headline").firstChild?.isEqualNode(line)) byId("headline").replaceChildren(line);
    byId("jump").replaceChildren(
      el(`span.headline.${tone}`, el("strong", title), el("span", detail)),
    );

    const details = byId("details");
    const folds = () => [...details.querySelectorAll("details")];
    const titleOf = (fold: Element) => fold.firstChild?.textContent;
    const opened = new Set(folds().flatMap((fold) => (fold.open ? [titleOf(fold)] : [])));
    details.replaceChildren(...el("div", ...sections).childNodes);
    for (const fold of folds()) fold.open = opened.has(titleOf(fold));

    const underlines = diagnostics
      .flatMap((diagnostic) => diagnostic.spans.map((span): Underline => [span, diagnostic]))
      .slice(0, MOST_UNDERLINED);
    for (const name of EDITORS) {
      this.#editors[name].underline(underlines.filter(([span]) => span.source === name));
    }
  }
}

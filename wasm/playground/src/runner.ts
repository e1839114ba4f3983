// Runs the state as it changes, and stops a run that takes too long.

import type { Client } from "./client.ts";
import { button, el } from "./dom.ts";
import type { Panel } from "./results/panel.ts";
import type { View } from "./results/parts.ts";
import type { State } from "./state.ts";
import { steps } from "./steps.ts";

/** In milliseconds: how long a step may keep the worker once its input is out of date. */
const PATIENCE = 1000;
/** How long it may keep the worker at all. */
const TIME_LIMIT = 10_000;
/** The wait after an incomplete result. The next key then finds the worker free. */
const PAUSE = 300;

class Stopped extends Error {}

function delay(time: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, time));
}

export class Runner {
  readonly #client: Client;
  readonly #panel: Panel;
  #latest = new AbortController();
  #queue = Promise.resolve();

  constructor(client: Client, panel: Panel) {
    this.#client = client;
    this.#panel = panel;
  }

  /** One run at a time. Of the states that come meanwhile, only the last is run. */
  run(state: State, hasTimeLimit = true): void {
    this.#latest.abort();
    this.#latest = new AbortController();
    const { signal } = this.#latest;
    this.#panel.expire();
    this.#queue = this.#queue.then(async () => {
      if (signal.aborted) return;
      const view = await this.#answer(state, signal, hasTimeLimit).catch((cause: Error) =>
        cause instanceof Stopped ? this.#stopped(state, cause) : this.#failed(state, cause),
      );
      if (view && !signal.aborted) this.#panel.conclude(view);
    });
  }

  /** Ends the run, at whichever step it is. */
  stop(state: State): void {
    const cause = new Stopped("at your request");
    this.#latest.abort();
    this.#client.stop(cause);
    this.#panel.conclude(this.#stopped(state, cause));
  }

  async #answer(state: State, signal: AbortSignal, hasTimeLimit: boolean) {
    const outdated = new Promise((resolve) => signal.addEventListener("abort", resolve));
    this.#panel.setActivity("Loading the engine…");
    const module = state.mode === "expression" ? "expressions" : "rules";
    await Promise.race([this.#client.load(module), outdated]);
    this.#panel.setActivity("Running…");
    const views = steps(this.#client, state, this.#panel.reveal);
    while (!signal.aborted) {
      const { done, value } = await this.#watch(views.next(), outdated, hasTimeLimit);
      if (done || signal.aborted) return value;
      this.#panel.show(value);
      await Promise.race([delay(PAUSE), outdated]);
    }
    return undefined;
  }

  async #watch<T>(step: Promise<T>, outdated: Promise<unknown>, hasTimeLimit: boolean) {
    const ends = [
      Promise.all([outdated, delay(PATIENCE)]).then(() => new Stopped("by an edit")),
      ...(hasTimeLimit
        ? [delay(TIME_LIMIT).then(() => new Stopped(`after ${TIME_LIMIT / 1000} seconds`))]
        : []),
    ];
    const first = await Promise.race([step, ...ends]);
    if (first instanceof Stopped) this.#client.stop(first);
    return step;
  }

  #stopped(state: State, { message }: Stopped): View {
    const sections = [
      el("p", "There is no result. This says nothing of what a server would answer."),
      el(
        "p",
        button("Run with no time limit", () => this.run(state, false)),
      ),
    ];
    return {
      headline: { tone: "unsure", title: "Stopped", detail: message },
      sections,
      diagnostics: [],
    };
  }

  #failed(state: State, { message }: Error): View {
    const sections = [
      el("p", message),
      el(
        "p",
        button("Try again", () => this.run(state)),
      ),
    ];
    return {
      headline: { tone: "unsure", title: "The engine is not running" },
      sections,
      diagnostics: [],
    };
  }
}

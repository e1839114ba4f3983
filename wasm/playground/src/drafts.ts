// What each mode holds, and what it held before an example or a link replaced that.

import type { EditorState } from "@codemirror/state";
import { type EditorName, type Mode, type State, toState } from "./state.ts";
import { withStorage } from "./storage.ts";

const KEY = "kcel-drafts";

export interface Draft {
  state: State;
  /** With their cursors and their own undo histories, once it has been shown. */
  editors?: Record<EditorName, EditorState>;
}

/** Where the page was when its drafts were saved. */
export interface Visit {
  fragment: string;
  mode: Mode;
}

export class Drafts {
  readonly #histories = new Map<Mode, { drafts: Draft[]; current: number }>();

  /** `step` is -1 for the one before it, and 1 for the one that was undone. */
  get(mode: Mode, step = 0): Draft | undefined {
    const history = this.#histories.get(mode);
    return history?.drafts[history.current + step];
  }

  /** In place of its mode's current one. */
  set(draft: Draft): void {
    const history = this.#history(draft.state.mode);
    history.current = Math.max(0, history.current);
    history.drafts[history.current] = draft;
  }

  /** After its mode's current one. */
  add(draft: Draft): void {
    const history = this.#history(draft.state.mode);
    history.drafts.splice(++history.current, Infinity, draft);
  }

  move(mode: Mode, step: number): void {
    if (this.get(mode, step)) this.#history(mode).current += step;
  }

  /** For a reload of this tab. */
  save(visit: Visit): void {
    const states = [...this.#histories.keys()].map((mode) => this.get(mode)?.state);
    withStorage("sessionStorage", (storage) => {
      // If they no longer fit, an earlier copy must not come back in their place.
      storage.removeItem(KEY);
      storage.setItem(KEY, JSON.stringify({ ...visit, states }));
    });
  }

  restore(): Visit | undefined {
    return withStorage("sessionStorage", (storage) => {
      const { fragment, mode, states } = JSON.parse(storage.getItem(KEY) ?? "");
      for (const state of states) this.set({ state: toState(state) });
      return this.get(mode) && { fragment, mode };
    });
  }

  #history(mode: Mode) {
    const history = this.#histories.get(mode) ?? { drafts: [], current: -1 };
    this.#histories.set(mode, history);
    return history;
  }
}

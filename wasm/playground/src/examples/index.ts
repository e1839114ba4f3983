import { EDITORS, type Mode, type State } from "../state.ts";
import { expressions } from "./expressions.ts";
import { policies } from "./policies.ts";
import { schemas } from "./schemas.ts";

export interface Example {
  title: string;
  /** One sentence: what to look at, or to try. */
  about: string;
  needsAdditions?: true;
  state: Partial<State>;
}

/** A mode opens with its first. */
export type Examples = [Example, ...Example[]];

export const EXAMPLES: Record<Mode, Examples> = {
  expression: expressions,
  schema: schemas,
  policy: policies,
};

/** The example whose texts the editors hold. */
export function exampleOf(state: State): Example | undefined {
  return EXAMPLES[state.mode].find((example) =>
    EDITORS.every((name) => (example.state[name] ?? "") === state[name]),
  );
}

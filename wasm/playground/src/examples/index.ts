import type { Mode, State } from "../state.ts";
import { expressions } from "./expressions.ts";
import { policies } from "./policies.ts";
import { schemas } from "./schemas.ts";

export interface Example {
  title: string;
  /** One sentence: what to look at, or to try. */
  about: string;
  state: Partial<State>;
}

/** A mode opens with its first. */
export type Examples = [Example, ...Example[]];

export const EXAMPLES: Record<Mode, Examples> = {
  expression: expressions,
  schema: schemas,
  policy: policies,
};

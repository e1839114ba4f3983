// The calls that it takes to answer a state.

import type { Client } from "./client.ts";
import { expressionView } from "./results/expression.ts";
import type { Reveal, View } from "./results/parts.ts";
import { type Findings, validationView } from "./results/validation.ts";
import { haveSameRules, type State } from "./state.ts";

/** In characters. With longer rules, each step shows what it has found. */
const LARGE = 100_000;

/** What lint has said of the last rules, so that a key typed in the object costs no more lint. */
let known: ({ state: State } & Partial<Pick<Findings, "lints" | "stock">>) | undefined;

/** Yields results that are incomplete, the most urgent part first, and returns the whole. */
export async function* steps(
  client: Client,
  state: State,
  reveal: Reveal,
): AsyncGenerator<View, View> {
  if (state.mode === "expression") {
    return expressionView(await client.call("evaluate", state), state.expression, reveal);
  }
  const { rules, release, extensions } = state;
  const isLarge = rules.length > LARGE;
  if (!known || !haveSameRules(known.state, state)) known = { state };
  const kept = known;
  if (!kept.lints) {
    kept.lints = await client.call("lint", rules, { release, extensions, quick: true });
    if (isLarge) yield validationView({ lints: kept.lints }, state, reveal);
  }
  const findings = { lints: kept.lints, validated: await client.call("validate", state) };
  if (!kept.stock) {
    if (isLarge) yield validationView(findings, state, reveal);
    kept.stock = await client.call("lint", rules, { release, extensions: false });
  }
  return validationView({ ...findings, stock: kept.stock }, state, reveal);
}

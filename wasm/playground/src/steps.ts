// The calls that it takes to answer a state.

import type { Client } from "./client.ts";
import type { StockForm } from "./engine.ts";
import { expressionView } from "./results/expression.ts";
import type { Reveal, View } from "./results/parts.ts";
import { stockFold } from "./results/stock.ts";
import { type Findings, validationView } from "./results/validation.ts";
import { haveSameRules, type State } from "./state.ts";

/** In characters. With longer rules, each step shows what it has found. */
const LARGE = 100_000;

interface Known extends Partial<Pick<Findings, "lints" | "stock">> {
  state: State;
  stockForm?: StockForm;
}

/** What is known of the last rules, so that a key typed in the object costs only its validation. */
let known: Known | undefined;

/** Yields results that are incomplete, the most urgent part first, and returns the whole. */
export async function* steps(
  client: Client,
  state: State,
  reveal: Reveal,
): AsyncGenerator<View, View> {
  if (state.mode === "expression") {
    const fold = stockFold(() => client.call("stockForm", state), state.mode, reveal);
    return expressionView(await client.call("evaluate", state), state.expression, reveal, fold);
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
  const find = async () => (kept.stockForm ??= await client.call("stockForm", state));
  const fold = stockFold(find, state.mode, reveal);
  return validationView({ ...findings, stock: kept.stock }, state, reveal, fold);
}

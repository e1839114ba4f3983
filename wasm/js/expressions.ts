import * as glue from "../generated/expressions.js";
import { type Engine, loader } from "./engine.js";
import type { Evaluation, ExpressionOptions, Expressions, Program, Result } from "./types.js";
import { declare, fromTagged, type Tagged, toText } from "./values.js";

/** Loads the module for expressions, once. Rejects only if it cannot be fetched. */
export const loadExpressions = loader(
  glue,
  () => new URL("../generated/expressions_bg.wasm", import.meta.url),
  (engine): Expressions => ({
    releases: engine.releases(),
    compile: (expression, options) => compile(engine, expression, options),
    infer: (values) => engine.call("infer", () => ({ values: toText(values) })),
    complete: (text, offset, options) =>
      engine.find("complete", () => ({ text, offset, options: declare(options) })),
    hover: (text, offset, options) =>
      engine.find("hover", () => ({ text, offset, options: declare(options) })),
  }),
);

function compile(
  engine: Engine,
  expression: string,
  options?: ExpressionOptions,
): Result<{ program: Program }> {
  const kept = engine.keep<{ type: string; min: string; max: string }>("compile", () => ({
    expression,
    options: declare(options),
  }));
  if (!kept.ok) return kept;
  const type = { object: declare(options).variables };
  const program: Program = {
    type: kept.type,
    estimate: { min: BigInt(kept.min), max: BigInt(kept.max) },
    evaluate(variables = "") {
      type Reply = Omit<Evaluation, "value"> & { value: Tagged };
      const result = kept.use<Reply>("evaluate", () => ({ values: toText(variables, type) }));
      return result.ok ? { ...result, value: fromTagged(result.value) } : result;
    },
    explain: (variables = "") => kept.use("explain", () => ({ values: toText(variables, type) })),
  };
  return { ok: true, program };
}

import * as glue from "../generated/rules.js";
import { type Engine, loader } from "./engine.js";
import type {
  Diagnostic,
  Failure,
  Lint,
  Result,
  RuleEstimate,
  Rules,
  Validator,
  Verdict,
} from "./types.js";
import { toText } from "./values.js";

/** Loads the module for CRDs, rule sets and policies, once. Rejects only if it cannot be fetched. */
export const loadRules = loader(
  glue,
  () => new URL("../generated/rules_bg.wasm", import.meta.url),
  (engine): Rules => ({
    releases: engine.releases(),
    validator: (rules, options = {}) =>
      validator(engine, () => ({ rules: toText(rules), options })),
    lint: (rules, options = {}) =>
      lint(engine, () => {
        const { quick, ...others } = options;
        return { rules: toText(rules), options: others, quick };
      }),
    complete: (text, offset, options = {}) =>
      engine.find("complete", () => ({ text, offset, options })),
    hover: (text, offset, options = {}) => engine.find("hover", () => ({ text, offset, options })),
  }),
);

function validator(engine: Engine, recipe: () => object): Result<{ validator: Validator }> {
  const kept = engine.keep<{ advice: Diagnostic[] }>("validator", recipe);
  if (!kept.ok) return kept;
  const validate: Validator["validate"] = (objects, request = {}) => {
    const result = kept.use<{ verdicts: Verdict[] }>("validate", () => ({
      objects: toText(objects),
      request: { ...request, old: toText(request.old ?? "") },
    }));
    return result.ok ? result.verdicts : [refusal(result.error)];
  };
  return { ok: true, validator: { advice: kept.advice, validate } };
}

function lint(engine: Engine, request: () => object): Lint[] {
  type Estimate = Omit<RuleEstimate, "total" | "limit"> & { total: string; limit: string };
  type Reply = Verdict & { estimates?: Estimate[] };
  const result = engine.call<{ verdicts: Reply[] }>("lint", request);
  const verdicts: Reply[] = result.ok ? result.verdicts : [refusal(result.error)];
  return verdicts.map(({ estimates = [], ...verdict }) => ({
    needs: [],
    ...verdict,
    estimates: estimates.map((one) => ({
      ...one,
      total: BigInt(one.total),
      limit: BigInt(one.limit),
    })),
  }));
}

/** A failure as a verdict, so that no caller can take it for a pass. */
function refusal({ kind, message, diagnostics }: Failure): Verdict {
  const status =
    kind === "internal"
      ? { code: 500, reason: "InternalError" }
      : { code: 400, reason: "BadRequest" };
  return {
    apiVersion: "",
    kind: "",
    name: "",
    allowed: false,
    undecided: kind === "internal" ? kind : "input",
    skipped: false,
    status,
    errors: [{ reason: status.reason, field: "", message }],
    warnings: [],
    furtherDenials: [],
    audited: [],
    auditAnnotations: [],
    mutations: [],
    diagnostics,
  };
}

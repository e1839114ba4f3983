// What the worker does with a state. It uses only the package's public API.

import type {
  Completions,
  Evaluation,
  Explanation,
  Expressions,
  Failure,
  Hover,
  Lint,
  Program,
  Request,
  Rules,
  Validator,
  Verdict,
} from "kcel";
import { loadExpressions, loadRules } from "kcel";
import type { Mode, State } from "./state.ts";

export interface Evaluated {
  kind: "expression";
  /** Absent while there is no expression. */
  result?: { ok: true; evaluation: Omit<Evaluation, "value"> } | { ok: false; error: Failure };
  estimate?: Program["estimate"];
  explanation?: Explanation;
}

export interface Validated {
  kind: "validation";
  lints: Lint[];
  /** Whether a stock cluster would refuse what only the additions let through. */
  needsAdditions: boolean;
  /** Why the rules do not load. */
  failure?: Failure;
  advice: Verdict["diagnostics"];
  verdicts: Verdict[];
  isUpdate: boolean;
}

export type Outcome = Evaluated | Validated;

function options({ release, extensions }: State) {
  return { release, extensions };
}

function isBlank(yaml: string): boolean {
  return yaml.split("\n").every((line) => /^\s*(#|$)/.test(line));
}

function evaluate(kcel: Expressions, state: State): Evaluated {
  const kind = "expression";
  const inferred = kcel.infer(state.variables);
  if (!inferred.ok) return { kind, result: inferred };
  if (state.expression.trim() === "") return { kind };
  // Untyped, as in `kcel eval`. The inferred types only help with typing.
  const variables = Object.keys(inferred.variables);
  const compiled = kcel.compile(state.expression, { ...options(state), variables });
  if (!compiled.ok) return { kind, result: compiled };
  const { program } = compiled;
  const result = program.evaluate(state.variables);
  const explained = program.explain(state.variables);
  // The page shows only the text, and the value may be large to send.
  const evaluation = ({ type, text, json, cost }: Evaluation) => ({ type, text, json, cost });
  return {
    kind,
    result: result.ok ? { ok: true, evaluation: evaluation(result) } : result,
    estimate: program.estimate,
    ...(explained.ok && { explanation: explained.explanation }),
  };
}

function request(state: State): Request {
  const common = { old: state.old, explain: true };
  if (state.mode !== "policy") return common;
  const user = state.user.trim();
  return {
    ...common,
    subresource: state.subresource.trim(),
    groups: state.groups.split(/[\s,]+/).filter(Boolean),
    ...(user && { user }),
    ...(state.operation === "DELETE" && { operation: "DELETE" }),
  };
}

/** A kind with no schema is refused either way, so a policy's denial of it is the more useful answer. */
function verdicts(validator: Validator, state: State): Verdict[] {
  const strict = validator.validate(state.object, request(state));
  if (!strict.some(({ status }) => status?.code === 404)) return strict;
  const lax = validator.validate(state.object, { ...request(state), unknownKinds: "ignore" });
  return strict.map((verdict, index) => (lax[index]?.allowed === false ? lax[index] : verdict));
}

function validate(kcel: Rules, state: State): Validated {
  const lint = (extensions: boolean) =>
    isBlank(state.rules) ? [] : kcel.lint(state.rules, { ...options(state), extensions });
  const areAllowed = (lints: Lint[]) => lints.every(({ allowed }) => allowed);
  const lints = lint(state.extensions);
  const loaded = kcel.validator(state.rules, options(state));
  const canRun = loaded.ok && !isBlank(state.object);
  return {
    kind: "validation",
    lints,
    needsAdditions: state.extensions && areAllowed(lints) && !areAllowed(lint(false)),
    ...(loaded.ok ? { advice: loaded.validator.advice } : { advice: [], failure: loaded.error }),
    verdicts: canRun ? verdicts(loaded.validator, state) : [],
    isUpdate: !isBlank(state.old),
  };
}

function typed(kcel: Expressions, state: State) {
  const inferred = kcel.infer(state.variables);
  return { ...options(state), variables: inferred.ok ? inferred.variables : {} };
}

/** Each loads only the module that the mode needs. */
export const methods = {
  async releases(mode: Mode): Promise<readonly string[]> {
    return (await (mode === "expression" ? loadExpressions() : loadRules())).releases;
  },

  async run(state: State): Promise<Outcome> {
    return state.mode === "expression"
      ? evaluate(await loadExpressions(), state)
      : validate(await loadRules(), state);
  },

  async complete(state: State, offset: number): Promise<Completions | null> {
    if (state.mode !== "expression") {
      return (await loadRules()).complete(state.rules, offset, options(state));
    }
    const kcel = await loadExpressions();
    return kcel.complete(state.expression, offset, typed(kcel, state));
  },

  async hover(state: State, offset: number): Promise<Hover | null> {
    if (state.mode !== "expression") {
      return (await loadRules()).hover(state.rules, offset, options(state));
    }
    const kcel = await loadExpressions();
    const guessed = typed(kcel, state);
    const fits = kcel.compile(state.expression, guessed).ok;
    const variables = fits ? guessed.variables : Object.keys(guessed.variables);
    return kcel.hover(state.expression, offset, { ...guessed, variables });
  },
};

export type Methods = typeof methods;

// What the worker does with a state. It uses only the package's public API.

import type {
  Completions,
  Diagnostic,
  Evaluation,
  Explanation,
  Exporter,
  Expressions,
  Failure,
  Hover,
  Lint,
  LintOptions,
  Program,
  Request,
  Result,
  Rules,
  Validator,
  Verdict,
} from "kcel";
import { loadExporter, loadExpressions, loadRules } from "kcel";
import { haveSameRules, isBlank, type State } from "./state.ts";

export type Module = "expressions" | "rules";

export interface Evaluated {
  /** On the variables. */
  advice: Diagnostic[];
  /** Absent while there is no expression. */
  result?: { ok: true; evaluation: Omit<Evaluation, "value"> } | { ok: false; error: Failure };
  estimate?: Program["estimate"];
  explanation?: Explanation;
  /** Whether it compiles only with the additions. */
  usesAdditions?: boolean;
}

/** An expression, or the YAML of some rules. */
export type StockForm = Result<{ text: string; advice: Diagnostic[] }>;

export interface Validated {
  /** Why the rules do not load. */
  failure?: Failure;
  advice: Diagnostic[];
  verdicts: Verdict[];
}

function options({ release, extensions }: State) {
  return { release, extensions };
}

function evaluate(kcel: Expressions, state: State): Evaluated {
  const inferred = kcel.infer(state.variables);
  if (!inferred.ok) return { advice: [], result: inferred };
  const { advice } = inferred;
  if (state.expression.trim() === "") return { advice };
  // Untyped, as in `kcel eval`. The inferred types only help with typing.
  const variables = Object.keys(inferred.variables);
  const compiled = kcel.compile(state.expression, { ...options(state), variables });
  if (!compiled.ok) return { advice, result: compiled };
  const { program } = compiled;
  const result = program.evaluate(state.variables);
  // What has met a limit would only take as long again.
  const canExplain = result.ok || result.error.kind === "evaluation";
  const explained = canExplain ? program.explain(state.variables) : result;
  // The page shows only the text, and the value may be large to send.
  const evaluation = ({ type, text, json, cost }: Evaluation) => ({ type, text, json, cost });
  return {
    advice,
    result: result.ok ? { ok: true, evaluation: evaluation(result) } : result,
    estimate: program.estimate,
    usesAdditions:
      state.extensions &&
      !kcel.compile(state.expression, { release: state.release, extensions: false, variables }).ok,
    ...(explained.ok && { explanation: explained.explanation }),
  };
}

function request(state: State): Request {
  const common = { old: state.old, explain: true, encrypted: true };
  if (state.mode !== "policy") return common;
  const user = state.user.trim();
  return {
    ...common,
    subresource: state.subresource.trim(),
    groups: state.groups
      .split(",")
      .map((group) => group.trim())
      .filter(Boolean),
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

let last: { state: State; loaded: ReturnType<Rules["validator"]> } | undefined;

function validate(kcel: Rules, state: State): Validated {
  if (!last || !haveSameRules(last.state, state)) {
    last = { state, loaded: kcel.validator(state.rules, options(state)) };
  }
  const { loaded } = last;
  if (!loaded.ok) return { failure: loaded.error, advice: [], verdicts: [] };
  const { validator } = loaded;
  return {
    advice: validator.advice,
    verdicts: isBlank(state.object) ? [] : verdicts(validator, state),
  };
}

function typed(kcel: Expressions, state: State) {
  const inferred = kcel.infer(state.variables);
  return { ...options(state), variables: inferred.ok ? inferred.variables : {} };
}

function typedIfItFits(kcel: Expressions, state: State) {
  const guessed = typed(kcel, state);
  const fits = kcel.compile(state.expression, guessed).ok;
  return { ...guessed, variables: fits ? guessed.variables : Object.keys(guessed.variables) };
}

async function stockForm(kcel: Exporter, state: State): Promise<StockForm> {
  if (state.mode !== "expression") {
    const exported = kcel.export(state.rules, { release: state.release });
    return exported.ok ? { ok: true, text: exported.yaml, advice: exported.advice } : exported;
  }
  const found = kcel.stockForm(state.expression, typedIfItFits(await loadExpressions(), state));
  return found.ok ? { ok: true, text: found.expression, advice: [] } : found;
}

/** Each loads only the modules that it needs. */
export const methods = {
  async load(module: Module): Promise<readonly string[]> {
    return (await (module === "rules" ? loadRules() : loadExpressions())).releases;
  },

  async evaluate(state: State): Promise<Evaluated> {
    return evaluate(await loadExpressions(), state);
  },

  async lint(rules: string, options: LintOptions): Promise<Lint[]> {
    return isBlank(rules) ? [] : (await loadRules()).lint(rules, options);
  },

  async validate(state: State): Promise<Validated> {
    return validate(await loadRules(), state);
  },

  async stockForm(state: State): Promise<StockForm> {
    return stockForm(await loadExporter(), state);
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
    return kcel.hover(state.expression, offset, typedIfItFits(kcel, state));
  },
};

export type Methods = typeof methods;

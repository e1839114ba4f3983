/** An answer, or why there is none. Bad input is never thrown. */
export type Result<T> = ({ ok: true } & T) | { ok: false; error: Failure };

export interface Failure {
  /**
   * - `input`: an option, a variable or a document cannot be used
   * - `compile`: the expression does not compile, or what was given has no stock form
   * - `evaluation`: it failed on these values
   * - `limit`: it passed the server's limit on cost (the code is `cost-limit`), or one of kcel's
   * - `internal`: the engine ran out of memory or stack, and has been restarted
   */
  kind: "input" | "compile" | "evaluation" | "limit" | "internal";
  /** The API server's words, where it has any. */
  message: string;
  diagnostics: Diagnostic[];
}

/** A stretch of one of the texts that were given. All of it counts UTF-16 units, as strings do. */
export interface Span {
  source: "expression" | "variables" | "rules" | "object" | "old";
  from: number;
  to: number;
  /** Of `from`, counted from 1. */
  line: number;
  column: number;
}

/** A problem in words for people. Its texts quote the input: show them as text, not as HTML. */
export interface Diagnostic {
  /** Advice is what kcel notices and the server would not say. It changes no verdict. */
  severity: "error" | "warning" | "advice";
  /** What kind of problem it is, such as `unmatched-old`. It may be empty. */
  code: string;
  message: string;
  /** The places to mark, the main one first. */
  spans: Span[];
  notes: string[];
  help: string[];
  /** The rule that failed. A built-in rule has no span. */
  rule?: { text: string; span?: Span };
  /** Why it failed, if the request asked. */
  explanation?: Explanation;
}

/** A sub-expression, its value, and the sub-expressions that decided it. */
export interface Explanation {
  text: string;
  /** Where `text` is in the whole expression. */
  from: number;
  to: number;
  /** The value as CEL, cut to about a line; absent after an error. */
  value?: string;
  error?: string;
  /** For the body of a macro: the element for which it had this value. */
  element?: { index: number; variables: [name: string, value: string][] };
  causes: Explanation[];
}

export interface Options {
  /** Such as `"1.34"`, which is the default, or `"latest"`. */
  release?: string;
  /** Whether kcel's added libraries may be used. By default expressions may; CRDs and policies not. */
  extensions?: boolean;
}

export interface LintOptions extends Options {
  /** Tries no other release, which saves over half of the time. `oldestRelease` is then absent. */
  quick?: boolean;
}

export interface ExportOptions extends Pick<Options, "release"> {
  /** Leaves out what has no stock form, with the advice `needs-webhook` for each. */
  partial?: boolean;
  /** Puts a rule set into the CRD of its kind, where that is among the rules, and not into policies. */
  intoCrds?: boolean;
}

/** A variable's type. */
export type Type =
  | "dyn"
  | "bool"
  | "int"
  | "uint"
  | "double"
  | "string"
  | "bytes"
  | "duration"
  | "timestamp"
  | { list: Type }
  /** `known` has the types of some keys, for completion. */
  | { map: [key: Type, value: Type, known?: Record<string, Type>] }
  | { optional: Type }
  | { object: Record<string, Type> };

export interface ExpressionOptions extends Options {
  /** Names, each of which is `dyn`; or names with their types. */
  variables?: readonly string[] | Record<string, Type>;
}

/** YAML or JSON text, or the same as JavaScript data. */
export type Input = string | object;

/** An int or uint is a `bigint`. Timestamps, durations, quantities and the like are their text. */
export type Value =
  null | boolean | bigint | number | string | Uint8Array | Value[] | Map<Value, Value>;

export interface Evaluation {
  value: Value;
  /** As CEL's `type()` names it. */
  type: string;
  /** The value as CEL. */
  text: string;
  /** The value as `kcel eval --output json` prints it. */
  json: string;
  /** What the API server would have charged. */
  cost: number;
}

/** A compiled expression. There is nothing to free. */
export interface Program {
  /** The type that the checker found. */
  readonly type: string;
  /** The server's static estimate of its cost. */
  readonly estimate: { min: bigint; max: bigint };
  evaluate(variables?: Input): Result<Evaluation>;
  /** Evaluates again, more slowly, and gives the values that decided the result or the error. */
  explain(variables?: Input): Result<{ explanation: Explanation }>;
}

export interface Completions {
  /** What a candidate replaces. */
  from: number;
  to: number;
  candidates: {
    name: string;
    kind: "variable" | "field" | "function" | "namespace" | "constant";
    /** A type; or the forms of a function, one a line. */
    detail: string;
    help: string;
  }[];
}

export interface Hover {
  from: number;
  to: number;
  type: string;
  /** For a call, the overloads that fit. */
  overloads: { signature: string; help: string; since?: string; isAddition: boolean }[];
}

export type Strictness = "error" | "warn" | "ignore";

/** Everything about a request but its body. The defaults are those of `kcel validate`. */
export interface Request {
  /** Stored objects. An object that is also here (same group, kind, namespace and name) is updated. */
  old?: Input;
  operation?: "CREATE" | "UPDATE" | "DELETE";
  subresource?: string;
  namespace?: string;
  user?: string;
  groups?: readonly string[];
  unknownFields?: Strictness;
  unknownKinds?: Strictness;
  /** Gives the object the defaults of rule sets first, as a mutating webhook would. */
  mutate?: boolean;
  /** Judges an object that SOPS has encrypted by its other values, as the command line does. */
  encrypted?: boolean;
  /** Adds explanations to the diagnostics, and `rules` and `stored` (not a Secret's) to the verdict. */
  explain?: boolean;
}

/** What the API server would answer for one document. */
export interface Verdict {
  apiVersion: string;
  kind: string;
  name: string;
  /** What it was judged as. It is `UPDATE` if an old object was used. */
  operation?: Request["operation"];
  allowed: boolean;
  /**
   * Why `allowed` may not be the server's answer, if so.
   * - `input`: the object, the old object or the request cannot be read
   * - `limit`: it met a limit of kcel's own
   * - `cluster`: a failure policy decided, for want of what only a cluster has
   * - `internal`: the engine ran out of memory or stack
   */
  undecided?: "input" | "limit" | "cluster" | "internal";
  /** Allowed only because nothing is known about its kind. */
  skipped: boolean;
  /** Of a refusal. */
  status?: { code: number; reason: string };
  /** The server's causes, in its words. */
  errors: { reason: string; field: string; message: string }[];
  warnings: string[];
  /** The policies' denials that the server would come to once `errors` are mended. */
  furtherDenials: { reason: string; field: string; message: string }[];
  /** The violations that only `Audit` bindings record. */
  audited: string[];
  auditAnnotations: [key: string, value: string][];
  /** What changed the object, in order. */
  mutations: Mutation[];
  /** The errors and warnings for people, with their places; then advice. */
  diagnostics: Diagnostic[];
  /** The JSON of an allowed object after pruning, defaulting and mutation. */
  stored?: string;
  /** What each loaded rule did, and each built-in rule that ran. */
  rules?: RuleUse[];
}

/** What one mutation of a policy changed, or what the defaults of rule sets did. */
export interface Mutation {
  /** Of the policy, or of the rule sets. */
  name: string;
  binding?: string;
  /** Of the mutation's expression. */
  span?: Span;
  /** `before` and `after` are JSON text. A new value has no `before`, and a removed one no `after`. */
  changes: { field: string; pointer: string; before?: string; after?: string }[];
}

export interface RuleUse {
  text: string;
  /** If it ran: in the version that the object has. */
  span?: Span;
  /** The kind, or the name of the policy. */
  subject: string;
  runs: number;
  /** The runs that were false or had an error. */
  failures: number;
  /** Of all runs together. */
  cost: number;
  /** Of the costliest run, which may not pass 1,000,000. */
  highestCost: number;
}

/** Whether the API server would accept a document that holds rules. */
export interface Lint extends Verdict {
  /** The oldest release that accepts this CRD and honours all of it. */
  oldestRelease?: string;
  /** The last release that accepts it, if a later one does not. */
  newestRelease?: string;
  /** What the release before the oldest refuses. */
  needs: Diagnostic[];
  /** For each version of each kind. */
  estimates: RuleEstimate[];
}

/** The server's estimate for an expression of a CRD, a rule set or a policy. */
export interface RuleEstimate {
  text: string;
  span?: Span;
  /** What it was estimated for, such as `Deployment` and `v1`. */
  kind: string;
  version: string;
  /** Its node in the schema, such as `spec.ports[*]`; empty for the whole object. */
  node: string;
  /** The most that it can cost for one object. */
  total: bigint;
  /** Only a CRD is held to it. */
  limit: bigint;
  /** If it is over the limit: the bounds under which it fits. */
  help?: string;
}

/** Loaded rules. There is nothing to free. */
export interface Validator {
  /** What deserves a word about the rules, such as a policy with no binding. */
  readonly advice: Diagnostic[];
  /** One verdict for each document. There is always one at least: bad input is a refusal. */
  validate(objects: Input, request?: Request): Verdict[];
}

export interface Expressions {
  /** Those that can be selected, oldest first. */
  readonly releases: readonly string[];
  compile(expression: string, options?: ExpressionOptions): Result<{ program: Program }>;
  /** The variables that some values would need, with the types that the values suggest. */
  infer(values: Input): Result<{ variables: Record<string, Type>; advice: Diagnostic[] }>;
  /** What can be typed at `offset` of an expression, which need not be whole. */
  complete(expression: string, offset: number, options?: ExpressionOptions): Completions | null;
  /** The type of the innermost sub-expression at `offset`. */
  hover(expression: string, offset: number, options?: ExpressionOptions): Hover | null;
}

export interface Rules {
  /** Those that can be selected, oldest first. */
  readonly releases: readonly string[];
  /** Loads CRDs, rule sets, policies, bindings, parameter objects and Namespaces. */
  validator(rules: Input, options?: Options): Result<{ validator: Validator }>;
  /** One answer for each document. There is always one at least: bad input is a refusal. */
  lint(rules: Input, options?: LintOptions): Lint[];
  /** What can be typed at `offset` of the YAML, if that lies in an expression. */
  complete(rules: string, offset: number, options?: Options): Completions | null;
  /** The type of the innermost sub-expression at `offset` of the YAML. */
  hover(rules: string, offset: number, options?: Options): Hover | null;
}

export interface Exporter {
  /** The expression as a stock cluster takes it in a new rule: itself, if it needs no change. */
  stockForm(expression: string, options?: ExpressionOptions): Result<{ expression: string }>;
  /** CRDs, rule sets and policies as those of a stock cluster, as from `kcel export`. */
  export(rules: Input, options?: ExportOptions): Result<{ yaml: string; advice: Diagnostic[] }>;
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { type ExpressionOptions, type Input, loadExpressions, loadRules } from "kcel";
import { failed, read, succeeded } from "./support.js";

const cel = await loadExpressions();
const rules = await loadRules();
const crd = read("examples/quickstart/crd.yaml");
const good = read("examples/quickstart/good.yaml");

function evaluate(expression: string, values: Input = {}, options?: ExpressionOptions) {
  const { program } = succeeded(cel.compile(expression, options ?? { variables: ["x"] }));
  return program.evaluate(values);
}

test("values come back without loss", () => {
  const cases: [string, unknown][] = [
    ["9223372036854775807", 2n ** 63n - 1n],
    ["18446744073709551615u", 2n ** 64n - 1n],
    ["[1, 1].map(n, double(n) / -0.0)", [-Infinity, -Infinity]],
    ["0.0 / 0.0", Number.NaN],
    ["-0.0", -0],
    ["b'\\xff'", Uint8Array.of(255)],
    ["{1: 'a'}", new Map([[1n, "a"]])],
    ["{'__proto__': null}", new Map([["__proto__", null]])],
    ["[optional.of(true), optional.none()]", [true, null]],
    ["[dyn('i1'), dyn(duration('90s')), dyn(type(1))]", ["i1", "90s", "int"]],
  ];
  for (const [expression, value] of cases) {
    assert.deepEqual(succeeded(evaluate(expression)).value, value, expression);
  }
});

test("variables go in without loss, or are refused", () => {
  const text = (x: unknown, options?: ExpressionOptions) =>
    succeeded(evaluate("x", { x }, options)).text;
  assert.equal(
    text([-(2n ** 63n), 3, 0.5, 2 ** 60]),
    "[-9223372036854775808, 3, 0.5, 1.152921504606847e18]",
  );
  assert.equal(
    text([2n ** 64n - 1n], { variables: { x: { list: "uint" } } }),
    "[18446744073709551615u]",
  );
  assert.equal(text(Uint8Array.of(0), { variables: { x: "bytes" } }), 'b"\\x00"');
  assert.equal(
    text(new Date(0), { variables: { x: "timestamp" } }),
    'timestamp("1970-01-01T00:00:00Z")',
  );
  const circular: unknown[] = [];
  circular.push(circular);
  for (const x of [2n ** 63n, Number.NaN, () => {}, circular]) {
    assert.equal(failed(evaluate("x", { x })).kind, "input");
  }
});

test("positions count UTF-16 units", () => {
  for (const before of ["'😀é'", "'\ud800'"]) {
    const expression = `true &&\n${before} == nope`;
    const from = expression.indexOf("nope");
    assert.deepEqual(failed(cel.compile(expression)).diagnostics[0]?.spans, [
      { source: "expression", from, to: from + 4, line: 2, column: before.length + 5 },
    ]);
  }
  assert.equal(cel.complete("'😀'.startsW", 12)?.from, 5);
});

test("options select the libraries", () => {
  assert.equal(failed(cel.compile("[1].isUnique()", { extensions: false })).kind, "compile");
  assert.equal(
    failed(cel.compile("[1].sort()", { release: "1.31", extensions: false })).kind,
    "compile",
  );
  assert.match(failed(cel.compile("1", { release: "2.0" })).message, /unknown Kubernetes release/);
  assert.match(failed(cel.compile("1", { relase: "1.31" } as never)).message, /relase/);
});

test("bad input is an answer, and leaves both modules usable", () => {
  const { program } = succeeded(cel.compile("x + 1", { variables: ["x"] }));
  const { validator } = succeeded(rules.validator(crd));
  const deep = ["[", "(", "{", "{a: ", "!", "a."].map((opening) => opening.repeat(20_000));
  for (const bad of [...deep, "\0", "a: *b", null, 7, Symbol(), [[]]] as string[]) {
    assert.equal(cel.compile(bad).ok, false);
    assert.equal(program.evaluate(bad).ok, false);
    assert.equal(rules.validator(bad).ok, false);
    assert.equal(validator.validate(bad)[0]?.allowed, false);
    assert.equal(rules.lint(bad)[0]?.allowed, false);
    assert.equal(rules.complete(bad, 1), null);
  }
  assert.equal(validator.validate("")[0]?.allowed, false);
  assert.equal(validator.validate(good, null as never)[0]?.allowed, false);
  assert.equal(cel.hover("1", -1), null);
  assert.equal(succeeded(program.evaluate({ x: 1 })).value, 2n);
  assert.equal(validator.validate(good)[0]?.allowed, true);
});

test("the deepest input that is allowed fits the stack", () => {
  const nested = (depth: number) => `${"[".repeat(depth)}1${"]".repeat(depth)}`;
  const { program } = succeeded(
    cel.compile(`${"x + (".repeat(120)}x${")".repeat(120)}`, { variables: ["x"] }),
  );
  assert.equal(succeeded(program.explain("x: 1")).explanation.value, "121");
  assert.equal(succeeded(evaluate(nested(240))).json, nested(240));
  assert.equal(succeeded(evaluate("x", `{"x": ${nested(490)}}`)).json, nested(490));
});

test("the limit on cost holds", () => {
  const x = Array.from({ length: 2000 }, (_, index) => index);
  assert.equal(failed(evaluate("x.all(a, x.all(b, a + b >= 0))", { x })).kind, "limit");
});

test("a program outlives a trap", () => {
  const { program } = succeeded(cel.compile("40 + 2"));
  const deep = `${"[".repeat(240)}${"]".repeat(240)}`;
  // A caller whose own stack is nearly full leaves the engine too little.
  const kinds = new Set<string>();
  const descend = (): boolean => {
    try {
      if (descend()) return true;
    } catch {}
    const result = cel.compile(deep);
    if (!result.ok) kinds.add(result.error.kind);
    return kinds.has("internal") || result.ok;
  };
  descend();
  assert.ok(kinds.has("internal"));
  assert.equal(succeeded(program.evaluate()).value, 42n);
});

test("a validator that the engine has forgotten is built again", () => {
  const { validator } = succeeded(rules.validator(crd));
  for (let count = 0; count < 40; count++) succeeded(rules.validator(""));
  assert.equal(validator.validate(good)[0]?.allowed, true);
});

test("an object with an old version is an update, and a broken document hides no other", () => {
  const { validator } = succeeded(rules.validator(crd));
  const old = good.replace(/target: .*/, "target: other");
  const verdicts = validator.validate(`a: [\n---\n${good}`, { old });
  assert.deepEqual(
    verdicts.map(({ status }) => status?.code),
    [400, 422],
  );
  assert.equal(verdicts[1]?.errors[0]?.field, "spec.target");
});

test("a verdict has the mutations, each with its policy", () => {
  const { validator } = succeeded(rules.validator(read("examples/mutation/policy.yaml")));
  const [verdict] = validator.validate(read("examples/mutation/deployment.yaml"));
  const last = verdict?.mutations.at(-1);
  assert.deepEqual([last?.name, last?.binding, last?.span?.source], ["ready", "ready", "rules"]);
  assert.deepEqual(last?.changes, [
    { field: "spec.replicas", pointer: "/spec/replicas", before: "1", after: "2" },
  ]);
});

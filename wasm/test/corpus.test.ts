import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { loadExpressions } from "kcel";
import { ROOT, read } from "./support.js";

const cel = await loadExpressions();

/** The same as examples/native.rs gives. */
function answer(line: string): object {
  const { expr, vars = {} } = JSON.parse(line);
  const variables = Object.keys(vars);
  const compiled = cel.compile(expr, { release: "1.36", extensions: false, variables });
  if (!compiled.ok) return { error: compiled.error.message };
  // As text, since parsing it here would round integers and lose the point of `1.0`.
  const text = /"vars":(\{.*\}),"(value|error|compile_error)":/.exec(line)?.[1];
  const result = compiled.program.evaluate(text);
  if (!result.ok) return { error: result.error.message };
  const { json, type, cost } = result;
  return { json, type, cost, estimate: String(compiled.program.estimate.max) };
}

test("the package answers the expression corpus as the native build does", () => {
  const input = read("corpus/expressions/cases.jsonl");
  const command = ["run", "--quiet", "--package", "kcel-wasm", "--example", "native"];
  const output = execFileSync("cargo", command, { cwd: ROOT, input, encoding: "utf8" });
  const [cases, native] = [input.trim().split("\n"), output.trim().split("\n")];
  assert.ok(cases.length > 2000);
  assert.equal(native.length, cases.length);
  for (const [index, line] of cases.entries()) {
    assert.deepEqual(answer(line), JSON.parse(native[index] ?? ""), line);
  }
});

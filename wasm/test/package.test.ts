// The packed package, installed in a new project, runs and types the manual's examples.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { ROOT, read } from "./support.js";

const project = mkdtempSync(join(tmpdir(), "kcel-"));
after(() => rmSync(project, { recursive: true }));

function run(program: string, ...args: string[]): string {
  const env = { ...process.env, NO_COLOR: "1", FORCE_COLOR: undefined };
  return execFileSync(program, args, { cwd: project, encoding: "utf8", env });
}

writeFileSync(join(project, "package.json"), '{"type": "module"}');
const tarball = run("npm", "pack", "--silent", join(ROOT, "wasm")).trim();
run("npm", "install", "--offline", "--no-audit", "--no-fund", `./${tarball}`);
cpSync(join(ROOT, "examples/quickstart"), join(project, "examples/quickstart"), {
  recursive: true,
});

const examples = [...read("docs/javascript.md").matchAll(/^```js\n(.*?)^```$/gms)];

test("each example prints what its comments say", () => {
  assert.ok(examples.length > 3);
  for (const [index, [, source = ""]] of examples.entries()) {
    writeFileSync(join(project, `example${index}.js`), source);
    const expected = [...source.matchAll(/^\s*\/\/ → (.*)$/gm)].map(([, line]) => line);
    assert.deepEqual(run(process.execPath, `example${index}.js`).trimEnd().split("\n"), expected);
  }
});

test("the examples fit the package's types", () => {
  const modules = join(ROOT, "wasm/node_modules");
  const compilerOptions = {
    strict: true,
    checkJs: true,
    noEmit: true,
    module: "nodenext",
    typeRoots: [join(modules, "@types")],
    types: ["node"],
  };
  writeFileSync(
    join(project, "tsconfig.json"),
    JSON.stringify({ compilerOptions, include: ["*.js"] }),
  );
  assert.equal(run(join(modules, ".bin/tsc")), "");
});

test("the package has its licence, its notice and its manual", () => {
  const installed = (name: string) =>
    readFileSync(join(project, "node_modules/kcel", name), "utf8");
  assert.equal(installed("LICENSE"), read("LICENSE"));
  assert.equal(installed("generated/NOTICE"), read("kubernetes/builtin/data/NOTICE"));
  assert.equal(installed("README.md"), read("docs/javascript.md"));
});

for (const [module, limit] of Object.entries({ expressions: 800, rules: 1500, exporter: 1600 })) {
  test(`the module for ${module} is at most ${limit} kB gzipped`, () => {
    const wasm = readFileSync(join(project, `node_modules/kcel/generated/${module}_bg.wasm`));
    const size = gzipSync(wasm).length;
    assert.ok(size <= limit * 1000, `${size} bytes`);
  });
}

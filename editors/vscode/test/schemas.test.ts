// The published JSON Schemas, under a validator that is not ours.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Ajv } from "ajv";
import { parseAllDocuments } from "yaml";

const ROOT = join(__dirname, "../../../..");

function read(file: string): string {
  return readFileSync(join(ROOT, file), "utf8");
}

/** Those of every YAML file in the repository, and of every example in its docs. */
function documents(): { file: string; json: Record<string, unknown> }[] {
  const listed = execFileSync("git", ["ls-files", "-z", "*.yaml", "*.md"], { cwd: ROOT });
  const files = listed.toString().split("\0").filter(Boolean);
  return files.flatMap((file) => {
    const text = read(file);
    const examples = [...text.matchAll(/^```yaml.*\n([^`]*)^```/gm)].map((found) => found[1] ?? "");
    return (file.endsWith(".md") ? examples : [text])
      .filter((yaml) => yaml.includes("kcel/v1"))
      .flatMap((yaml) => [...parseAllDocuments(yaml, { merge: true })])
      .map((document) => ({ file, json: document.toJS({ maxAliasCount: -1 }) }));
  });
}

const all = documents();

for (const [kind, mistake] of Object.entries({
  RuleSet: { spec: { fields: { a: { maxlength: 1 } } } },
  RuleTest: { cases: [{ name: "a", expect: "alowed" }] },
  Config: { advice: { allow: ["everything"] } },
})) {
  test(`the schema of ${kind} takes the repository's files, and not a mistake`, () => {
    const ajv = new Ajv({ allowUnionTypes: true });
    const validate = ajv.compile(JSON.parse(read(`schemas/${kind}.json`)));
    const own = all.filter(({ json }) => json?.kind === kind);
    assert.ok(own.length > 0);
    for (const { file, json } of own) {
      assert.ok(validate(json), `${file}: ${ajv.errorsText(validate.errors)}`);
    }
    assert.ok(!validate({ ...own[0]?.json, ...mistake }));
  });
}

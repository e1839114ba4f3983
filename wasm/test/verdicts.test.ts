// A verdict says what was judged, and by whom; and the costs are this object's.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { details, headline, link, underlined, write } from "./browser.js";
import { onPage } from "./page.js";
import { CONFIG_MAP, crd, documents, note, policy, TOO_MUCH_WORK } from "./samples.js";

const IMMUTABLE = { mode: "schema", rules: documents(crd({ v1: ["self.n == oldSelf.n"] })) };
const POLICY = { mode: "policy", rules: policy("true"), object: CONFIG_MAP };

onPage(
  "an old object is said to be used only if it is",
  link({ ...IMMUTABLE, object: note(1), old: note(1) }),
  async (page) => {
    assert.equal(await headline(page), "Allowed Note a, with an old object");
    const unused = "Allowed Note a, the old object is not used";
    assert.equal(await write(page, "old", note(2, "v1", { name: "b" })), unused);
    assert.match(await details(page), /same group, kind, namespace and name/);
    assert.equal(await write(page, "old", note(2, "v1", { name: "a", namespace: "x" })), unused);
    assert.match(await details(page), /is in another namespace, "x"/);
    assert.equal(await underlined(page, "old", "info"), '"x"');
    assert.match(await write(page, "old", note(2)), /^Denied 422 Invalid$/);
  },
);

onPage(
  "a delete uses no old object",
  link({ ...POLICY, old: CONFIG_MAP, operation: "DELETE" }),
  async (page) => {
    assert.equal(
      await headline(page),
      "Allowed ConfigMap a, to be deleted, the old object is not used",
    );
    assert.match(await details(page), /a delete does not use the old object/);
  },
);

onPage("the page has the command's advice", link(POLICY), async (page) => {
  const secret = `apiVersion: v1
kind: Secret
metadata: {name: a}
data: {word: "ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]"}
sops: {version: 3.9.0}`;
  const namespace = `apiVersion: v1
kind: Namespace
metadata: {name: a, labels: {pod-security.kubernetes.io/enforce: baseline}}`;
  const cases: [string, RegExp][] = [
    [`${CONFIG_MAP}---\n${CONFIG_MAP}data: {a: b}`, /^Allowed.*occurs twice/s],
    [CONFIG_MAP.replace("name: a", `name: "\${APP}"`), /^Denied.*has not been substituted/s],
    [secret, /^Allowed/],
    [`${namespace}\n---\n${CONFIG_MAP}`, /no effect on the objects beside it/],
  ];
  for (const [object, expected] of cases) {
    assert.match(`${await write(page, "object", object)} ${await details(page)}`, expected);
  }
  await page.getByText("Old object", { exact: true }).click();
  await write(page, "old", `${CONFIG_MAP}data: {}\ndata: {}`);
  assert.match(await details(page), /duplicate key "data"/);
});

onPage(
  "rules that need a later release say why",
  link({ mode: "schema", rules: documents(crd({ v1: ["isSemver('1.0.0')"] })) }),
  async (page) => {
    assert.match(await details(page), /They work on 1.34 and later/);
    await page.getByText("Why no earlier release").click();
    await page.getByText("Kubernetes 1.33 refuses this").waitFor();
  },
);

onPage("what cannot be read is not denied", link({ ...POLICY, old: "a: [" }), async (page) => {
  assert.equal(await headline(page), "No verdict the old object cannot be read");
  assert.doesNotMatch(await details(page), /server's words/);
  assert.equal(
    await write(page, "old", `${CONFIG_MAP}data: 7`),
    "No verdict the old object cannot be read",
  );
  assert.equal(await underlined(page, "old"), "7");
  assert.equal(await underlined(page, "object"), "");
  await write(page, "old", CONFIG_MAP);
  const deep = `${CONFIG_MAP}data: ${"[".repeat(600)}${"]".repeat(600)}`;
  assert.equal(await write(page, "object", deep), "No verdict the object cannot be read");
  assert.equal(await write(page, "rules", "a: ["), "The rules do not load");
});

const OWN_LIMIT = "over a limit of kcel's, not the server's";
const ONES = `[${Array(100).fill(1)}]`;
const TOO_COSTLY = `${ONES}.all(a, ${ONES}.all(b, ${ONES}.all(c, a + b > c)))`;
const AUTHORIZED = "authorizer.path('/').check('get').allowed()";
const LIMITS: [string, object, string][] = [
  ["kcel's limit in an expression", { expression: TOO_MUCH_WORK }, `No result ${OWN_LIMIT}`],
  ["the server's in an expression", { expression: TOO_COSTLY }, "Over the server's limit on cost"],
  [
    "kcel's limit in a policy",
    { ...POLICY, rules: policy(TOO_MUCH_WORK) },
    `No verdict ${OWN_LIMIT}`,
  ],
  ["the server's in a policy", { ...POLICY, rules: policy(TOO_COSTLY) }, "Denied 422 Invalid"],
  [
    "kcel's limit in a policy that ignores errors",
    { ...POLICY, rules: policy(TOO_MUCH_WORK, "Ignore") },
    "No verdict only a cluster can tell",
  ],
  [
    "kcel's limit in a CRD",
    {
      mode: "schema",
      rules: documents(crd({ v1: ["quantity('1e5000').add(1).isGreaterThan(quantity('1'))"] })),
      object: note(1),
    },
    `No verdict ${OWN_LIMIT}`,
  ],
  [
    "the want of an authorizer",
    { ...POLICY, rules: policy(AUTHORIZED), user: "jo" },
    "No verdict only a cluster can tell",
  ],
];
for (const [name, state, expected] of LIMITS) {
  onPage(`the headline tells ${name}`, link(state), async (page) => {
    assert.equal(await headline(page), expected);
  });
}

onPage(
  "a group's name may have a space",
  link({ ...POLICY, rules: policy("'site admins' in request.userInfo.groups") }),
  async (page) => {
    await page.getByLabel("Groups").fill("developers,  site admins ");
    assert.match(await headline(page), /^Allowed/);
  },
);

async function rows(page: Page): Promise<string[]> {
  const texts = await page.locator(".costs > li:not(.more)").allInnerTexts();
  return texts.map((text) => text.replace(/\s+/g, " "));
}

const numbered = (rule: (n: number) => string) => Array.from({ length: 55 }, (_, n) => rule(n));
const MANY = [...numbered((n) => `oldSelf.n != ${n}`), ...numbered((n) => `self.n != ${n}`)];

onPage(
  "rules that failed or ran come first, and all can be opened",
  link({ mode: "schema", rules: documents(crd({ v1: MANY })), object: note(54) }),
  async (page) => {
    assert.match((await rows(page))[0] ?? "", /^self.n != 54 failed/);
    await page.getByRole("button", { name: "Show 98 others" }).click();
    assert.deepEqual(
      (await rows(page)).map((row) => /failed|passed|did not run/.exec(row)?.[0]),
      ["failed", ...Array(54).fill("passed"), ...Array(55).fill("did not run")],
    );
  },
);

const SHARED = ["self.n > 0", "self.n == oldSelf.n"];
for (const [schemas, v1] of Object.entries({
  equal: SHARED,
  different: [...SHARED, "self.n > 9"],
})) {
  const rules = documents(crd({ v1, v2: SHARED }));
  const lines = rules.split("\n");
  const lineOf = (rule = "") => lines.findLastIndex((line) => line.includes(rule)) + 1;
  onPage(
    `each row is of the object's version, with ${schemas} schemas`,
    link({ mode: "schema", rules, object: note(0, "v2") }),
    async (page) => {
      assert.deepEqual(
        (await rows(page)).map((row) => row.split(" Estimated")[0]),
        [
          `${SHARED[0]} failed rules:${lineOf(SHARED[0])}`,
          `${SHARED[1]} did not run rules:${lineOf(SHARED[1])}`,
        ],
      );
    },
  );
}

const RULE_SET = {
  apiVersion: "kcel/v1",
  kind: "RuleSet",
  metadata: { name: "more" },
  spec: {
    targets: [{ group: "example.com", kind: "Note" }],
    rules: [{ rule: "self.spec.?xs.orValue([]).all(a, self.spec.xs.all(b, a <= b))" }],
  },
};

onPage(
  "beside a CRD, a rule set has no limit and hides nothing",
  link({
    mode: "schema",
    rules: documents(crd({ v1: ["[self.n].isUnique()"] }), RULE_SET),
    object: note(1),
  }),
  async (page) => {
    const [ofCrd = "", ofRuleSet = ""] = await rows(page);
    assert.match(ofCrd, /Estimated \S+ \/ 10M Actual/);
    assert.match(ofRuleSet, /Estimated [^/]+ Actual/);
    assert.equal(await page.locator(".costs .track .bad").count(), 0);
    assert.equal(await headline(page), "Allowed Note a, only with kcel's additions");
    assert.match(await details(page), /stock cluster of 1.34 would refuse/);
    await page.getByText("What a stock cluster would say").click();
    await page.locator("details .problem.error").getByText("isUnique").first().waitFor();
  },
);

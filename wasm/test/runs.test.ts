// Slow runs, failed downloads, and what is kept between keys.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { choose, editor, fill, headline, link, underlined, write } from "./browser.js";
import { onPage, site } from "./page.js";
import { CONFIG_MAP, crd, documents, note, policy, TOO_MUCH_WORK } from "./samples.js";

/** Each object has all the work that the engine allows, so together they take many minutes. */
const RUNAWAY = {
  mode: "policy",
  rules: policy(`object.metadata.name == 'quick' || ${TOO_MUCH_WORK}`),
  object: Array(2000).fill(CONFIG_MAP).join("---\n"),
};
const QUICK = CONFIG_MAP.replace("name: a", "name: quick");

const running = (page: Page) => page.locator("#headline").getByText("Running").waitFor();

onPage("a runaway that is a worker's first run gives way to the next edit", null, async (page) => {
  await page.goto(site.url + link(RUNAWAY));
  await running(page);
  assert.match(await write(page, "object", QUICK), /^Allowed/);
  await fill(page, "object", RUNAWAY.object);
  await page.reload();
  await running(page);
  await choose(page, "Expression");
  assert.equal(await headline(page), "false bool");
});

onPage("runaways that are typed key by key are all stopped", null, async (page) => {
  await page.goto(site.url + link(RUNAWAY));
  await running(page);
  await editor(page, "object").focus();
  for (const key of "   ") {
    // The run before is stopped, and this one is the first of a new worker.
    await Promise.all([page.waitForEvent("worker"), page.keyboard.type(`${key}\n`)]);
    await running(page);
  }
  assert.match(await write(page, "object", QUICK), /^Allowed/);
});

onPage(
  "a slow run takes the last verdict away, and can be stopped",
  link({ ...RUNAWAY, object: QUICK }),
  async (page) => {
    await fill(page, "object", RUNAWAY.object);
    await running(page);
    assert.doesNotMatch(await page.locator("#result").innerText(), /Allowed|passed|As stored/);
    await Promise.all([
      new Promise((closed) => page.workers()[0]?.once("close", closed)),
      page.getByRole("button", { name: "Stop" }).click(),
    ]);
    assert.equal(await headline(page), "Stopped at your request");
    assert.match(await write(page, "object", QUICK), /^Allowed/);
  },
);

onPage("a runaway is stopped by itself, unless the limit is lifted", null, async (page) => {
  await page.clock.install();
  await page.goto(site.url + link(RUNAWAY));
  assert.equal(await headline(page), "Stopped after 10 seconds");
  await page.getByRole("button", { name: "Run with no time limit" }).click();
  await running(page);
  await page.clock.runFor(60_000);
  assert.match(await page.locator("#headline").innerText(), /Running/);
});

onPage("completion outlasts a run that is stopped", null, async (page) => {
  await page.goto(site.url + link(RUNAWAY));
  await running(page);
  await editor(page, "rules")
    .getByText("object.metadata")
    .first()
    .click({ position: { x: 15, y: 5 } });
  await page.keyboard.press("Control+Space");
  await page.waitForTimeout(500);
  // A real click would take the focus from the editor.
  await page.getByRole("button", { name: "Stop" }).dispatchEvent("click");
  await page.getByRole("option", { name: /^object/ }).waitFor();
});

onPage("a download that hangs holds up no other mode", "", async (page) => {
  await page.context().route(/rules_bg/, () => {});
  await choose(page, "Policy");
  await page.locator("#headline").getByText("Loading the engine").waitFor();
  await choose(page, "Expression");
  assert.equal(await headline(page), "false bool");
});

onPage("the release menu fills once a failed download succeeds", null, async (page) => {
  await page.context().route(/\.wasm$/, (route) => route.abort());
  await page.goto(site.url);
  assert.equal(await headline(page), "The engine is not running");
  await page.context().unrouteAll();
  await page.getByRole("button", { name: "Try again" }).click();
  assert.equal(await headline(page), "false bool");
  assert.equal(await page.getByLabel("Kubernetes").inputValue(), "1.34");
  await page.getByLabel("Kubernetes").selectOption("1.31");
});

/** Gives a function that counts how often rules have gone into the engine since it was last called. */
async function countLoads(page: Page): Promise<() => Promise<number>> {
  const [worker] = page.workers();
  assert.ok(worker);
  const counter = await worker.evaluateHandle(() => {
    const [counter, { stringify }] = [{ loads: 0 }, JSON];
    JSON.stringify = (request, replacer) => {
      if (request?.rules) counter.loads++;
      return stringify(request, replacer as never);
    };
    return counter;
  });
  return () =>
    counter.evaluate((kept) => {
      const { loads } = kept;
      kept.loads = 0;
      return loads;
    });
}

const RULES = documents(crd({ v1: ["self.n < 10"] }));
const LARGE_RULES = `${RULES}\n---\n${"# A line of a long description.\n".repeat(5000)}`;

for (const [size, rules] of Object.entries({ small: RULES, large: LARGE_RULES })) {
  const state = { mode: "schema", rules, object: note(1) };
  onPage(
    `${size} rules are not loaded again for a key in the object`,
    link(state),
    async (page) => {
      const loads = await countLoads(page);
      assert.match(await write(page, "object", note(10)), /^Denied/);
      assert.match(await write(page, "object", note(2)), /^Allowed/);
      assert.equal(await loads(), 0);
      await page.getByLabel("Kubernetes").selectOption("1.33");
      await headline(page);
      // Lint, the validator, and lint for a stock cluster.
      assert.equal(await loads(), 3);
    },
  );
}

onPage("a fault in large rules is shown after one load", null, async (page) => {
  await page.clock.install();
  await page.goto(site.url + link({ mode: "schema", rules: LARGE_RULES, object: note(1) }));
  assert.match(await headline(page), /^Allowed/);
  const loads = await countLoads(page);
  // This selects the rule.
  await page.locator(".costs .place").click();
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 5000);
  await page.keyboard.press("x");
  await page.locator("#headline").getByText("would refuse").waitFor();
  assert.notEqual(await underlined(page, "rules"), "");
  assert.equal(await loads(), 1);
});

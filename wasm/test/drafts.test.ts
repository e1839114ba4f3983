// Nothing that was typed or chosen is lost.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { choose, editor, fill, headline, link, write } from "./browser.js";
import { onPage, site } from "./page.js";

const texts = (page: Page, ...names: string[]) =>
  Promise.all(names.map((name) => editor(page, name).innerText()));

async function press(page: Page, name: string, keys: string): Promise<void> {
  await editor(page, name).focus();
  await page.keyboard.press(keys);
}

onPage("the settings outlast an example and a mode", "", async (page) => {
  await choose(page, "Policy");
  await choose(page, "Expression");
  await page.getByLabel("kcel's additions").uncheck();
  await page.getByLabel("Kubernetes").selectOption("1.33");
  for (const [mode, example] of [["Policy"], ["CRD or rule set"], ["Expression", "Port names"]]) {
    await choose(page, mode ?? "", example);
    assert.equal(await page.getByLabel("kcel's additions").isChecked(), false);
    assert.equal(await page.getByLabel("Kubernetes").inputValue(), "1.33");
  }
  assert.equal(await headline(page), "Does not compile");
  await page.getByText("This example needs kcel's additions").waitFor();
});

onPage("a reload keeps every mode's work, up to the last key", null, async (page) => {
  await page.clock.install();
  await page.goto(site.url);
  await write(page, "expression", "40 + 2");
  await choose(page, "Policy");
  await page.getByLabel("User").fill("jo");
  await choose(page, "CRD or rule set");
  await write(page, "object", "kind: Mine");
  await page.waitForURL(/#v2=/);
  // The address is not written again.
  await page.clock.pauseAt((await page.evaluate(() => Date.now())) + 5000);
  await page.keyboard.type("Too");
  await page.reload();
  await page.clock.resume();
  await headline(page);
  assert.deepEqual(await texts(page, "object"), ["kind: MineToo"]);
  await choose(page, "Policy");
  assert.equal(await page.getByLabel("User").inputValue(), "jo");
  await choose(page, "Expression");
  assert.deepEqual(await texts(page, "expression"), ["40 + 2"]);
});

onPage("a link goes before the drafts of its tab", "", async (page) => {
  await write(page, "expression", "'mine'");
  await page.goto("about:blank");
  await page.goto(site.url + link({ expression: "'theirs'" }));
  await headline(page);
  assert.deepEqual(await texts(page, "expression"), ["'theirs'"]);
  await page.getByRole("button", { name: "Undo" }).click();
  assert.deepEqual(await texts(page, "expression"), ["'mine'"]);
});

onPage("undoing an example restores every editor, and the request", "", async (page) => {
  await choose(page, "Policy");
  await fill(page, "rules", "# my rules");
  await fill(page, "object", "# my object");
  await page.getByLabel("User").fill("mine");
  await choose(page, "Policy", "Who may delete");
  const example = await texts(page, "rules", "object");
  await press(page, "object", "ControlOrMeta+z");
  assert.deepEqual(await texts(page, "rules", "object"), ["# my rules", "# my object"]);
  assert.equal(await page.getByLabel("User").inputValue(), "mine");
  assert.equal(await page.getByLabel("Operation").inputValue(), "");
  await page.keyboard.press("ControlOrMeta+Shift+Z");
  assert.deepEqual(await texts(page, "rules", "object"), example);
  await page.getByLabel("Example").press("ControlOrMeta+z");
  // The editors' own histories have come back with them.
  await press(page, "rules", "ControlOrMeta+z");
  const [rules, object] = await texts(page, "rules", "object");
  assert.match(rules ?? "", /ValidatingAdmissionPolicy/);
  assert.equal(object, "# my object");
});

onPage("there is nothing to undo on a fresh page, or in a fresh mode", "", async (page) => {
  const modes = { Expression: "expression", "CRD or rule set": "rules", Policy: "rules" };
  for (const [mode, name] of Object.entries(modes)) {
    await choose(page, mode);
    const before = await headline(page);
    await press(page, name, "ControlOrMeta+z");
    assert.equal(await headline(page), before);
    assert.notEqual(await page.getByLabel("Example").inputValue(), "");
  }
});

// The source as a stock cluster takes it.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { choose, details, headline, link, write } from "./browser.js";
import { onPage } from "./page.js";
import { crd, documents, note } from "./samples.js";

const open = (page: Page) => page.getByText("Stock form, with").click();
const form = (page: Page) => page.locator(".stock pre").innerText();

onPage(
  "an expression's stock form is loaded when asked for, and follows it",
  link({ expression: "dir != ''", variables: "dir: /a" }),
  async (page, requests) => {
    assert.doesNotMatch(await details(page), /Stock form/);
    await write(page, "expression", "path.isAbs(dir)");
    assert.ok(!requests.some((url) => url.includes("exporter_bg")));
    await open(page);
    assert.equal(await form(page), "dir.startsWith('/')");
    await write(page, "expression", "!path.isAbs(dir)");
    await page.getByRole("button", { name: "Copy" }).click();
    await page.getByText("Copied").waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "!dir.startsWith('/')");
    await write(page, "expression", "dir == '' &&\njson.decode(dir) == 1");
    await page.locator(".stock").getByRole("button", { name: "expression:2" }).waitFor();
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

onPage(
  "a stock form that cannot be fetched leaves the result, and can be tried again",
  link({ expression: "path.isAbs(dir)", variables: "dir: /a" }),
  async (page) => {
    await page.context().route(/exporter_bg/, (route) => route.abort());
    await open(page);
    const again = page.getByRole("button", { name: "Try again" });
    await again.waitFor();
    assert.equal(await headline(page), "true bool");
    await page.context().unrouteAll();
    await again.click();
    assert.equal(await form(page), "dir.startsWith('/')");
  },
);

for (const example of ["Port names and duplicates", "Path cleaning in a rule set"]) {
  onPage(`the stock form of "${example}" denies its object too`, "", async (page) => {
    await choose(page, "CRD or rule set", example);
    await open(page);
    const yaml = await form(page);
    await page.getByLabel("kcel's additions").uncheck();
    assert.match(await write(page, "rules", yaml), /^Denied 422 Invalid$/);
    assert.match(await details(page), /Kubernetes 1.34 takes these rules/);
    assert.doesNotMatch(await details(page), /Stock form/);
  });
}

const RULES = documents(crd({ v1: ["self.n > 0", "json.decode('1') == self.n"] }));

onPage(
  "a rule with no stock form is named at its line",
  link({ mode: "schema", rules: RULES, object: note(1) }),
  async (page) => {
    await open(page);
    const line = RULES.split("\n").findIndex((one) => one.includes("json.decode")) + 1;
    assert.equal(await page.locator(".stock .place").innerText(), `rules:${line}`);
    assert.match(await page.locator(".stock").innerText(), /There is none.*json.decode/s);
  },
);

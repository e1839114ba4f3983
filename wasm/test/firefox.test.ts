// The main paths in a second browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { choose, editor, headline, launchFirefox, start, underlined } from "./browser.js";

test("the page works in Firefox", async (context) => {
  const site = await start(launchFirefox);
  context.after(site.stop);
  const page = await site.browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(site.url);
  assert.equal(await headline(page), "false bool");

  await editor(page, "expression").click();
  await page.keyboard.press("Control+a");
  await page.keyboard.type("1 + nope");
  await page.locator("#details").getByText("'nope'").waitFor();
  assert.equal(await underlined(page, "expression"), "nope");

  await choose(page, "CRD or rule set", "An update");
  assert.equal(await headline(page), "Denied 422 Invalid");
  assert.match(await editor(page, "old").innerText(), /size: 1Ti/);

  await choose(page, "Policy", "Who may delete");
  await page.getByRole("button", { name: "Share" }).click();
  await page.locator("#notice:not(:empty)").waitFor();
  const other = await site.browser.newPage();
  await other.goto(await page.evaluate(() => location.href));
  assert.equal(await headline(other), "Denied 403 Forbidden");
  assert.equal(await other.locator("#example").inputValue(), "Who may delete");
});

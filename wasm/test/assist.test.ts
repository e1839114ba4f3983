// Completion and hover in the playground.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { deflateRawSync } from "node:zlib";
import type { Page } from "playwright-core";
import { headline, start } from "./browser.js";
import { read } from "./support.js";

const site = await start();
after(site.stop);

function withState(name: string, state: object, check: (page: Page) => Promise<void>): void {
  test(name, async () => {
    const page = await site.browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(60_000);
    try {
      const link = deflateRawSync(JSON.stringify(state)).toString("base64url");
      await page.goto(`${site.url}#v1=${link}`);
      await headline(page);
      await check(page);
    } finally {
      await page.close();
    }
  });
}

function editor(page: Page, name: string) {
  return page.locator(`[data-editor="${name}"] .cm-content`);
}

/** What is offered for `name`, after `text` has been typed at the end of an editor. */
async function offered(page: Page, where: string, text: string, name: RegExp): Promise<string> {
  await editor(page, where).focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type(text);
  return page.getByRole("listbox").getByRole("option", { name }).innerText();
}

withState(
  "a key with a dash leaves the other keys of its map to complete",
  { expression: "labels", variables: "labels: {app: shop, part-of: store}" },
  async (page) => assert.match(await offered(page, "expression", ".ap", /^app/), /string/),
);

withState("a macro has a hover", { expression: "[1].exists(n, n > 0)" }, async (page) => {
  await editor(page, "expression").getByText("exists").hover();
  assert.match(await page.locator(".hover").innerText(), /^bool\s+.*exists\(/);
});

const WITH_STEPS = `${read("examples/quickstart/crd.yaml").split("openAPIV3Schema:")[0]}openAPIV3Schema:
          type: object
          properties:
            steps: {type: array, items: {type: object}}
          x-kubernetes-validations:
          - rule: self`;

withState(
  "the objects of a schema are called that in completion",
  { mode: "schema", rules: WITH_STEPS },
  async (page) => assert.match(await offered(page, "rules", ".st", /^steps/), /list\(object\)$/),
);

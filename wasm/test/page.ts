// A test on a page of its own, in Chromium.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { BrowserContextOptions, Page } from "playwright-core";
import { headline, start } from "./browser.js";

export const site = await start();
after(site.stop);

/**
 * `check` starts once `fragment` has its result; with `null`, on a page that is still blank.
 * The page must have no errors, and ask for nothing outside its own folder.
 */
export function onPage(
  name: string,
  fragment: string | null,
  check: (page: Page, requests: string[]) => Promise<void>,
  options: BrowserContextOptions = {},
): void {
  test(name, async () => {
    const context = await site.browser.newContext({
      viewport: { width: 1440, height: 900 },
      ...options,
    });
    context.setDefaultTimeout(60_000);
    const [requests, errors]: [string[], string[]] = [[], []];
    context.on("request", (request) => requests.push(request.url()));
    context.on("weberror", (error) => errors.push(error.error().message));
    context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    try {
      const page = await context.newPage();
      if (fragment !== null) {
        await page.goto(site.url + fragment);
        await headline(page);
      }
      await check(page, requests);
    } finally {
      await context.close();
    }
    // A test may cut a download off.
    assert.deepEqual(
      errors.filter((error) => !error.includes("net::ERR_FAILED")),
      [],
    );
    assert.deepEqual(
      requests.filter((url) => !url.startsWith(site.url)),
      [],
    );
  });
}

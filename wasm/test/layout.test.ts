// The page on small screens.

import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { choose, headline } from "./browser.js";
import { onPage } from "./page.js";

const SCREENS = {
  "a phone": { width: 360, height: 740 },
  "a phone on its side": { width: 844, height: 340 },
  "a small phone on its side": { width: 568, height: 300 },
  "a tablet": { width: 1024, height: 640 },
};

/** Scrolls the page and the result to the end, and gives the places at which no verdict is in sight. */
function blindSpots(page: Page): Promise<number[]> {
  return page.evaluate(async () => {
    const isInSight = (line: Element) => {
      const { left, top, width, height } = line.getBoundingClientRect();
      return line.contains(document.elementFromPoint(left + width / 2, top + height / 2));
    };
    const spots = [];
    for (let offset = 0; offset < document.documentElement.scrollHeight; offset += 150) {
      scrollTo(0, offset);
      document.getElementById("details")?.scrollTo(0, offset);
      // The page hears of a scroll after the next frame.
      let tries = 30;
      while (![...document.querySelectorAll(".headline strong")].some(isInSight) && --tries) {
        await new Promise(requestAnimationFrame);
      }
      if (tries === 0) spots.push(offset);
    }
    return spots;
  });
}

for (const [screen, viewport] of Object.entries(SCREENS)) {
  const check = async (page: Page) => {
    for (const mode of ["Expression", "CRD or rule set", "Policy"]) {
      await choose(page, mode);
      await headline(page);
      const width = await page.evaluate(() => document.documentElement.scrollWidth);
      assert.equal(width, viewport.width, mode);
      for (const pane of await page.locator(".pane:has(.cm-scroller:visible)").all()) {
        // The title and five lines.
        assert.ok(((await pane.boundingBox())?.height ?? 0) >= 140, mode);
      }
      assert.deepEqual(await blindSpots(page), [], mode);
    }
  };
  onPage(`each mode fits ${screen}, with the verdict in sight`, "", check, { viewport });
}

// Prints the figures of docs/playground.md.

import { deflateRawSync } from "node:zlib";
import { headline, start } from "./browser.js";
import { read } from "./support.js";

const ROUNDS = 9;

const crd = {
  mode: "schema",
  rules: read("examples/quickstart/crd.yaml"),
  object: read("examples/quickstart/bad.yaml"),
};
const link = `#v1=${deflateRawSync(JSON.stringify(crd)).toString("base64url")}`;

const site = await start();
for (const [name, fragment] of Object.entries({
  "the opening page": "",
  "a link to a CRD": link,
})) {
  const times: number[] = [];
  // The first round has the server compress the files.
  for (let round = 0; round <= ROUNDS; round++) {
    const page = await site.browser.newPage();
    await page.addInitScript(() => {
      new MutationObserver(() => {
        if (document.querySelector("#headline strong")) performance.mark("result");
      }).observe(document, { childList: true, subtree: true });
    });
    await page.goto(site.url + fragment);
    await headline(page);
    const time = await page.evaluate(() => performance.getEntriesByName("result")[0]?.startTime);
    if (round > 0) times.push(Math.round(time ?? Number.NaN));
    await page.close();
  }
  times.sort((a, b) => a - b);
  console.log(`${name}: median ${times[ROUNDS >> 1]} ms, from ${times[0]} to ${times.at(-1)}`);
}
for (const [file, size] of site.served()) console.log(`${Math.round(size / 1000)} kB\t${file}`);
await site.stop();

// Prints the figures of docs/playground.md. Given the files of a CRD and an object, it times keys too.

import { readFileSync } from "node:fs";
import { editor, headline, link, start } from "./browser.js";
import { read } from "./support.js";

const ROUNDS = 9;

const crd = {
  mode: "schema",
  rules: read("examples/quickstart/crd.yaml"),
  object: read("examples/quickstart/bad.yaml"),
};

const site = await start();

function summary(times: number[]): string {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  return `median ${sorted[sorted.length >> 1]} ms, from ${sorted[0]} to ${sorted.at(-1)}`;
}

/** From a key to the first result that is drawn for it. The key is typed and deleted in turn. */
async function timeKeys(rules: string, object: string): Promise<void> {
  const page = await site.browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(site.url + link({ mode: "schema", rules, object }));
  await headline(page);
  const system = await site.browser.newBrowserCDPSession();
  const cpuTime = async () => {
    const { processInfo } = await system.send("SystemInfo.getProcessInfo");
    return processInfo.reduce(
      (sum, one) => sum + (one.type === "renderer" ? one.cpuTime * 1000 : 0),
      0,
    );
  };
  for (const name of ["object", "rules"]) {
    if (name === "rules") await page.locator(".costs .place").first().click();
    else await editor(page, name).getByText("name").first().click();
    // In the rules, the key goes into an expression and breaks it.
    const keys = name === "rules" ? ["ArrowLeft", "ArrowRight", "ArrowRight"] : ["End"];
    for (const key of keys) await page.keyboard.press(key);
    const [times, cpuTimes]: [number[], number[]] = [[], []];
    for (let round = 0; round < 4 * ROUNDS; round++) {
      const pending = await page.evaluateHandle(() => ({
        time: new Promise<number>((resolve) => {
          let pressed = 0;
          addEventListener("keydown", (key) => (pressed = key.timeStamp), {
            capture: true,
            once: true,
          });
          const drawn = () => resolve(performance.now() - pressed);
          const observer = new MutationObserver(() => {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(drawn));
          });
          observer.observe(document.querySelector("#details") ?? document, { childList: true });
        }),
      }));
      const before = await cpuTime();
      await page.keyboard.press(round % 2 ? "Backspace" : "1");
      times.push(await pending.evaluate(({ time }) => time));
      cpuTimes.push((await cpuTime()) - before);
      await headline(page);
    }
    for (const [turn, what] of ["typed", "deleted"].entries()) {
      const [wall, cpu] = [times, cpuTimes].map((all) =>
        summary(all.filter((_, round) => round % 2 === turn)),
      );
      console.log(`a key ${what} in the ${name}: ${wall}; CPU time: ${cpu}`);
    }
  }
}

const [rules, object] = process.argv.slice(2).map((path) => readFileSync(path, "utf8"));
if (rules && object) await timeKeys(rules, object);
for (const [name, fragment] of Object.entries({
  "the opening page": "",
  "a link to a CRD": link(crd),
})) {
  const times: number[] = [];
  // The first round has the server compress the files.
  for (let round = 0; round <= ROUNDS; round++) {
    const page = await site.browser.newPage();
    await page.addInitScript(() => {
      new MutationObserver(() => {
        if (document.querySelector('#result[aria-busy="false"]')) performance.mark("result");
      }).observe(document, { childList: true, subtree: true });
    });
    await page.goto(site.url + fragment);
    await headline(page);
    const time = await page.evaluate(() => performance.getEntriesByName("result")[0]?.startTime);
    if (round > 0) times.push(Math.round(time ?? Number.NaN));
    await page.close();
  }
  console.log(`${name}: ${summary(times)}`);
}
for (const [file, size] of site.served()) console.log(`${Math.round(size / 1000)} kB\t${file}`);
await site.stop();

// The built site on a static server under a base path, and Chromium.

import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, extname, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { chromium, type Page } from "playwright-core";
import { ROOT } from "./support.js";

const SITE = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target", "playground");
const BASE = "/some/base/";

const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".css": "text/css",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

function findChromium(): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env.CHROMIUM ?? onPath.find(existsSync);
  if (!found) throw new Error("install Chromium (apt-get install chromium), or set CHROMIUM");
  return found;
}

export async function start() {
  if (!existsSync(SITE)) throw new Error("run `cargo xtask playground --build-only` first");
  const gzipped = new Map<string, Buffer>();
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://localhost");
    const file = join(SITE, pathname.slice(BASE.length) || "index.html");
    if (!pathname.startsWith(BASE) || !existsSync(file)) return response.writeHead(404).end();
    if (!gzipped.has(file)) gzipped.set(file, gzipSync(readFileSync(file)));
    response.writeHead(200, { "content-type": TYPES[extname(file)], "content-encoding": "gzip" });
    return response.end(gzipped.get(file));
  });
  const browser = await chromium.launch({
    executablePath: findChromium(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  return {
    browser,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${BASE}`,
    /** The gzipped size of each file that has been served. */
    served: () =>
      [...gzipped].map(([file, body]) => [file.slice(SITE.length), body.length] as const),
    async stop() {
      await browser.close();
      server.close();
    },
  };
}

/** The headline, once the result is up to date. */
export function headline(page: Page): Promise<string> {
  return page
    .locator('#result[aria-busy="false"] #headline')
    .innerText()
    .then((text) => text.replace(/\s+/g, " "));
}

export async function choose(page: Page, mode: string, example?: string): Promise<void> {
  await page.locator("#modes").getByText(mode, { exact: true }).click();
  if (example) await page.getByLabel("Example").selectOption(example);
}

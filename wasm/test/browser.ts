// The built site on a static server under a base path, and a browser.

import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, extname, join, resolve } from "node:path";
import { deflateRawSync, gzipSync } from "node:zlib";
import { type Browser, chromium, firefox, type Page } from "playwright-core";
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

/** The first name is that of Debian's package. */
function find(variable: string, ...names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[variable] ?? onPath.find(existsSync);
  if (!found) throw new Error(`install ${names[0]}, or set ${variable}`);
  return found;
}

function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: find("CHROMIUM", "chromium", "chromium-browser", "google-chrome"),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/**
 * The channel has Playwright speak WebDriver BiDi, so that no patched build is needed. From 1.65
 * on, Playwright sends a command that Firefox 153 ESR lacks.
 */
export function launchFirefox(): Promise<Browser> {
  const executablePath = find("FIREFOX", "firefox-esr", "firefox");
  return firefox.launch({ channel: "moz-firefox", executablePath });
}

export async function start(launch = launchChromium) {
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
  const browser = await launch();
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

/** A link of version 1. */
export function link(state: object): string {
  return `#v1=${deflateRawSync(JSON.stringify(state)).toString("base64url")}`;
}

export function editor(page: Page, name: string) {
  return page.locator(`[data-editor="${name}"] .cm-content`);
}

/** Replaces an editor's text, and does not wait for the result. */
export async function fill(page: Page, name: string, text: string): Promise<void> {
  await editor(page, name).focus();
  await page.keyboard.press("ControlOrMeta+a");
  // Pasted: Chromium takes minutes to insert thousands of lines as typed text.
  await editor(page, name).evaluate((content, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", pasted);
    content.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
  }, text);
}

export async function write(page: Page, name: string, text: string): Promise<string> {
  await fill(page, name, text);
  return headline(page);
}

export async function underlined(page: Page, name: string, severity = "error"): Promise<string> {
  const marks = editor(page, name).locator(`.cm-lintRange-${severity}`);
  return (await marks.allTextContents()).join("");
}

export const details = (page: Page) => page.locator("#details").innerText();

// Share links. docs/playground.md gives the format, which old links rely on.

import { BLANK, type State, toState } from "./state.ts";

/** Of the JSON, in bytes. A short link could otherwise unpack to gigabytes. */
const MAX_SIZE = 4 << 20;

/** By version. gzip ends in a checksum, so a link with a changed character is not other content. */
const FORMATS: Record<string, CompressionFormat> = { 1: "deflate-raw", 2: "gzip" };

export async function toFragment(state: State): Promise<string> {
  const { mode, release } = state;
  const given = Object.entries(state).filter(([key, value]) => value !== BLANK[key as keyof State]);
  const json = new Blob([JSON.stringify({ mode, release, ...Object.fromEntries(given) })]);
  if (json.size > MAX_SIZE) throw new Error("it would hold more than 4 MiB");
  const packed = await pipe(json, new CompressionStream("gzip"));
  const base64 = btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(""));
  return `#v2=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Throws an error whose message says what is wrong with the link. */
export async function fromFragment(fragment: string): Promise<State> {
  const [, version = "", payload] = /^#v(\d{1,9})=(.*)$/.exec(fragment) ?? [];
  if (payload === undefined) throw new Error("it is not a share link");
  const format = FORMATS[version];
  if (!format) throw new Error(`it is of version ${version}, and this page reads 1 and 2`);
  try {
    const binary = atob(payload.replaceAll("-", "+").replaceAll("_", "/"));
    const packed = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]);
    const json = await pipe(packed, new DecompressionStream(format));
    return toState(JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(json)));
  } catch (cause) {
    throw cause instanceof RangeError ? cause : new Error("it is cut short or damaged");
  }
}

async function pipe(input: Blob, through: GenericTransformStream): Promise<Uint8Array> {
  const reader = input.stream().pipeThrough<Uint8Array<ArrayBuffer>>(through).getReader();
  const chunks = [];
  let size = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    size += next.value.length;
    if (size > MAX_SIZE) {
      await reader.cancel();
      throw new RangeError("it holds more than 4 MiB");
    }
    chunks.push(next.value);
  }
  return new Uint8Array(await new Blob(chunks).arrayBuffer());
}

// Values on their way into the engine, and out of it.

import type { ExpressionOptions, Input, Type, Value } from "./types.js";

const MAX_DEPTH = 500;

/** JSON text that keeps every digit of a `bigint`. Throws for what has no JSON form. */
export function toText(input: Input, type: Type = "dyn"): string {
  if (input == null) throw new TypeError(`expected text or an object, found ${input}`);
  return typeof input === "string" ? input : toJson(input, type, 0);
}

function toJson(data: unknown, declared: Type, depth: number): string {
  if (depth > MAX_DEPTH) {
    throw new TypeError(`the data is circular, or nests deeper than ${MAX_DEPTH} levels`);
  }
  const type =
    typeof declared === "object" && "optional" in declared ? declared.optional : declared;
  switch (typeof data) {
    case "undefined":
      return "null";
    case "boolean":
    case "string":
      return JSON.stringify(data);
    case "bigint":
      return integer(data, type);
    case "number":
      if (!Number.isFinite(data)) throw new TypeError(`${data} has no JSON form`);
      // Past 2^53 a whole number is no longer exact, so it stays a double.
      return Number.isSafeInteger(data) ? String(data) : data.toExponential();
    case "object":
      return data === null ? "null" : objectToJson(data, type, depth);
    default:
      throw new TypeError(`a ${typeof data} has no JSON form`);
  }
}

function integer(data: bigint, type: Type): string {
  if (BigInt.asIntN(64, data) === data) return String(data);
  // As a JSON number it would be read as a double.
  if (type === "uint") return `"${data}"`;
  throw new TypeError(`${data} does not fit in an int`);
}

/** The type of a list's items, or of the value at `key`. */
function inner(type: Type, key = ""): Type {
  if (typeof type === "string") return "dyn";
  if ("list" in type) return type.list;
  if ("map" in type) return type.map[1];
  return "object" in type && Object.hasOwn(type.object, key) ? (type.object[key] ?? "dyn") : "dyn";
}

function objectToJson(data: object, type: Type, depth: number): string {
  if (data instanceof Uint8Array) {
    return `"${btoa(Array.from(data, (byte) => String.fromCharCode(byte)).join(""))}"`;
  }
  if ("toJSON" in data && typeof data.toJSON === "function") {
    return toJson(data.toJSON(), type, depth + 1);
  }
  if (Array.isArray(data) || data instanceof Set) {
    return `[${Array.from(data, (item) => toJson(item, inner(type), depth + 1)).join()}]`;
  }
  const members = (data instanceof Map ? [...data] : Object.entries(data))
    .filter(([, value]) => value !== undefined)
    .map(
      ([key, value]) =>
        `${JSON.stringify(String(key))}:${toJson(value, inner(type, key), depth + 1)}`,
    );
  return `{${members.join()}}`;
}

/** A value as src/values.rs writes it. */
export type Tagged =
  | null
  | boolean
  | string
  | Tagged[]
  | { bytes: number[] }
  | { map: [Tagged, Tagged][] }
  | { other: string };

export function fromTagged(tagged: Tagged): Value {
  if (tagged === null || typeof tagged === "boolean") return tagged;
  if (typeof tagged === "string") {
    const text = tagged.slice(1);
    if (tagged[0] === "i") return BigInt(text);
    return tagged[0] === "d" ? Number(text.replace("inf", "Infinity")) : text;
  }
  if (Array.isArray(tagged)) return tagged.map(fromTagged);
  if ("other" in tagged) return tagged.other;
  if ("bytes" in tagged) return Uint8Array.from(tagged.bytes);
  return new Map(tagged.map.map(([key, value]) => [fromTagged(key), fromTagged(value)]));
}

/** The same options, with a type for every variable. */
export function declare({ variables = {}, ...options }: ExpressionOptions = {}) {
  const typed = Array.isArray(variables)
    ? Object.fromEntries(variables.map((name) => [name, "dyn"]))
    : structuredClone(variables);
  return { ...options, variables: typed as Record<string, Type> };
}

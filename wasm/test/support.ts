import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Failure, Result } from "kcel";

export const ROOT = resolve(import.meta.dirname, "../..");

export function read(path: string): string {
  return readFileSync(resolve(ROOT, path), "utf8");
}

export function succeeded<T>(result: Result<T>): T {
  if (!result.ok) assert.fail(result.error.message);
  return result;
}

export function failed(result: Result<unknown>): Failure {
  if (result.ok) assert.fail("it succeeded");
  return result.error;
}

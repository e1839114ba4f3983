// Keeps the engine off the page's thread.

import { type Methods, methods } from "./engine.ts";

export interface Call {
  id: number;
  method: keyof Methods;
  parameters: unknown[];
}

export type Answer = { id: number; value: unknown } | { id: number; error: string };

addEventListener("message", async ({ data: { id, method, parameters } }: MessageEvent<Call>) => {
  try {
    const value = await Reflect.apply(methods[method], null, parameters);
    postMessage({ id, value } satisfies Answer);
  } catch (cause) {
    const error = cause instanceof Error ? cause.message : String(cause);
    postMessage({ id, error } satisfies Answer);
  }
});

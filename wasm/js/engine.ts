// A WebAssembly instance: loading it, calling it, and replacing it after a trap.

import type { Failure, Result } from "./types.js";

/** A module's address or bytes, for a bundler that does not follow `new URL`. */
export type WasmSource = URL | string | BufferSource;

/** What wasm-bindgen writes for each module. */
interface Glue {
  default(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  call(method: string, request: string): string;
  __wbg_reset_state(): void;
}

const LONE_SURROGATE = /\p{Surrogate}/gu;

function failure(kind: Failure["kind"], cause: unknown): { ok: false; error: Failure } {
  const message = cause instanceof Error ? cause.message : String(cause);
  const diagnostics = [
    { severity: "error" as const, code: "", message, spans: [], notes: [], help: [] },
  ];
  return { ok: false, error: { kind, message, diagnostics } };
}

async function read(place: URL | string): Promise<Response> {
  if (String(place).startsWith("file:")) {
    // Not an import, which a bundler would try to follow.
    const files = globalThis.process.getBuiltinModule("node:fs/promises");
    return new Response(await files.readFile(new URL(place)));
  }
  const response = await fetch(place);
  if (!response.ok) throw new Error(`cannot load ${place}: HTTP ${response.status}`);
  return response;
}

async function compile(source: WasmSource): Promise<WebAssembly.Module> {
  if (typeof source !== "string" && !(source instanceof URL)) return WebAssembly.compile(source);
  const response = await read(source);
  return response.headers.get("content-type") === "application/wasm"
    ? WebAssembly.compileStreaming(response)
    : WebAssembly.compile(await response.arrayBuffer());
}

/** A function that loads a module once. After a failure, the next call tries again. */
export function loader<T>(glue: Glue, own: () => URL, wrap: (engine: Engine) => T) {
  let loading: Promise<T> | undefined;
  const load = async (source: WasmSource) => {
    await glue.default({ module_or_path: await compile(source) });
    return wrap(new Engine(glue));
  };
  return (source?: WasmSource): Promise<T> => {
    loading ??= load(source ?? own()).catch((cause: unknown) => {
      loading = undefined;
      throw cause;
    });
    return loading;
  };
}

export class Engine {
  readonly #glue: Glue;
  #lastId = 0;

  constructor(glue: Glue) {
    this.#glue = glue;
  }

  releases(): string[] {
    const result = this.call<{ releases: string[] }>("releases", () => ({}));
    if (!result.ok) throw new Error(result.error.message);
    return result.releases;
  }

  /** For completion and hover, which have nothing to say about bad input. */
  find<T>(method: string, request: () => object): T | null {
    const result = this.call<{ found: T | null }>(method, request);
    return result.ok ? result.found : null;
  }

  /** `request` is a function because the caller's data may refuse to be written. */
  call<T>(method: string, request: () => object): Result<T> {
    let text: string;
    try {
      text = JSON.stringify(request(), (_, value: unknown) =>
        typeof value === "string" ? value.replace(LONE_SURROGATE, "\uFFFD") : value,
      );
    } catch (cause) {
      return failure("input", cause);
    }
    try {
      const reply = JSON.parse(this.#glue.call(method, text));
      return "Ok" in reply ? { ok: true, ...reply.Ok } : { ok: false, error: reply.Err };
    } catch (cause) {
      // A trap leaves the instance's memory in any state.
      this.#glue.__wbg_reset_state();
      return failure("internal", `the engine ran out of memory or stack (${cause})`);
    }
  }

  /**
   * Has the engine build something and keep it. The engine forgets what is not used, and all of it
   * after a trap, so `use` builds it again when need be. That is why nothing has to be freed.
   */
  keep<T>(method: string, request: () => object): Result<T & { use: Engine["call"] }> {
    const id = ++this.#lastId;
    let recipe = {};
    const built = this.call<T>(method, () => {
      recipe = structuredClone({ ...request(), id });
      return recipe;
    });
    const use = <U>(action: string, details: () => object): Result<U> => {
      const attempt = () => this.call<U>(action, () => ({ ...details(), id }));
      const result = attempt();
      if (result.ok || (result.error.kind as string) !== "forgotten") return result;
      const rebuilt = this.call(method, () => recipe);
      return rebuilt.ok ? attempt() : rebuilt;
    };
    return built.ok ? { ...built, use } : built;
  }
}

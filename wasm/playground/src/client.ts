// The page's end of the worker.

import type { Methods, Module } from "./engine.ts";
import type { Answer, Call } from "./worker.ts";

export class Client {
  readonly #onLoad: (releases: readonly string[]) => void;
  #worker: Worker | undefined;
  readonly #loads = new Map<Module, Promise<void>>();
  readonly #waiting = new Map<number, (answer: Answer | Error) => void>();
  #lastId = 0;

  constructor(onLoad: (releases: readonly string[]) => void) {
    this.#onLoad = onLoad;
  }

  /** Once this is done, a call that is slow is not waiting for the network. */
  load(module: Module): Promise<void> {
    const loading =
      this.#loads.get(module) ??
      this.call("load", module).then(this.#onLoad, (cause) => {
        this.#loads.delete(module);
        throw cause;
      });
    this.#loads.set(module, loading);
    return loading;
  }

  call<M extends keyof Methods>(
    method: M,
    ...parameters: Parameters<Methods[M]>
  ): ReturnType<Methods[M]> {
    const id = ++this.#lastId;
    this.#worker ??= this.#start();
    this.#worker.postMessage({ id, method, parameters } satisfies Call);
    const answered = new Promise((resolve, reject) => {
      this.#waiting.set(id, (answer) => {
        if (answer instanceof Error) reject(answer);
        else if ("error" in answer) reject(new Error(answer.error));
        else resolve(answer.value);
      });
    });
    return answered as ReturnType<Methods[M]>;
  }

  /** Fails the calls under way. The next call starts a new worker. */
  stop(cause: Error): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const settle of this.#waiting.values()) settle(cause);
    this.#waiting.clear();
    this.#loads.clear();
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Answer>) => {
      this.#waiting.get(data.id)?.(data);
      this.#waiting.delete(data.id);
    };
    worker.onerror = () => this.stop(new Error("the worker could not be started"));
    return worker;
  }
}

// The page's end of the worker.

import type { Methods } from "./engine.ts";
import type { Answer, Call } from "./worker.ts";

type Settle = (answer: Answer) => void;

export class Client {
  #worker: Worker | undefined;
  #waiting = new Map<number, Settle>();
  #lastId = 0;

  call<M extends keyof Methods>(
    method: M,
    ...parameters: Parameters<Methods[M]>
  ): ReturnType<Methods[M]> {
    const id = ++this.#lastId;
    this.#worker ??= this.#start();
    this.#worker.postMessage({ id, method, parameters } satisfies Call);
    const answered = new Promise((resolve, reject) => {
      this.#waiting.set(id, (answer) =>
        "error" in answer ? reject(new Error(answer.error)) : resolve(answer.value),
      );
    });
    return answered as ReturnType<Methods[M]>;
  }

  /** Fails the calls under way. The next call starts a new worker. */
  stop(error: string): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const [id, settle] of this.#waiting) settle({ id, error });
    this.#waiting.clear();
  }

  #start(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Answer>) => {
      this.#waiting.get(data.id)?.(data);
      this.#waiting.delete(data.id);
    };
    worker.onerror = () => this.stop("the worker could not be started");
    return worker;
  }
}

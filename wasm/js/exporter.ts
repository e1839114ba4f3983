import * as glue from "../generated/exporter.js";
import { loader } from "./engine.js";
import type { Exporter } from "./types.js";
import { declare, toText } from "./values.js";

/** Loads the module for stock forms, once. Rejects only if it cannot be fetched. */
export const loadExporter = loader(
  glue,
  () => new URL("../generated/exporter_bg.wasm", import.meta.url),
  (engine): Exporter => ({
    stockForm: (expression, options) =>
      engine.call("stockForm", () => ({ expression, options: declare(options) })),
    export: (rules, options = {}) =>
      engine.call("export", () => {
        const { partial, intoCrds, ...others } = options;
        return { rules: toText(rules), options: others, partial, intoCrds };
      }),
  }),
);

// The package's entry. docs/javascript.md describes it.

export type { WasmSource } from "./engine.js";
export { loadExporter } from "./exporter.js";
export { loadExpressions } from "./expressions.js";
export { loadRules } from "./rules.js";
export type * from "./types.js";

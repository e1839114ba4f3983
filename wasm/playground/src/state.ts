// Everything that the page shows and a link carries.

export const MODES = ["expression", "schema", "policy"] as const;
export type Mode = (typeof MODES)[number];

/** Each is named as the `source` of a span in it. */
export const EDITORS = ["expression", "variables", "rules", "object", "old"] as const;
export type EditorName = (typeof EDITORS)[number];

export const REQUEST_FIELDS = ["operation", "subresource", "user", "groups"] as const;

export const TEXTS = [...EDITORS, ...REQUEST_FIELDS] as const;

export type State = Record<(typeof TEXTS)[number], string> & {
  mode: Mode;
  release: string;
  extensions: boolean;
};

/** What a link means by a member that it leaves out, so this never changes. */
export const BLANK: State = {
  mode: "expression",
  release: "1.34",
  extensions: true,
  expression: "",
  variables: "",
  rules: "",
  object: "",
  old: "",
  operation: "",
  subresource: "",
  user: "",
  groups: "",
};

/** Throws if `given`, which comes from a link or from storage, is no state. */
export function toState(given: Record<string, unknown>): State {
  const members = Object.entries(BLANK).map(([key, blank]) => {
    const value = given[key] ?? blank;
    if (typeof value !== typeof blank) throw new TypeError(key);
    return [key, value];
  });
  const state = Object.fromEntries(members) as State;
  if (!MODES.includes(state.mode)) throw new TypeError("mode");
  return state;
}

export function haveSameRules(a: State, b: State): boolean {
  return a.release === b.release && a.extensions === b.extensions && a.rules === b.rules;
}

/** Whether it has only comments. */
export function isBlank(yaml: string): boolean {
  return !/^[ \t]*[^\s#]/m.test(yaml);
}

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

/** What a version 1 link means by a member that it leaves out, so this never changes. */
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

// What the results of all modes are made of.

import type { Diagnostic, Explanation, Span } from "kcel";
import { type Child, count, el, prose } from "../dom.ts";
import { code } from "../languages.ts";

export type Tone = "good" | "bad" | "warn" | "quiet";

/** A result, ready to be shown. */
export interface View {
  headline: { tone: Tone; title: string; detail?: string };
  sections: Child[];
  /** What to underline. */
  diagnostics: Diagnostic[];
}

/** Moves the cursor to a place in an editor. */
export type Reveal = (span: Span) => void;

/** The most items of one list that are drawn. */
const MOST_SHOWN = 100;

const SOURCES = {
  expression: "expression",
  variables: "variables",
  rules: "rules",
  object: "object",
  old: "old object",
};

export function section(title: string, ...content: Child[]): HTMLElement {
  return el("section", el("h3", title), ...content);
}

export function folded(title: string, content: string): HTMLElement {
  return el("details.folded", el("summary", title), el("pre.block", content));
}

export function list<T>(name: string, items: T[], draw: (item: T) => HTMLElement): HTMLElement {
  const rest = items.length - MOST_SHOWN;
  const drawn = items.slice(0, MOST_SHOWN).map(draw);
  return el(name, ...drawn, rest > 0 && el("li.quiet", `and ${count(rest, "other")}`));
}

export function place(span: Span | undefined, reveal: Reveal): Child {
  if (!span) return undefined;
  const button = el("button.place", `${SOURCES[span.source]}:${span.line}`);
  button.title = `Go to line ${span.line}, column ${span.column}`;
  button.addEventListener("click", () => reveal(span));
  return button;
}

export function problems(diagnostics: Diagnostic[], reveal: Reveal): Child {
  const problem = ({ severity, message, spans, rule, explanation, notes, help }: Diagnostic) =>
    el(
      `li.problem.${severity}`,
      el(
        "div.meta",
        el("span.severity", severity),
        place(spans[0], reveal),
        place(rule?.span, reveal),
      ),
      el("p.message", ...(severity === "advice" ? prose(message) : [message])),
      explanation ? tree(explanation) : rule && el("p.block", code(oneLine(rule.text))),
      ...notes.map((note) => el("p.note", ...prose(note))),
      ...help.map((one) => el("p.note", el("b", "Help: "), ...prose(one))),
    );
  return diagnostics.length > 0 && list("ul.problems", diagnostics, problem);
}

export function oneLine(expression: string): string {
  // A comment ends only at its line's end.
  return expression.includes("//")
    ? expression.trim()
    : expression.trim().replace(/\s*\n\s*/g, " ");
}

export function tree(explanation: Explanation): HTMLElement {
  return el("ul.steps.block", step(explanation));
}

function step({ text, value, error, element, causes }: Explanation): HTMLElement {
  const tone = { true: ".good", false: ".bad" }[String(value)] ?? "";
  const variables = element?.variables.map(([name, value]) => `${name} = ${value}`).join(", ");
  return el(
    "li",
    element && el("p.element", `at index ${element.index}: ${variables}`),
    el(
      "p",
      code(oneLine(text)),
      " ",
      value === undefined
        ? el("span.value.bad", `error: ${error}`)
        : el(`span.value${tone}`, value),
    ),
    causes.length > 0 && list("ul", causes, step),
  );
}

/** Spreads JSON over lines without parsing it, which would round large integers. */
export function indented(json: string): string {
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(depth)}`;
  return json.replace(/"(?:[^"\\]|\\.)*"?|\{\}|\[\]|[{}[\],:]/g, (token) => {
    if (token.length > 1) return token;
    if (token === ":") return ": ";
    if ("{[".includes(token)) depth += 1;
    if ("}]".includes(token)) depth -= 1;
    return "}]".includes(token) ? newLine() + token : token + newLine();
  });
}

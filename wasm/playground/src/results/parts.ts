// What the results of all modes are made of.

import type { Diagnostic, Explanation, Span } from "kcel";
import { button, type Child, count, el, prose } from "../dom.ts";
import { code } from "../languages.ts";

export interface Headline {
  /** `warn` is a yes with a doubt; `unsure` is neither yes nor no. */
  tone: "good" | "bad" | "warn" | "unsure" | "quiet" | "busy";
  title: string;
  detail?: string;
}

/** A result, ready to be shown. */
export interface View {
  headline: Headline;
  /** From top to bottom. `section` and `folded` make them. */
  sections: Child[];
  /** What to underline. */
  diagnostics: Diagnostic[];
}

/** Moves the cursor to a place in an editor. */
export type Reveal = (span: Span) => void;

/** The most items of one list that are drawn at a time. */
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

/** The content is made when it is first opened. Numbers aside, its title keeps it open in the next result. */
export function folded(title: string, content: () => Child): HTMLElement {
  const fold = el("details.folded", el("summary", title)) as HTMLDetailsElement;
  fold.dataset.title = title.replace(/[\d,]|s\b/g, "");
  fold.addEventListener("toggle", () => {
    if (fold.open && fold.childNodes.length === 1) fold.append(el("div", content()));
  });
  return fold;
}

export function foldedText(title: string, text: string): HTMLElement {
  return folded(title, () => el("pre.block", text));
}

export function list<T>(
  name: string,
  items: T[],
  draw: (item: T) => HTMLElement,
  most = MOST_SHOWN,
): HTMLElement {
  const from = (start: number, end: number): HTMLElement[] => {
    const drawn = items.slice(start, end).map(draw);
    if (end >= items.length) return drawn;
    const showMore = () => more.replaceWith(...from(end, end + MOST_SHOWN));
    const more = el("li.more", button(`Show ${count(items.length - end, "other")}`, showMore));
    return [...drawn, more];
  };
  return el(name, ...from(0, most));
}

export function place(span: Span | undefined, reveal: Reveal): Child {
  if (!span) return undefined;
  const link = button(`${SOURCES[span.source]}:${span.line}`, () => reveal(span), "button.place");
  link.title = `Go to line ${span.line}, column ${span.column}`;
  return link;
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

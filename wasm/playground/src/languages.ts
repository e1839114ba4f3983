// Colours for CEL, alone and inside YAML. The engine is in the worker, and colours cannot wait for it.

import { yamlLanguage } from "@codemirror/lang-yaml";
import { LanguageSupport, StreamLanguage } from "@codemirror/language";
import { type Input, parseMixed, type SyntaxNodeRef } from "@lezer/common";
import { highlightCode, tagHighlighter, tags } from "@lezer/highlight";
import { el } from "./dom.ts";

const EXPRESSION_KEY = /^(rule|when|expression|(message|value|field)Expression|forEach)$/;

const TOKENS: [RegExp, string][] = [
  [/^\/\/.*/, "comment"],
  [/^[bB]?[rR]("[^"]*"?|'[^']*'?)/, "string"],
  [/^[bB]?("(\\.|[^"\\])*"?|'(\\.|[^'\\])*'?)/, "string"],
  [/^(0x[\da-fA-F]+|\d+(\.\d+)?([eE][+-]?\d+)?)[uU]?/, "number"],
  [/^(true|false|null|in)\b/, "keyword"],
  [/^\w+(?=\s*\()/, "variableName.function"],
  [/^\w+/, "variableName"],
  [/^\.\??\w+\b(?!\s*\()/, "variableName.special"],
  [/^[-+*/%!=<>&|?:]+/, "operator"],
];

export const cel = StreamLanguage.define({
  name: "cel",
  token(stream) {
    const found = TOKENS.find(([pattern]) => stream.match(pattern));
    if (!found) stream.next();
    return found?.[1] ?? null;
  },
  languageData: { commentTokens: { line: "//" } },
});

function expressionIn(node: SyntaxNodeRef, input: Input) {
  const isBlock = node.name === "BlockLiteralContent";
  const isQuoted = node.name === "QuotedLiteral";
  if (!isBlock && !isQuoted && node.name !== "Literal") return null;
  const pair = isBlock ? node.node.parent?.parent : node.node.parent;
  const key = pair?.name === "Pair" ? pair.firstChild : null;
  if (!key || !EXPRESSION_KEY.test(input.read(key.from, key.to))) return null;
  const [from, to] = isQuoted ? [node.from + 1, node.to - 1] : [node.from, node.to];
  if (from >= to) return null;
  return isQuoted ? { parser: cel.parser, overlay: [{ from, to }] } : { parser: cel.parser };
}

export const data = new LanguageSupport(yamlLanguage);
export const rules = new LanguageSupport(
  yamlLanguage.configure({ wrap: parseMixed(expressionIn) }),
);

export const highlighter = tagHighlighter([
  { tag: tags.comment, class: "t-comment" },
  { tag: tags.string, class: "t-string" },
  { tag: tags.number, class: "t-number" },
  { tag: tags.keyword, class: "t-keyword" },
  { tag: tags.function(tags.variableName), class: "t-function" },
  { tag: tags.special(tags.variableName), class: "t-field" },
  { tag: tags.variableName, class: "t-name" },
  { tag: tags.propertyName, class: "t-key" },
  { tag: tags.operator, class: "t-keyword" },
  { tag: [tags.punctuation, tags.meta, tags.special(tags.string)], class: "t-punctuation" },
]);

/** Longer code is shown without colours. */
const MAX_COLOURED = 20_000;

export function code(text: string): HTMLElement {
  if (text.length > MAX_COLOURED) return el("code", text);
  const element = el("code");
  const put = (part: string, style = "") =>
    element.append(style ? el(`span.${style}`, part) : part);
  highlightCode(text, cel.parser.parse(text), highlighter, put, () => put("\n"));
  return element;
}

// The result of the expression mode.

import type { Diagnostic, Explanation, Failure } from "kcel";
import { type Child, el } from "../dom.ts";
import type { Evaluated } from "../engine.ts";
import { code } from "../languages.ts";
import { bar, costSection, RUN_LIMIT } from "./costs.ts";
import {
  foldedText,
  type Headline,
  indented,
  problems,
  type Reveal,
  section,
  tree,
  type View,
} from "./parts.ts";

const FAILURES: Record<Failure["kind"], Headline> = {
  input: { tone: "unsure", title: "The input cannot be used" },
  compile: { tone: "bad", title: "Does not compile" },
  evaluation: { tone: "bad", title: "Evaluation failed" },
  limit: { tone: "unsure", title: "No result", detail: "over a limit of kcel's, not the server's" },
  internal: { tone: "unsure", title: "No result", detail: "the engine gave up" },
};

const TOO_COSTLY: Headline = { tone: "bad", title: "Over the server's limit on cost" };

/** In characters. */
const LONGEST_SHOWN = 100_000;

function cut(text: string): string {
  return text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
}

/** A long list or map, with a line for each of its members. */
function spread(value: string): string {
  if (value.length < 60 || !/^[[{]/.test(value)) return value;
  let depth = 0;
  return value.replace(/"(?:[^"\\]|\\.)*"?|[{}[\]]|, /g, (token) => {
    if ("{[".includes(token)) return ++depth === 1 ? `${token}\n  ` : token;
    if ("}]".includes(token)) return --depth === 0 ? `\n${token}` : token;
    return token === ", " && depth === 1 ? ",\n  " : token;
  });
}

export function expressionView(
  outcome: Evaluated,
  source: string,
  reveal: Reveal,
  stockForm: Child,
): View {
  const { headline, sections, diagnostics } = resultView(outcome, source, reveal);
  return {
    headline,
    sections: [problems(outcome.advice, reveal), ...sections, outcome.usesAdditions && stockForm],
    diagnostics: [...diagnostics, ...outcome.advice],
  };
}

function resultView(outcome: Evaluated, source: string, reveal: Reveal): View {
  const { result, estimate, explanation } = outcome;
  if (!result) {
    return {
      headline: { tone: "quiet", title: "Type an expression" },
      sections: [],
      diagnostics: [],
    };
  }
  const why = explanation?.causes.length ? section("Why", tree(explanation)) : undefined;
  if (!result.ok) {
    const { kind, diagnostics: given } = result.error;
    const diagnostics = given.map((one) => (explanation ? placed(one, explanation, source) : one));
    const sections = [problems(diagnostics, reveal), why];
    const headline = given[0]?.code === "cost-limit" ? TOO_COSTLY : FAILURES[kind];
    return { headline, sections, diagnostics };
  }
  const { text, type, json, cost } = result.evaluation;
  const isBool = type === "bool";
  const costs = costSection(
    "Variables have no schema here, so the estimate knows no bound on their sizes.",
    estimate && bar("Estimated", Number(estimate.max)),
    bar("Actual", cost, RUN_LIMIT),
  );
  return {
    headline: {
      tone: text === "false" ? "bad" : "good",
      title: isBool ? text : "Evaluated",
      detail: type,
    },
    sections: [
      !isBool &&
        el(
          "div",
          el("p.block.result", code(spread(cut(text)))),
          foldedText("As JSON", indented(cut(json))),
        ),
      why,
      costs,
    ],
    diagnostics: [],
  };
}

/** An evaluation error lies in the innermost step that has it. */
function placed(diagnostic: Diagnostic, step: Explanation, source: string): Diagnostic {
  const inner = step.causes.find((cause) => cause.error === diagnostic.message);
  if (inner) return placed(diagnostic, inner, source);
  const { from, to } = step;
  const lines = source.slice(0, from).split("\n");
  const [line, column] = [lines.length, (lines.at(-1)?.length ?? 0) + 1];
  return { ...diagnostic, spans: [{ source: "expression", from, to, line, column }] };
}

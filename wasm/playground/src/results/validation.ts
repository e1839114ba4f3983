// The result of the two modes that judge an object.

import type { Diagnostic, Lint, Verdict } from "kcel";
import { type Child, el } from "../dom.ts";
import type { Validated } from "../engine.ts";
import type { State } from "../state.ts";
import { acceptance, usesAdditions } from "./acceptance.ts";
import { ruleCosts } from "./costs.ts";
import { headline, subject } from "./headline.ts";
import { differences } from "./mutations.ts";
import { foldedText, indented, list, problems, type Reveal, section, type View } from "./parts.ts";

/** What steps.ts has found so far. */
export interface Findings {
  lints: Lint[];
  validated?: Validated;
  /** Lint with no additions. */
  stock?: Lint[];
}

export function validationView(
  findings: Findings,
  state: State,
  reveal: Reveal,
  stockForm?: Child,
): View {
  const { lints, validated } = findings;
  const verdicts = validated?.verdicts ?? [];
  const areRefused = validated?.failure !== undefined || lints.some((lint) => !lint.allowed);
  const ofRules = aboutRules(findings);
  const accepted = acceptance(findings, state.release, ofRules, reveal);
  const aboutThem = [
    ...accepted,
    !areRefused && usesAdditions(findings) && stockForm,
    problems(ofRules, reveal),
  ];
  const rules = aboutThem.some(Boolean) && section("The rules", ...aboutThem);
  const isTagged = areRefused || verdicts.length > 1;
  const objects =
    verdicts.length > 0 && list("ul.verdicts", verdicts, (one) => judged(one, isTagged, reveal));
  const costs = ruleCosts(lints, verdicts, reveal);
  return {
    headline: headline(findings),
    sections: areRefused
      ? [rules, objects && section("If the rules were in force", objects), costs]
      : [objects, rules, costs],
    diagnostics: [...ofRules, ...verdicts.flatMap((verdict) => verdict.diagnostics)],
  };
}

/** Loading and lint often find the same error in other words, and the same advice in the same. */
function aboutRules({ lints, validated }: Findings): Diagnostic[] {
  const linted = lints.flatMap((lint) => lint.diagnostics);
  const key = ({ severity, spans: [span], message }: Diagnostic) =>
    severity === "error" && span ? span.from : `${span?.from} ${message}`;
  const known = new Set(linted.map(key));
  const loading = [...(validated?.failure?.diagnostics ?? []), ...(validated?.advice ?? [])];
  return [...linted, ...loading.filter((one) => !known.has(key(one)))];
}

function tag({ undecided, allowed }: Verdict): HTMLElement {
  if (undecided) return el("span.tag.warn", "no verdict");
  return allowed ? el("span.tag.good", "allowed") : el("span.tag.bad", "denied");
}

function judged(verdict: Verdict, isTagged: boolean, reveal: Reveal): HTMLElement {
  const { undecided, errors, warnings, auditAnnotations, diagnostics, stored } = verdict;
  const words = [
    ...errors.map(({ field, message }) => (field ? `${field}: ${message}` : message)),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  const annotations = auditAnnotations.map(([key, value]) => `${key}: ${value}`);
  return el(
    "li",
    isTagged && el("p.subject", tag(verdict), " ", subject(verdict)),
    differences(verdict.mutations, reveal),
    problems(diagnostics, reveal),
    !undecided && words.length > 0 && foldedText("In the server's words", words.join("\n\n")),
    annotations.length > 0 && foldedText("Audit annotations", annotations.join("\n")),
    stored && foldedText("As stored, after pruning, defaulting and mutation", indented(stored)),
  );
}

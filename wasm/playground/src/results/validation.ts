// The result of the two modes that judge an object.

import type { Diagnostic, Verdict } from "kcel";
import { type Child, count, el } from "../dom.ts";
import type { Validated } from "../engine.ts";
import { ruleCosts } from "./costs.ts";
import { differences } from "./mutations.ts";
import { folded, indented, list, problems, type Reveal, section, type View } from "./parts.ts";

export function validationView(outcome: Validated, release: string, reveal: Reveal): View {
  const { lints, verdicts } = outcome;
  const ofRules = aboutRules(outcome);
  const rules =
    lints.length + ofRules.length > 0 &&
    section("The rules", acceptance(outcome, release), problems(ofRules, reveal));
  const objects = (verdict: Verdict) => judged(verdict, verdicts.length > 1, reveal);
  const costs = ruleCosts(
    lints,
    verdicts.flatMap((verdict) => verdict.rules ?? []),
    reveal,
  );
  const ofObjects = verdicts.length > 0 && list("ul.verdicts", verdicts, objects);
  return {
    headline: headline(outcome),
    sections: areRefused(outcome)
      ? [rules, ofObjects && section("The object", ofObjects), costs]
      : [ofObjects, rules, costs],
    diagnostics: [...ofRules, ...verdicts.flatMap((verdict) => verdict.diagnostics)],
  };
}

function areRefused({ failure, lints }: Validated): boolean {
  return failure !== undefined || lints.some((lint) => !lint.allowed);
}

/** Loading and lint often find the same fault, in other words. */
function aboutRules({ lints, failure, advice }: Validated): Diagnostic[] {
  const linted = lints.flatMap((lint) => lint.diagnostics);
  const key = ({ severity, spans, message }: Diagnostic) =>
    `${severity} ${spans[0]?.from ?? message}`;
  const known = new Set(linted.map(key));
  const loading = [...(failure?.diagnostics ?? []), ...advice];
  return [...linted, ...loading.filter((one) => !known.has(key(one)))];
}

function headline(outcome: Validated): View["headline"] {
  const { failure, verdicts, isUpdate } = outcome;
  const [first] = verdicts;
  const denied = verdicts.filter((verdict) => !verdict.allowed).length;
  const warnings = verdicts.flatMap((verdict) => verdict.warnings).length;
  if (failure) return { tone: "bad", title: "The rules do not load" };
  if (areRefused(outcome)) return { tone: "bad", title: "The server would refuse these rules" };
  if (!first) return { tone: "quiet", title: "Give an object to check" };
  if (denied > 0 && verdicts.length > 1) {
    return { tone: "bad", title: "Denied", detail: `${denied} of ${verdicts.length} objects` };
  }
  if (first.status) {
    return { tone: "bad", title: "Denied", detail: `${first.status.code} ${first.status.reason}` };
  }
  if (warnings > 0) return { tone: "warn", title: "Allowed", detail: count(warnings, "warning") };
  const detail = verdicts.length > 1 ? count(verdicts.length, "object") : subject(first);
  return {
    tone: "good",
    title: "Allowed",
    detail: isUpdate ? `${detail}, with an old object` : detail,
  };
}

function subject({ kind, name }: Verdict): string {
  return `${kind} ${name}`.trim() || "An unreadable document";
}

function judged(verdict: Verdict, isOneOfMany: boolean, reveal: Reveal): HTMLElement {
  const { allowed, errors, warnings, auditAnnotations, diagnostics, stored } = verdict;
  const words = [
    ...errors.map(({ field, message }) => (field ? `${field}: ${message}` : message)),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
  const annotations = auditAnnotations.map(([key, value]) => `${key}: ${value}`);
  const tag = allowed ? el("span.tag.good", "allowed") : el("span.tag.bad", "denied");
  return el(
    "li",
    isOneOfMany && el("p.subject", tag, " ", subject(verdict)),
    differences(verdict.mutations, reveal),
    problems(diagnostics, reveal),
    words.length > 0 && folded("In the server's words", words.join("\n\n")),
    annotations.length > 0 && folded("Audit annotations", annotations.join("\n")),
    stored && folded("As stored, after pruning, defaulting and mutation", indented(stored)),
  );
}

function acceptance(outcome: Validated, release: string): Child {
  const { lints, needsAdditions } = outcome;
  const judged = lints.filter((lint) => !lint.skipped);
  if (areRefused(outcome) || judged.length === 0) return undefined;
  const say = (tag: HTMLElement, text: string) => el("p.acceptance", tag, " ", text);
  if (judged.some((lint) => lint.kind === "RuleSet")) {
    return say(el("span.tag", "kcel"), "A cluster enforces a rule set through kcel's webhook.");
  }
  if (needsAdditions) {
    return say(el("span.tag.warn", "additions"), "A stock cluster would refuse these rules.");
  }
  if (judged.some((lint) => lint.kind === "CustomResourceDefinition" && !lint.oldestRelease)) {
    return say(el("span.tag.warn", "additions"), "A stock cluster would ignore part of this.");
  }
  const isUnserved = ({ severity, message }: Diagnostic) =>
    severity === "advice" && message.includes("mutating policies");
  if (judged.some((lint) => lint.diagnostics.some(isUnserved))) {
    return say(el("span.tag.warn", "off"), `A stock cluster of ${release} lacks this version.`);
  }
  const oldest = judged.length === 1 ? judged[0]?.oldestRelease : undefined;
  const newest = judged[0]?.newestRelease;
  const since = oldest ? ` They work on ${oldest} ${newest ? `to ${newest}` : "and later"}.` : "";
  return say(el("span.tag.good", "accepted"), `Kubernetes ${release} takes these rules.${since}`);
}

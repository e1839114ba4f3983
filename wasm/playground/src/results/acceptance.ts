// What a cluster would make of the rules themselves.

import type { Diagnostic, Lint } from "kcel";
import { type Child, el } from "../dom.ts";
import { folded, problems, type Reveal } from "./parts.ts";
import type { Findings } from "./validation.ts";

/** A rule set never goes to the server. */
function forServer(lints: Lint[]): Lint[] {
  return lints.filter(({ kind, skipped }) => !skipped && kind !== "RuleSet");
}

const areAllowed = (lints: Lint[]) => forServer(lints).every(({ allowed }) => allowed);

/** Whether a stock cluster would refuse what only the additions let through. */
export function needsAdditions({ lints, stock = lints }: Findings): boolean {
  return areAllowed(lints) && !areAllowed(stock);
}

/** Whether a stock cluster would refuse or ignore some of them. */
export function usesAdditions(findings: Findings): boolean {
  const { lints, stock = [] } = findings;
  return hasRuleSet(lints) || needsAdditions(findings) || hasCode(stock, "addition");
}

const hasRuleSet = (lints: Lint[]) => lints.some(({ kind }) => kind === "RuleSet");

function hasCode(lints: Lint[], code: string): boolean {
  return forServer(lints).some((lint) => lint.diagnostics.some((one) => one.code === code));
}

function say(tone: string, tag: string, text: string): HTMLElement {
  return el("p.acceptance", el(`span.tag.${tone}`, tag), " ", text);
}

/** `shown` is what has been said of the rules already. */
export function acceptance(
  findings: Findings,
  release: string,
  shown: Diagnostic[],
  reveal: Reveal,
): Child[] {
  const { lints, stock = [] } = findings;
  const key = ({ message, spans }: Diagnostic) => `${spans[0]?.from} ${message}`;
  const known = new Set(shown.map(key));
  const own = forServer(stock).flatMap((lint) => lint.diagnostics);
  const further = own.filter((one) => !known.has(key(one)));
  const needs = stock.flatMap((lint) => lint.needs);
  const what = hasRuleSet(lints) ? "the other rules" : "these rules";
  return [
    hasRuleSet(lints) &&
      say("quiet", "kcel", "A cluster needs a rule set's stock form, or kcel's webhook."),
    forServer(lints).length > 0 && ofCluster(findings, release, what),
    areAllowed(lints) &&
      further.length > 0 &&
      folded("What a stock cluster would say", () => problems(further, reveal)),
    needs.length > 0 && folded("Why no earlier release", () => problems(needs, reveal)),
  ];
}

function ofCluster(findings: Findings, release: string, what: string): Child {
  const { lints, stock } = findings;
  if (!stock) return areAllowed(lints) && say("quiet", "…", "Checking for a stock cluster.");
  const range = releases(forServer(stock));
  if (!areAllowed(lints)) return range && say("warn", "release", range);
  if (needsAdditions(findings)) {
    return say("warn", "additions", `A stock cluster of ${release} would refuse ${what}.${range}`);
  }
  if (hasCode(stock, "addition")) {
    return say("warn", "additions", `A stock cluster would ignore part of ${what}.`);
  }
  if (hasCode(stock, "needs-release")) {
    return say("warn", "off", `A stock cluster of ${release} lacks this version.`);
  }
  return say("good", "accepted", `Kubernetes ${release} takes ${what}.${range}`);
}

/** A sentence on the releases that take all of them. It is known only for CRDs. */
function releases(lints: Lint[]): string {
  const oldest = lints.flatMap((lint) => lint.oldestRelease ?? []).sort();
  const [newest] = lints.flatMap((lint) => lint.newestRelease ?? []).sort();
  if (oldest.length < lints.length) return "";
  return ` They work on ${oldest.at(-1)} ${newest ? `to ${newest}` : "and later"}.`;
}

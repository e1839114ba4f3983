// Bars for cost against the budget.

import type { Lint, RuleEstimate, RuleUse } from "kcel";
import { type Child, count, el } from "../dom.ts";
import { code } from "../languages.ts";
import { list, oneLine, place, type Reveal, section } from "./parts.ts";

/** What one evaluation may cost. */
export const RUN_LIMIT = 1_000_000;

/** The checker's estimates saturate; nothing with a real bound comes near this. */
const UNBOUNDED = 1e18;

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

/** What a CRD's rule may be estimated at, and so the longest track. */
const FULL_SCALE = 10_000_000;

/** The scale is logarithmic, or nearly every bar would be empty. */
function length(cost: number, whole: number): string {
  return `${Math.min(1, Math.log1p(cost) / Math.log1p(whole)) * 100}%`;
}

/** The track ends at the limit. With no limit, an estimate is only information. */
export function bar(label: string, cost: number, limit?: number): HTMLElement {
  const end = limit ?? FULL_SCALE;
  const used = limit ? cost / limit : 0;
  const tone = used > 1 ? "bad" : used > 0.5 ? "warn" : label.toLowerCase();
  const fill = el(`span.${tone}`);
  fill.style.width = length(cost, end);
  const amount = cost < 1e7 ? cost.toLocaleString("en") : cost.toExponential(1).replace("+", "");
  const figure = cost >= UNBOUNDED ? "no bound" : amount;
  const track = el("span.track", fill);
  track.style.width = length(end, FULL_SCALE);
  track.ariaHidden = "true";
  const share = limit !== undefined && el("span.quiet", ` / ${compact.format(limit)}`);
  return el("div.bar", el("span.quiet", label), track, el("span.figure", figure, share));
}

export function costSection(note: string, ...content: Child[]): HTMLElement {
  return section("Cost", ...content, el("p.note", `${note} The bars are logarithmic.`));
}

interface Row {
  rule: RuleEstimate | RuleUse;
  estimate?: RuleEstimate;
  use?: RuleUse;
}

/** One row for each rule: the loaded ones in the order of the text, then the built-in ones. */
function rows(estimates: RuleEstimate[], uses: RuleUse[]): Row[] {
  const key = (rule: Row["rule"]) => rule.span?.from ?? rule.text;
  const byRule = new Map<number | string, Row>();
  for (const estimate of estimates) byRule.set(key(estimate), { rule: estimate, estimate });
  for (const use of uses) {
    const row = byRule.get(key(use)) ?? { rule: use };
    byRule.set(key(use), { ...row, use: row.use ? add(row.use, use) : use });
  }
  const order = ({ rule }: Row) => rule.span?.from ?? Number.MAX_SAFE_INTEGER;
  const failures = ({ use }: Row) => use?.failures ?? 0;
  return [...byRule.values()].sort((a, b) => order(a) - order(b) || failures(b) - failures(a));
}

function add(one: RuleUse, other: RuleUse): RuleUse {
  return {
    ...one,
    runs: one.runs + other.runs,
    failures: one.failures + other.failures,
    cost: one.cost + other.cost,
    highestCost: Math.max(one.highestCost, other.highestCost),
  };
}

function outcome({ runs, failures }: RuleUse): HTMLElement {
  if (runs === 0) return el("span.tag", "did not run");
  if (failures === 0) return el("span.tag.good", runs > 1 ? `passed ${runs} times` : "passed");
  return el("span.tag.bad", runs > 1 ? `failed ${failures} of ${runs}` : "failed");
}

export function ruleCosts(lints: Lint[], uses: RuleUse[], reveal: Reveal): Child {
  const estimates = lints.flatMap((lint) => lint.estimates);
  const isLimited = lints.some((lint) => lint.kind !== "RuleSet" && lint.estimates.length > 0);
  const draw = ({ rule, estimate, use }: Row) =>
    el(
      "li",
      el("p.rule", code(oneLine(rule.text))),
      el("div.meta", use && outcome(use), place(rule.span, reveal)),
      estimate &&
        bar("Estimated", Number(estimate.total), isLimited ? Number(estimate.limit) : undefined),
      use && use.runs > 0 && bar("Actual", use.highestCost, RUN_LIMIT),
    );
  const all = rows(estimates, uses);
  const own = all.filter(({ rule }) => rule.span);
  const builtIn = all.filter(({ rule }) => !rule.span);
  const summary = el("summary", `${count(builtIn.length, "built-in rule")} ran`);
  const note = isLimited
    ? "The estimate is for the largest object that fits the schema; over the limit, the CRD is refused."
    : "Only a CRD's rules are held to an estimate.";
  return (
    all.length > 0 &&
    costSection(
      `${note} Actual is the costliest run; with the additions, each error adds to it.`,
      list("ul.costs", own, draw),
      builtIn.length > 0 && el("details.folded", summary, list("ul.costs", builtIn, draw)),
    )
  );
}

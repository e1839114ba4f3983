// Bars for cost against the budget.

import type { Lint, RuleEstimate, RuleUse, Verdict } from "kcel";
import { type Child, count, el } from "../dom.ts";
import { code } from "../languages.ts";
import { folded, list, oneLine, place, type Reveal, section } from "./parts.ts";

/** What one evaluation may cost. */
export const RUN_LIMIT = 1_000_000;

/** The checker's estimates saturate; nothing with a real bound comes near this. */
const UNBOUNDED = 2 ** 59;

/** The rows that are drawn until more are asked for. */
const FIRST_ROWS = 12;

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
  estimate?: number;
  /** Only a CRD's rule has one. */
  limit?: number;
  use?: RuleUse;
}

const placeOf = (rule: Row["rule"]) => rule.span?.from ?? rule.text;

/** One for each rule of the objects' kinds and versions; with no object, for every rule. */
function rows(lints: Lint[], verdicts: Verdict[]): Row[] {
  const isFor = ({ kind, version }: RuleEstimate) =>
    verdicts.some((one) => one.kind === kind && one.apiVersion.split("/").at(-1) === version);
  const byPlace = new Map<number | string, Row>();
  for (const { kind, estimates } of lints) {
    for (const rule of estimates.filter((one) => verdicts.length === 0 || isFor(one))) {
      // A definition has an estimate for each of its uses.
      const estimate = Math.max(Number(rule.total), byPlace.get(placeOf(rule))?.estimate ?? 0);
      const isLimited = kind === "CustomResourceDefinition";
      byPlace.set(placeOf(rule), {
        rule,
        estimate,
        ...(isLimited && { limit: Number(rule.limit) }),
      });
    }
  }

  const estimated = new Set(lints.flatMap((lint) => lint.estimates.map(placeOf)));
  const policies = new Set(
    lints.flatMap(({ kind, name }) => (kind.endsWith("Policy") ? name : [])),
  );
  const idle = new Map<string, RuleUse>();
  for (const { kind, rules = [] } of verdicts) {
    for (const use of rules) {
      const isPolicy = policies.has(use.subject);
      // An idle rule is placed in any one version, so its estimate has the row if there is one.
      const hasRow = isPolicy || (use.subject === kind && !estimated.has(placeOf(use)));
      if (use.runs === 0) idle.set(use.text, use);
      if (use.runs === 0 && !hasRow) continue;
      const row = byPlace.get(placeOf(use)) ?? { rule: use };
      byPlace.set(placeOf(use), { ...row, use: row.use ? add(row.use, use) : use });
    }
  }
  return [...byPlace.values()].map((row) => {
    const use = row.use ?? idle.get(row.rule.text);
    return use ? { ...row, use } : row;
  });
}

/** What failed, what is over its limit, what ran, and the rest. */
function rank({ use, estimate = 0, limit = Infinity }: Row): number {
  return [use?.failures, estimate > limit, use?.runs, true].findIndex(Boolean);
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

export function ruleCosts(lints: Lint[], verdicts: Verdict[], reveal: Reveal): Child {
  const draw = ({ rule, estimate, limit, use }: Row) => {
    const text = el("p.rule", code(oneLine(rule.text)));
    text.title = rule.text;
    return el(
      "li",
      text,
      el("div.meta", use && outcome(use), place(rule.span, reveal)),
      estimate !== undefined && bar("Estimated", estimate, limit),
      use && use.runs > 0 && bar("Actual", use.highestCost, RUN_LIMIT),
    );
  };
  const start = ({ rule }: Row) => rule.span?.from ?? Number.MAX_SAFE_INTEGER;
  const judged = verdicts.filter((verdict) => verdict.rules);
  const all = rows(lints, judged).sort((a, b) => rank(a) - rank(b) || start(a) - start(b));
  const isShown = (row: Row) => row.rule.span || row.use?.failures;
  const builtIn = all.filter((row) => !isShown(row));
  const note = all.some((row) => row.limit)
    ? "The estimate is for the largest object that fits the schema; over its limit, a CRD is refused."
    : "Only a CRD's rules are held to an estimate.";
  return (
    all.length > 0 &&
    costSection(
      `${note} Actual is the costliest run; with the additions, each error adds to it.`,
      list("ul.costs", all.filter(isShown), draw, FIRST_ROWS),
      builtIn.length > 0 &&
        folded(`${count(builtIn.length, "built-in rule")} passed`, () =>
          list("ul.costs", builtIn, draw),
        ),
    )
  );
}

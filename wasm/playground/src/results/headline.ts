// The verdict in one line. It says "Allowed" or "Denied" only where a server would.

import type { Lint, Verdict } from "kcel";
import { count } from "../dom.ts";
import { needsAdditions } from "./acceptance.ts";
import type { Headline } from "./parts.ts";
import type { Findings } from "./validation.ts";

export function headline(findings: Findings): Headline {
  const { lints, validated } = findings;
  const refusal = lints.find((lint) => !lint.allowed);
  if (refusal) return ofRules(refusal);
  if (!validated) return { tone: "busy", title: "Running…" };
  const { failure, verdicts } = validated;
  if (failure?.kind === "internal") return noVerdict(UNDECIDED.internal);
  if (failure) return { tone: "bad", title: "The rules do not load" };

  const [first] = verdicts;
  if (!first) return { tone: "quiet", title: "Give an object to check" };
  const isMany = verdicts.length > 1;
  const denied = verdicts.filter(({ allowed, undecided }) => !allowed && !undecided);
  const undecided = verdicts.map(whyUndecided).find(Boolean);
  if (undecided && denied.length === 0) return noVerdict(undecided);

  const diagnostics = verdicts.flatMap((verdict) => verdict.diagnostics);
  const doubts = [
    diagnostics.some(({ code }) => code === "unmatched-old") && "the old object is not used",
    verdicts.some(({ skipped }) => skipped) && "not checked against a schema",
    needsAdditions(findings) && "only with kcel's additions",
  ];
  const joined = (...parts: (string | false)[]) => parts.filter(Boolean).join(", ");
  if (denied.length > 0) {
    const status = `${first.status?.code} ${first.status?.reason}`;
    const what = isMany ? `${denied.length} of ${verdicts.length} objects` : status;
    return { tone: "bad", title: "Denied", detail: joined(what, ...doubts) };
  }
  const warnings = verdicts.flatMap((verdict) => verdict.warnings).length;
  const what = isMany ? count(verdicts.length, "object") : subject(first);
  return {
    tone: warnings > 0 || doubts.some(Boolean) ? "warn" : "good",
    title: "Allowed",
    detail: joined(
      warnings > 0 ? count(warnings, "warning") : what,
      first.operation === "DELETE" && "to be deleted",
      !isMany && first.operation === "UPDATE" && "with an old object",
      ...doubts,
    ),
  };
}

export function subject({ kind, name }: Verdict): string {
  return `${kind} ${name}`.trim() || "An unreadable document";
}

const UNDECIDED = {
  input: "the object cannot be read",
  limit: "over a limit of kcel's, not the server's",
  cluster: "only a cluster can tell",
  internal: "the engine gave up",
};

function whyUndecided({ undecided, diagnostics }: Verdict): string | undefined {
  const isOfOld = undecided === "input" && diagnostics[0]?.spans[0]?.source === "old";
  return isOfOld ? "the old object cannot be read" : undecided && UNDECIDED[undecided];
}

function noVerdict(detail: string): Headline {
  return { tone: "unsure", title: "No verdict", detail };
}

function ofRules({ undecided, kind }: Lint): Headline {
  if (undecided && undecided !== "input") return noVerdict(UNDECIDED[undecided]);
  const isOurs = undecided || kind === "RuleSet";
  return {
    tone: "bad",
    title: isOurs ? "The rules do not load" : "The server would refuse these rules",
  };
}

// Makes the controls around the editors show a state.

import { byId, el, prose } from "./dom.ts";
import { EXAMPLES, exampleOf } from "./examples/index.ts";
import { REQUEST_FIELDS, type State } from "./state.ts";

const RULES_TITLES = { expression: "", schema: "CRD or rule set", policy: "Policy and binding" };

export const exampleMenu = byId<HTMLSelectElement>("example");
export const releaseMenu = byId<HTMLSelectElement>("release");
export const extensionsSwitch = byId<HTMLInputElement>("extensions");
export const modeButtons = byId("modes").querySelectorAll("input");

export function showControls(state: State): void {
  document.body.dataset.mode = state.mode;
  for (const button of modeButtons) button.checked = button.value === state.mode;
  for (const name of REQUEST_FIELDS) byId<HTMLInputElement>(name).value = state[name];
  byId("rules-title").textContent = RULES_TITLES[state.mode];
  byId<HTMLDetailsElement>("old").open = state.old !== "";
  extensionsSwitch.checked = state.extensions;
  const own = new Option("Your own", "");
  own.hidden = true;
  exampleMenu.replaceChildren(own, ...EXAMPLES[state.mode].map(({ title }) => new Option(title)));
  showRelease(state.release);
}

export function showExample(state: State): void {
  const example = exampleOf(state);
  exampleMenu.value = example?.title ?? "";
  const isHindered = example?.needsAdditions && !state.extensions;
  const about = isHindered ? "This example needs kcel's additions, which are off." : example?.about;
  byId("about").replaceChildren(el("span", ...prose(about ?? "")));
}

export function offerReleases(releases: readonly string[]): void {
  const chosen = releaseMenu.value;
  releaseMenu.replaceChildren(...releases.map((release) => new Option(release)));
  showRelease(chosen);
}

function showRelease(release: string): void {
  // A link may name a release that is not offered. The engine then says so.
  if (![...releaseMenu.options].some(({ value }) => value === release)) {
    releaseMenu.add(new Option(release, release));
  }
  releaseMenu.value = release;
}

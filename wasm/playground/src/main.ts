// Joins the controls, the editors, the address and the runner to one state.

import { EditorView } from "@codemirror/view";
import { Client } from "./client.ts";
import { byId, el, prose } from "./dom.ts";
import { type Assistant, Editor } from "./editor.ts";
import { EXAMPLES, type Example } from "./examples/index.ts";
import { cel, data, rules } from "./languages.ts";
import { fromFragment, toFragment } from "./link.ts";
import { Runner } from "./runner.ts";
import { BLANK, EDITORS, type EditorName, type Mode, REQUEST_FIELDS, type State } from "./state.ts";
import { setUpTheme } from "./theme.ts";

/** In milliseconds. Browsers limit how often the address may change. */
const ADDRESS_DELAY = 400;
const NOTICE_TIME = 6000;

const RULES_TITLES = { expression: "", schema: "CRD or rule set", policy: "Policy and binding" };

const client = new Client();

let state = BLANK;
/** What each mode held when it was left. */
const drafts = new Map<Mode, State>();
let addressTimer = 0;
let noticeTimer = 0;

const exampleMenu = byId<HTMLSelectElement>("example");
const releaseMenu = byId<HTMLSelectElement>("release");
const extensionsSwitch = byId<HTMLInputElement>("extensions");
const modeButtons = byId("modes").querySelectorAll("input");

const assistant: Assistant = {
  complete: (offset) => client.call("complete", state, offset),
  hover: (offset) => client.call("hover", state, offset),
};

function createEditor(name: EditorName): Editor {
  const pane = document.querySelector(`[data-editor="${name}"]`) ?? document.body;
  const languages = { expression: [cel, EditorView.lineWrapping], rules };
  const holdsCel = name === "expression" || name === "rules";
  return new Editor({
    parent: pane,
    label: pane.querySelector("h2")?.textContent ?? name,
    language: holdsCel ? languages[name] : data,
    assistant: holdsCel ? assistant : undefined,
    onEdit: (text) => change({ [name]: text }),
  });
}

const editors = Object.fromEntries(EDITORS.map((name) => [name, createEditor(name)])) as Record<
  EditorName,
  Editor
>;
const runner = new Runner(client, editors);

function notify(message: string): void {
  byId("notice").textContent = message;
  clearTimeout(noticeTimer);
  noticeTimer = window.setTimeout(() => byId("notice").replaceChildren(), NOTICE_TIME);
}

/** The address is always a link to the state, so a reload loses nothing. */
async function updateAddress(): Promise<void> {
  clearTimeout(addressTimer);
  history.replaceState(null, "", await toFragment(state));
}

/** For what the user does to the state that is shown. */
function change(changes: Partial<State>): void {
  state = { ...state, ...changes };
  showExample();
  void runner.run(state);
  clearTimeout(addressTimer);
  // A state too large for a link is reported when it is shared.
  addressTimer = window.setTimeout(() => updateAddress().catch(() => {}), ADDRESS_DELAY);
}

function stateOf(example: Example, mode: Mode): State {
  return { ...BLANK, release: state.release, mode, ...example.state };
}

function showExample(): void {
  const isShown = ({ state: given }: Example) =>
    EDITORS.every((name) => (given[name] ?? "") === state[name]);
  const example = EXAMPLES[state.mode].find(isShown);
  exampleMenu.value = example?.title ?? "";
  byId("about").replaceChildren(el("span", ...prose(example?.about ?? "")));
}

function showRelease(): void {
  // A link may name a release that is not offered. The engine then says so.
  if (![...releaseMenu.options].some(({ value }) => value === state.release)) {
    releaseMenu.add(new Option(state.release));
  }
  releaseMenu.value = state.release;
}

/** Puts another state on the page. */
function open(next: State): void {
  for (const name of EDITORS) editors[name].replace(next[name]);
  state = { ...next, ...Object.fromEntries(EDITORS.map((name) => [name, editors[name].text])) };
  document.body.dataset.mode = state.mode;
  for (const button of modeButtons) button.checked = button.value === state.mode;
  for (const name of REQUEST_FIELDS) byId<HTMLInputElement>(name).value = state[name];
  byId("rules-title").textContent = RULES_TITLES[state.mode];
  byId<HTMLDetailsElement>("old").open = state.old !== "";
  extensionsSwitch.checked = state.extensions;
  const own = new Option("Your own", "");
  own.hidden = true;
  exampleMenu.replaceChildren(own, ...EXAMPLES[state.mode].map(({ title }) => new Option(title)));
  showExample();
  showRelease();
  void runner.run(state);
}

function draft(mode: Mode): State {
  return { ...(drafts.get(mode) ?? stateOf(EXAMPLES[mode][0], mode)), release: state.release };
}

async function openAddress(): Promise<void> {
  clearTimeout(addressTimer);
  try {
    open(location.hash.length > 1 ? await fromFragment(location.hash) : draft("expression"));
  } catch (cause) {
    notify(`This link cannot be opened: ${(cause as Error).message}.`);
    open(state === BLANK ? draft("expression") : state);
  }
}

async function share(): Promise<void> {
  try {
    await updateAddress();
  } catch (cause) {
    return notify(`No link can be made: ${(cause as Error).message}.`);
  }
  try {
    await navigator.clipboard.writeText(location.href);
    notify("Link copied. It holds all that is in the editors; nothing was uploaded.");
  } catch {
    notify("The link is in the address bar: copy it from there.");
  }
}

for (const button of modeButtons) {
  button.addEventListener("change", () => {
    drafts.set(state.mode, state);
    open(draft(button.value as Mode));
    change({});
  });
}
exampleMenu.addEventListener("change", () => {
  const example = EXAMPLES[state.mode].find(({ title }) => title === exampleMenu.value);
  if (example) open(stateOf(example, state.mode));
  change({});
});
for (const name of REQUEST_FIELDS) {
  const field = byId<HTMLInputElement>(name);
  field.addEventListener("input", () => change({ [name]: field.value }));
}
releaseMenu.addEventListener("change", () => change({ release: releaseMenu.value }));
extensionsSwitch.addEventListener("change", () => change({ extensions: extensionsSwitch.checked }));
byId("share").addEventListener("click", share);
byId("jump").addEventListener("click", () => byId("result").scrollIntoView());
addEventListener("hashchange", openAddress);
new IntersectionObserver(([seen]) => {
  byId("jump").hidden = seen?.isIntersecting ?? false;
}).observe(byId("headline").parentElement ?? document.body);

setUpTheme();
await openAddress();
// If the engine does not load, the result says so.
const offered = await client.call("releases", state.mode).catch(() => []);
releaseMenu.replaceChildren(...offered.map((release) => new Option(release)));
showRelease();

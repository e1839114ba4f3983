// Joins the controls, the editors, the address and the runner to one state.

import { EditorView } from "@codemirror/view";
import { Client } from "./client.ts";
import * as controls from "./controls.ts";
import { byId } from "./dom.ts";
import { type Draft, Drafts, type Visit } from "./drafts.ts";
import { type Assistant, Editor } from "./editor.ts";
import { EXAMPLES, type Example, exampleOf } from "./examples/index.ts";
import { cel, data, rules } from "./languages.ts";
import { fromFragment, toFragment } from "./link.ts";
import { notify, warn } from "./notices.ts";
import { Panel } from "./results/panel.ts";
import { Runner } from "./runner.ts";
import { BLANK, EDITORS, type EditorName, type Mode, REQUEST_FIELDS, type State } from "./state.ts";
import { setUpTheme } from "./theme.ts";

/** In milliseconds. Browsers limit how often the address may change. */
const ADDRESS_DELAY = 400;

const client = new Client(controls.offerReleases);
const drafts = new Drafts();

let state = BLANK;
/** The one that was last opened or written. The state may have moved on since. */
let fragment = "";
let addressTimer = 0;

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

function forEachEditor<T>(make: (name: EditorName) => T): Record<EditorName, T> {
  return Object.fromEntries(EDITORS.map((name) => [name, make(name)])) as Record<EditorName, T>;
}

const editors = forEachEditor(createEditor);
const panel = new Panel(editors);
const runner = new Runner(client, panel);

function setState(next: State): void {
  state = next;
  drafts.set({ state, editors: forEachEditor((name) => editors[name].state) });
  controls.showExample(state);
  // An example is easily chosen again; one's own work is not.
  const before = drafts.get(state.mode, -1);
  byId("undo").hidden = !before || exampleOf(before.state) !== undefined;
  runner.run(state);
}

/** For what the user does to the state that is shown. */
function change(changes: Partial<State>): void {
  setState({ ...state, ...changes });
  updateAddressSoon();
}

/** Puts another draft on the page. */
function open({ state: next, editors: contents }: Draft): void {
  for (const name of EDITORS) editors[name].open(contents?.[name] ?? next[name]);
  controls.showControls(next);
  panel.withdraw();
  // The editors have their own way with line breaks.
  setState({ ...next, ...forEachEditor((name) => editors[name].state.doc.toString()) });
}

function draftOf(example: Example, mode: Mode): Draft {
  return { state: { ...BLANK, mode, ...example.state } };
}

function currentDraft(mode: Mode): Draft {
  return drafts.get(mode) ?? draftOf(EXAMPLES[mode][0], mode);
}

/** The release and the additions are the user's settings, and belong to no one draft. */
function switchTo(mode: Mode): void {
  const draft = currentDraft(mode);
  const { release, extensions } = state;
  open({ ...draft, state: { ...draft.state, release, extensions } });
  updateAddressSoon();
}

/** Takes back an example or a link, or with a step of 1 brings it again. */
function travel(step: number): void {
  if (!drafts.get(state.mode, step)) return;
  drafts.move(state.mode, step);
  switchTo(state.mode);
}

function updateAddressSoon(): void {
  clearTimeout(addressTimer);
  // A state too large for a link is reported when it is shared.
  addressTimer = window.setTimeout(() => updateAddress().catch(() => {}), ADDRESS_DELAY);
}

/** With no link to the state, the address holds none rather than one to other content. */
async function updateAddress(): Promise<void> {
  clearTimeout(addressTimer);
  let link = "";
  try {
    link = await toFragment(state);
  } finally {
    // Otherwise the user has gone to another link, which is about to open.
    if (location.hash === fragment) {
      history.replaceState(null, "", location.pathname + location.search + link);
      fragment = link;
    }
  }
}

function save(): void {
  if (state !== BLANK) drafts.save({ fragment, mode: state.mode });
}

/** After a reload the drafts are newer than the address, which lags behind the keys. */
async function openAddress(visit?: Visit): Promise<void> {
  clearTimeout(addressTimer);
  const given = location.hash;
  const linked =
    given === "" ? undefined : await fromFragment(given).catch((cause: Error) => cause);
  if (given !== location.hash) return;
  fragment = given;
  const isDamaged = linked instanceof Error;
  const instead = "What is shown here is not its content.";
  warn(isDamaged ? `This link cannot be opened: ${linked.message}. ${instead}` : "");
  if (!linked || isDamaged || visit?.fragment === given) {
    return open(currentDraft(visit?.mode ?? state.mode));
  }
  drafts.add({ state: linked });
  open({ state: linked });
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

/** For the keys that no editor has had a use for. */
function onKey(event: KeyboardEvent): void {
  const { target, ctrlKey, metaKey, altKey, shiftKey, defaultPrevented } = event;
  const key = event.key?.toLowerCase();
  const hasOwnUndo = target instanceof HTMLInputElement && target.type === "text";
  if (defaultPrevented || hasOwnUndo || altKey || !(ctrlKey || metaKey)) return;
  if (key !== "z" && !(key === "y" && ctrlKey)) return;
  event.preventDefault();
  travel(key === "y" || shiftKey ? 1 : -1);
}

const { modeButtons, exampleMenu, releaseMenu, extensionsSwitch } = controls;
for (const button of modeButtons) {
  button.addEventListener("change", () => switchTo(button.value as Mode));
}
exampleMenu.addEventListener("change", () => {
  const example = EXAMPLES[state.mode].find(({ title }) => title === exampleMenu.value);
  if (example) drafts.add(draftOf(example, state.mode));
  switchTo(state.mode);
});
for (const name of REQUEST_FIELDS) {
  const field = byId<HTMLInputElement>(name);
  field.addEventListener("input", () => change({ [name]: field.value }));
}
releaseMenu.addEventListener("change", () => change({ release: releaseMenu.value }));
extensionsSwitch.addEventListener("change", () => change({ extensions: extensionsSwitch.checked }));
byId("share").addEventListener("click", share);
byId("undo").addEventListener("click", () => travel(-1));
byId("stop").addEventListener("click", () => runner.stop(state));
addEventListener("keydown", onKey);
addEventListener("hashchange", () => openAddress());
// A phone may discard a tab that is out of sight, with no further event.
document.addEventListener("visibilitychange", save);
addEventListener("pagehide", save);

setUpTheme();
await openAddress(drafts.restore());

// One CodeMirror editor.

import {
  acceptCompletion,
  autocompletion,
  type Completion,
  type CompletionContext,
  closeBrackets,
  closeBracketsKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap, type Diagnostic as Mark, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, hoverTooltip, keymap, lineNumbers, tooltips } from "@codemirror/view";
import type { Completions, Diagnostic, Hover, Span } from "kcel";
import { el, prose } from "./dom.ts";
import { highlighter } from "./languages.ts";

/** What the engine knows about a place in the text. */
export interface Assistant {
  complete(offset: number): Promise<Completions | null>;
  hover(offset: number): Promise<Hover | null>;
}

interface Setup {
  parent: Element;
  label: string;
  language: Extension;
  assistant: Assistant | undefined;
  onEdit(text: string): void;
}

/** A span of a diagnostic, and the diagnostic. */
export type Underline = [Span, Diagnostic];

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;

  constructor({ parent, label, language, assistant, onEdit }: Setup) {
    this.#extensions = [
      language,
      lineNumbers(),
      history(),
      bracketMatching(),
      closeBrackets(),
      syntaxHighlighting(highlighter),
      tooltips({ parent: document.body }),
      // Tab is taken only while a completion is offered, so the keyboard is never trapped.
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        // With nothing left to undo here, the key is the page's.
        ...historyKeymap.map((binding) => ({ ...binding, preventDefault: false })),
        ...lintKeymap,
      ]),
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onEdit(state.doc.toString());
      }),
      // On a phone the verdict floats over the foot of the page.
      EditorView.cursorScrollMargin.of({ x: 5, y: 64 }),
      assistant ? assistance(assistant) : [],
    ];
    this.#view = new EditorView({ parent });
  }

  get state(): EditorState {
    return this.#view.state;
  }

  /** A text starts with nothing to undo. */
  open(content: string | EditorState): void {
    const isText = typeof content === "string";
    const extensions = this.#extensions;
    this.#view.setState(isText ? EditorState.create({ doc: content, extensions }) : content);
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  underline(underlines: Underline[]): void {
    const marks = underlines.map(([span, { severity, message, help }]): Mark => {
      const { from, to } = this.#within(span);
      return {
        // An error at the end of the text would have nothing to underline.
        from: from === to ? Math.max(0, from - 1) : from,
        to,
        severity: severity === "advice" ? "info" : severity,
        message,
        renderMessage: () => el("div", message, ...help.map((one) => el("p.quiet", ...prose(one)))),
      };
    });
    this.#view.dispatch(setDiagnostics(this.#view.state, marks));
  }

  reveal(span: Span): void {
    const { from, to } = this.#within(span);
    this.#view.dom.closest("details")?.toggleAttribute("open", true);
    this.#view.dispatch({
      selection: { anchor: from, head: to },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
    this.#view.focus();
  }

  #within({ from, to }: Span) {
    const { length } = this.#view.state.doc;
    return { from: Math.min(from, length), to: Math.min(to, length) };
  }
}

const BOOSTS = { field: 3, variable: 2, function: 0, namespace: 0, constant: -1 };

function option({ name, kind, detail, help }: Completions["candidates"][number]): Completion {
  const common = { label: name, type: kind, boost: BOOSTS[kind] };
  if (kind !== "function") return { ...common, detail };
  return { ...common, info: () => el("div", el("pre", detail), help && el("p", ...prose(help))) };
}

function describe({ type, overloads }: Hover): HTMLElement {
  const described = overloads.slice(0, 4).map(({ signature, help, since, isAddition }) => {
    const origin = isAddition ? "A kcel addition." : since && `Since Kubernetes ${since}.`;
    return el("div", el("pre", signature), el("p", ...prose(help), " ", el("span.quiet", origin)));
  });
  return el("div.hover", el("pre.type", type), ...described);
}

function assistance(assistant: Assistant): Extension {
  const complete = async (context: CompletionContext) => {
    if (!context.explicit && !context.matchBefore(/([A-Za-z_]\w*|\.\??)$/)) return null;
    const ask = () => assistant.complete(context.pos);
    // Stopping a slow run also fails the calls that waited behind it.
    const found = await ask()
      .catch(ask)
      .catch(() => null);
    if (!found) return null;
    return { ...found, options: found.candidates.map(option), validFor: /^\w*$/ };
  };
  const hover = async (_: EditorView, offset: number, side: -1 | 1) => {
    const found = await assistant
      .hover(side < 0 ? Math.max(0, offset - 1) : offset)
      .catch(() => null);
    const create = () => ({ dom: found ? describe(found) : el("div") });
    return found && { pos: found.from, end: found.to, above: true, create };
  };
  return [
    autocompletion({ override: [complete], icons: false }),
    hoverTooltip(hover, { hideOnChange: true }),
  ];
}

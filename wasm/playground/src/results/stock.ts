// The source as a stock cluster takes it. It is worked out only while its fold is open.

import { button, type Child, el } from "../dom.ts";
import type { StockForm } from "../engine.ts";
import { code } from "../languages.ts";
import { notify } from "../notices.ts";
import type { Mode } from "../state.ts";
import { folded, problems, type Reveal } from "./parts.ts";

export function stockFold(find: () => Promise<StockForm>, mode: Mode, reveal: Reveal): HTMLElement {
  return folded("Stock form, with no additions", () => {
    const content = el("div.stock");
    const show = (children: Child[]) => content.replaceChildren(el("div", ...children));
    const fill = () => {
      show([el("p.note", "Working…")]);
      find().then(
        (form) => show(parts(form, mode, reveal)),
        ({ message }: Error) => show([el("p.note", message), button("Try again", fill)]),
      );
    };
    fill();
    return content;
  });
}

function parts(form: StockForm, mode: Mode, reveal: Reveal): Child[] {
  if (!form.ok) return [el("p.note", "There is none."), problems(form.error.diagnostics, reveal)];
  const { text, advice } = form;
  return [
    problems(advice, reveal),
    button("Copy", () => copy(text)),
    el("pre.block", mode === "expression" ? code(text) : text),
  ];
}

async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    notify("Copied.");
  } catch {
    notify("The browser does not let the page copy: select the text instead.");
  }
}

// All of the page's content is made here, from text nodes. Nothing is ever parsed as HTML.

export type Child = Node | string | false | undefined;

/** `name` is a tag and its classes, such as `p.note.quiet`. */
export function el(name: string, ...children: Child[]): HTMLElement {
  const [tag = "div", ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children) if (child) element.append(child);
  return element;
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element as T;
}

/** A sentence in which `backquotes` mark code. */
export function prose(text: string): Child[] {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? el("code", part) : part));
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

/** `name` is as for `el`. */
export function button(label: string, onClick: () => void, name = "button"): HTMLElement {
  const element = el(name, label);
  element.addEventListener("click", onClick);
  return element;
}

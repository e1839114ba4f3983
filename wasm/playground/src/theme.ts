// The theme follows the system until the button is pressed.

import { byId } from "./dom.ts";

const KEY = "kcel-theme";

/** A browser may forbid storage; the choice then lasts as long as the page. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

export function setUpTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = withStorage((storage) => storage.getItem(KEY));
  const isDark = () => (chosen ? chosen === "dark" : system.matches);
  const apply = () => {
    document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
    byId("theme").ariaPressed = String(isDark());
  };
  byId("theme").addEventListener("click", () => {
    const other = isDark() ? "light" : "dark";
    chosen = other;
    withStorage((storage) => storage.setItem(KEY, other));
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}

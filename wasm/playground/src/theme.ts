// The theme follows the system until the button is pressed.

import { byId } from "./dom.ts";
import { withStorage } from "./storage.ts";

const KEY = "kcel-theme";

export function setUpTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = withStorage("localStorage", (storage) => storage.getItem(KEY));
  const isDark = () => (chosen ? chosen === "dark" : system.matches);
  const apply = () => {
    document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
    byId("theme").ariaPressed = String(isDark());
  };
  byId("theme").addEventListener("click", () => {
    const other = isDark() ? "light" : "dark";
    chosen = other;
    withStorage("localStorage", (storage) => storage.setItem(KEY, other));
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}

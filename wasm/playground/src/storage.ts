/** A browser may forbid storage, or have no room. What was to be kept then lasts as long as the page. */
export function withStorage<T>(
  name: "localStorage" | "sessionStorage",
  use: (storage: Storage) => T,
): T | undefined {
  try {
    return use(window[name]);
  } catch {
    return undefined;
  }
}

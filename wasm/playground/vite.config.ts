import { defineConfig } from "vite";

export default defineConfig({
  // Every address is relative, so the folder works under any base path.
  base: "./",
  build: { assetsInlineLimit: 0, emptyOutDir: true, target: "es2023", cssTarget: "chrome123" },
  worker: { format: "es" },
});

import { fileURLToPath, URL } from "node:url";

import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const api = "http://127.0.0.1:8080";

export default defineConfig({
  base: "/console/",
  plugins: [react(), tailwindcss()],
  resolve: { alias: { "@": fileURLToPath(new URL("src", import.meta.url)) } },
  // Inside the package, so that the wheel has it.
  build: { outDir: "../runtime/memoryops_runtime/console", emptyOutDir: true, assetsInlineLimit: 0 },
  server: { proxy: { "/v1": api, "/health": api } },
});

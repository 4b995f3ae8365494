import js from "@eslint/js";
import globals from "globals";

const readonly = (...names) => Object.fromEntries(names.map((name) => [name, "readonly"]));

export default [
  { ignores: ["target/", "**/node_modules/"] },
  js.configs.recommended,
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["packaging/**"], languageOptions: { globals: globals.node } },
  { files: ["src/web/**", "src/mcp/**"], languageOptions: { globals: globals.browser } },
  {
    // Each script is joined to prelude.js, and its one function is called from there.
    files: ["src/app/scripts/*.js"],
    languageOptions: {
      sourceType: "script",
      globals: readonly("$", "ObjC", "Application", "delay", "attempt", "refuse", "seconds", "folderId", "settledId", "written"),
    },
    rules: { "no-unused-vars": ["error", { vars: "local" }], "no-redeclare": ["error", { builtinGlobals: false }] },
  },
];

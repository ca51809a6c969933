import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

// What each folder of sdk/ may import. Imports point one way: see docs/architecture.md.
const pure = {
  kube: [],
  secrets: ["kube"],
  limits: ["kube", "secrets"],
  validation: ["kube", "secrets"],
  drift: ["kube"],
};
const basics = Object.keys(pure);
const checking = [...basics, "input", "config", "cluster", "check"];
const withoutPulumi = {
  input: ["kube", "validation"],
  config: ["kube", "validation", "input", "drift"],
  cluster: ["kube", "secrets", "validation", "input"],
  check: ["kube", "secrets", "limits", "drift", "cluster"],
  helm: checking,
  sources: [...checking, "helm"],
  repair: checking,
  undeclared: checking,
  export: [...checking, "undeclared"],
  audit: checking,
  report: [...basics, "check", "repair"],
  diff: [...checking, "sources", "undeclared", "audit", "report"],
  watch: [...checking, "helm", "sources", "undeclared", "audit", "report", "diff"],
  outlets: [...basics, "check", "cluster", "report", "watch"],
  api: [...checking, "sources", "report", "diff", "watch"],
  cli: [...checking, "sources", "repair", "undeclared", "export", "audit", "report", "diff", "watch", "outlets"],
};
const inProgram = [...checking, "helm", "sources", "repair", "report", "pulumi"];
const withPulumi = {
  pulumi: ["kube", "secrets", "validation", "cluster", "report"],
  guard: inProgram,
  policy: [...inProgram, "guard"],
  components: [...inProgram, "undeclared", "guard", "policy"],
  plugin: ["kube", "pulumi"],
};
const layers = { ...pure, ...withoutPulumi, ...withPulumi };

// The parts of the engine, and of the guard, that must not import their siblings.
const parts = {
  "drift/compare": ["judge", "repair"],
  "drift/known": ["judge", "repair"],
  "drift/stored": ["judge", "repair"],
  "drift/judge": ["repair"],
  "guard/plan": ["hooks", "run", "log", "inspect", "review", "state", "subject"],
  "guard/provider": ["plan", "hooks", "run", "log", "inspect", "review", "state", "subject"],
};

function importRules(folder) {
  const [layer] = folder.split("/");
  const allowed = layers[layer];
  const forbidden = Object.keys(layers).filter((other) => other !== layer && !allowed.includes(other));
  const siblings = parts[folder] ?? [];
  // From a part, one step up is a sibling, and only two are another layer.
  const patterns = [
    {
      regex: `^(\\.\\./){${folder === layer ? 1 : 2},}(${forbidden.join("|")})(/|$)`,
      message: `sdk/${layer} may import only: ${allowed.join(", ") || "itself"}.`,
    },
    ...siblings.map((name) => ({ regex: `^\\.\\./${name}(/|$)`, message: `sdk/${folder} must not import ${name}.` })),
  ];
  if (!(layer in withPulumi)) {
    patterns.push({ regex: "^@pulumi/|^(\\.\\./)+index$", message: `sdk/${layer} must not load Pulumi.` });
  }
  if (layer in pure) patterns.push({ regex: "^node:(?!(crypto|util|buffer)$)", message: `sdk/${layer} does no I/O.` });
  return { files: [`sdk/${folder}/**/*.ts`], rules: { "no-restricted-imports": ["error", { patterns }] } };
}

export default typescript.config(
  { ignores: ["dist/", "coverage/"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  { languageOptions: { globals: globals.node }, rules: { eqeqeq: ["error", "always", { null: "ignore" }] } },
  {
    files: ["sdk/**/*.ts"],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/no-floating-promises": "error",
      "@typescript-eslint/no-misused-promises": "error",
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  ...[...Object.keys(layers), ...Object.keys(parts)].map(importRules),
  { files: ["**/*.js", "**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  {
    files: ["test/**"],
    languageOptions: { globals: globals.jest },
    rules: {
      "@typescript-eslint/no-explicit-any": "off",
      "@typescript-eslint/no-non-null-assertion": "off",
      "@typescript-eslint/no-require-imports": "off",
    },
  },
);

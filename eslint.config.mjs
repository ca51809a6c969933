import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

// What each folder of sdk/ may import. Imports point one way: see docs/architecture.md.
const layers = {
  drift: [],
  input: ["drift"],
  config: ["input", "drift"],
  cluster: ["drift"],
  limits: ["drift"],
  check: ["cluster", "drift", "limits"],
  report: ["check", "drift"],
  guard: ["report", "check", "config", "input", "cluster", "limits", "drift"],
  policy: ["guard", "report", "input", "cluster", "drift"],
  components: ["policy", "guard", "report", "check", "config", "input", "cluster", "limits", "drift"],
  cli: ["report", "check", "config", "input", "cluster", "limits", "drift"],
  plugin: ["components", "guard", "input", "drift"],
};
const usesPulumi = ["guard", "policy", "components", "plugin"];
const pure = ["drift", "limits"];

function importRules(layer, allowed) {
  const forbidden = Object.keys(layers).filter((other) => other !== layer && !allowed.includes(other));
  const patterns = [
    {
      regex: `^(\\.\\./)+(${forbidden.join("|")})(/|$)`,
      message: `sdk/${layer} may import only: ${allowed.join(", ")}.`,
    },
  ];
  if (!usesPulumi.includes(layer)) patterns.push({ regex: "^@pulumi/", message: `sdk/${layer} must not load Pulumi.` });
  if (layer !== "cluster") patterns.push({ regex: "^@kubernetes/", message: "sdk/cluster is the only client." });
  if (pure.includes(layer)) patterns.push({ regex: "^node:(?!crypto$|util$)", message: `sdk/${layer} does no I/O.` });
  return { files: [`sdk/${layer}/**/*.ts`], rules: { "no-restricted-imports": ["error", { patterns }] } };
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
  ...Object.entries(layers).map(([layer, allowed]) => importRules(layer, allowed)),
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

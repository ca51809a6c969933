import { parseArgs } from "node:util";

const TOOLS = ["floor", "files", "stack", "kubectl", "plain", "guard", "refresh"] as const;
export type ToolName = (typeof TOOLS)[number];

export interface Plan {
  parts: string[];
  tools: ToolName[];
  size: number;
  large: number;
  runs: number;
  latencyRuns: number;
}

/** Reads the command line. Without `--parts`, the plan has the usual ones. */
export function readPlan(allParts: string[], usualParts: string[]): Plan {
  const { values } = parseArgs({
    options: {
      parts: { type: "string" },
      tools: { type: "string" },
      size: { type: "string", default: "1000" },
      large: { type: "string" },
      runs: { type: "string", default: "3" },
      "latency-runs": { type: "string", default: "1" },
    },
  });
  const count = (option: keyof typeof values, fallback = 0, least = 1) => {
    const value = Number(values[option] ?? fallback);
    if (!Number.isInteger(value) || value < least) throw new Error(`--${option} takes a whole number from ${least}.`);
    return value;
  };
  const some = <Name extends string>(option: "parts" | "tools", known: readonly Name[], usual = known): Name[] => {
    const named = values[option] === "all" ? known : (values[option]?.split(",") ?? usual);
    const chosen = known.filter((name) => named.includes(name));
    if (chosen.length < new Set(named).size) throw new Error(`--${option} takes all, or some of ${known.join(",")}.`);
    return chosen;
  };
  const size = count("size");
  return {
    parts: some("parts", allParts, usualParts),
    tools: some("tools", TOOLS),
    size,
    large: count("large", size * 10, size),
    runs: count("runs"),
    latencyRuns: count("latency-runs"),
  };
}

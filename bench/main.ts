// npm run bench: docs/performance.md gives the method. Tables go to stdout, and progress to stderr.
import { parseArgs } from "node:util";
import { script } from "../dev/process";
import { kubernetesVersion } from "../dev/toolchain/conda";
import { progress } from "./measure";
import { crowd, type Plan, scale, stackParts } from "./parts";
import { describeMachine, useScratchFolder, withCluster } from "./setup";

const STACK_PARTS = ["requests", "peers", "latency"];
const PARTS = [...STACK_PARTS, "scale", "crowd"];

function readPlan(): Plan {
  const { values } = parseArgs({
    options: {
      parts: { type: "string", default: PARTS.join(",") },
      size: { type: "string", default: "1000" },
      large: { type: "string" },
      runs: { type: "string", default: "3" },
      "latency-runs": { type: "string" },
    },
  });
  const count = (option: keyof typeof values, fallback = 0, least = 1) => {
    const value = Number(values[option] ?? fallback);
    if (!Number.isInteger(value) || value < least) throw new Error(`--${option} takes a whole number from ${least}.`);
    return value;
  };
  const parts = values.parts.split(",");
  if (parts.some((part) => !PARTS.includes(part))) throw new Error(`--parts takes some of ${PARTS.join(",")}.`);
  const [size, runs] = [count("size"), count("runs")];
  return { parts, size, runs, large: count("large", size * 10, size), latencyRuns: count("latency-runs", runs) };
}

script(async () => {
  const plan = readPlan();
  useScratchFolder();
  console.log(`${describeMachine()}, Kubernetes ${kubernetesVersion()}`);
  if (plan.parts.some((part) => STACK_PARTS.includes(part))) await withCluster((cluster) => stackParts(cluster, plan));
  if (plan.parts.includes("scale")) await withCluster((cluster) => scale(cluster, plan));
  if (plan.parts.includes("crowd")) await withCluster((cluster) => crowd(cluster, plan));
  progress("Done");
});

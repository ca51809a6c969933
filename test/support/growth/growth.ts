import { cpSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { transformSync } from "@swc/core";
import { mustRun, repository } from "../../../dev/process";
import { tempDirectory } from "../files";
import type { Counted, Counts } from "./count";
import type { Shape } from "./shapes";

const FOLDERS = [
  ...["check", "drift", "guard/plan", "guard/provider", "kube", "report", "secrets"].map((it) => `sdk/${it}`),
  "test/support/growth",
];
const SCHEMAS = "test/fixtures/judge/schemas.json";

/** Ten, and a little for sorting and for numbers with more digits. */
const MOST_GROWTH = 11.5;
/** The diff of a reordered list may take the spare steps of report/alignment.ts, whatever its length. */
const SPARE_OPERATIONS = 1_500_000;
/** A plan shows what it undoes, as a report does. */
const SHOWING_DIFFS = /^format|^plan: they are repaired/;

/** Counts in a process of its own. The code is built for ES2017, where spreading an object is a loop that can be seen. */
export async function countOperations(shapes: Shape[]): Promise<Counted> {
  const sources = FOLDERS.flatMap((folder) =>
    readdirSync(path.join(repository, folder), { recursive: true, encoding: "utf8" })
      .filter((name) => name.endsWith(".ts"))
      .map((name) => path.join(folder, name)),
  );
  const built = sources.map((file) => {
    const { code } = transformSync(readFileSync(path.join(repository, file), "utf8"), {
      swcrc: false,
      jsc: { parser: { syntax: "typescript" }, target: "es2017" },
      module: { type: "commonjs" },
    });
    return [file.replace(/ts$/, "js"), code];
  });
  const directory = tempDirectory(Object.fromEntries(built));
  cpSync(path.join(repository, SCHEMAS), path.join(directory, SCHEMAS));
  const script = path.join(directory, "test/support/growth/count.js");
  return JSON.parse(await mustRun(process.execPath, ["--no-opt", script, JSON.stringify(shapes)]));
}

/** The stages that grow faster than the object, each with its ratio. */
export function tooFast(stages: Counts, isReordered = false): Record<string, string> {
  const failing = Object.entries(stages).filter(
    ([stage, [small, large]]) =>
      large > MOST_GROWTH * small + (isReordered && SHOWING_DIFFS.test(stage) ? SPARE_OPERATIONS : 0),
  );
  return Object.fromEntries(failing.map(([stage, [small, large]]) => [stage, `${(large / small).toFixed(1)} times`]));
}

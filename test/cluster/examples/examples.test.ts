import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { repository } from "../../../dev/process";
import { exampleStack } from "../../support/example";
import { succeeded } from "../../support/stack";

const clusterTests = path.dirname(__dirname);
const sources = readdirSync(clusterTests, { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".ts"))
  .map((file) => readFileSync(path.join(clusterTests, file), "utf8"))
  .join("\n");

// A new example is run here until a test of its own runs it. The demo's test runs the first one.
const examples = readdirSync(path.join(repository, "examples")).filter(
  (name) => name !== "pod" && !new RegExp(`exampleStack\\(\\s*"${name}"`).test(sources),
);

it.each(examples)("examples/%s deploys, and then previews no change", async (name) => {
  const stack = await exampleStack(name);
  expect(Object.values(succeeded(await stack.up()).changes)).toContain("create");
  succeeded(await stack.preview({ args: ["--expect-no-changes"] }));
});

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

// Without `main`, Pulumi would run the library's own entry file there, and report success.
it("names the program's file in each Node.js example", () => {
  const projects = readdirSync(path.join(repository, "examples")).map((name) => `examples/${name}/Pulumi.yaml`);
  const lacking = projects.filter((file) => {
    const text = readFileSync(path.join(repository, file), "utf8");
    return text.includes("nodejs") && !/^main: index\.ts$/m.test(text);
  });
  expect(lacking).toEqual([]);
});

it.each(examples)("examples/%s deploys, and then previews no change", async (name) => {
  const stack = await exampleStack(name);
  expect(Object.values(succeeded(await stack.up()).changes)).toContain("create");
  succeeded(await stack.preview({ args: ["--expect-no-changes"] }));
});

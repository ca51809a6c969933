import path from "node:path";
import { repository, run } from "../../../dev/process";
import { check } from "../../../sdk/api";
import { testCluster } from "../../support/cluster";
import { exampleStack } from "../../support/example";
import { succeeded } from "../../support/stack";
import { configMap } from "../cli/support";

afterEach(() => jest.restoreAllMocks());

test("examples/drift-test passes, and fails after a hand edit", async () => {
  const stack = await exampleStack("drift-test");
  succeeded(await stack.up());
  const program = path.join(repository, "node_modules", "jest", "bin", "jest.js");
  // The package is linked, so Jest would take it for the project's own code, and transform it.
  const args = [program, "--transform={}", "--no-watchman", "--detectOpenHandles"];
  const runJest = () => run(process.execPath, args, { cwd: stack.directory, env: { ...stack.env, STACK: stack.name } });
  expect(succeeded(await runJest()).text).toMatch(/1 passed, 1 total(?![^]*open handle)/);

  await testCluster().patch(configMap(stack.namespace, "settings"), { data: { DEBUG: "true" } });
  const { code, text } = await runJest();
  expect(text).toMatch(/ConfigMap \S+\/settings: drifted \(index\.js:\d+\)\s+data\.DEBUG: added/);
  expect(code).toBe(1);

  // From here, only the option cwd leads to the project and its stacks.
  jest.replaceProperty(process, "env", { ...process.env, ...stack.env });
  const { objects } = await check({ stack: "*", cwd: stack.directory });
  expect(objects).toMatchObject([{ status: "drifted", source: "stack test", sourcePosition: { file: "index.js" } }]);
});

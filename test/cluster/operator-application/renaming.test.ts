import { testCluster } from "../../support/cluster";
import { Stack, succeeded } from "../../support/stack";
import { component, operatorIn, program, uidsOf } from "./ownership";

// Each test starts where the last ended.
const cluster = testCluster();
const { args, all, home, crd, data, workload, dial, theirs, namespace } = operatorIn("renamed");
let stack: Stack;
let before: string[];

beforeAll(async () => {
  stack = await Stack.create({ program: program(component("old", { ...args, deleteCrds: true })) });
  succeeded(await stack.up());
  await cluster.create(theirs);
  before = await uidsOf([...all, theirs]);
});

test("a new name, a new parent and new keys, with no alias, keep every object", async () => {
  const operator = all.map((manifest, index) => ({ manifest, key: `key-${index}` }));
  const parent = `{ parent: new pulumi.ComponentResource("shop:index:Platform", "platform") }`;
  stack.setProgram(program(component("new", { namespace, operator }, parent)));
  const { changes, diagnostics } = succeeded(await stack.up());
  expect(diagnostics).toEqual([]);
  expect(changes).toEqual({
    "Platform platform": "create",
    "plumbline:OperatorApplication new": "create",
    "plumbline:OperatorApplication old": "delete",
    "Namespace new-key-0": "update",
    "PersistentVolumeClaim new-key-2": "update",
  });
  expect(await uidsOf([...all, theirs])).toEqual(before);
});

test("taking the component out of the program leaves its Namespace, with other people's objects", async () => {
  stack.setProgram(program());
  succeeded(await stack.up());
  expect(await uidsOf([home, crd, data, workload, dial, theirs])).toEqual([
    ...before.slice(0, 2),
    ...["gone", "gone", "gone"],
    before.at(-1),
  ]);
});

import { testCluster } from "../support/cluster";
import { tempDirectory } from "../support/files";
import { countOperations, tooFast } from "../support/growth/growth";
import { COLLECTIONS, EDITS, type Shape } from "../support/growth/shapes";
import { configMap } from "../support/objects";
import { asAdmin } from "./cli/support";

const WRITERS = ["a person", "plain kubectl", "an operator", "the deployer"] as const;

it.each(Object.keys(COLLECTIONS))("%s takes ten times the operations at ten times the size", async (collection) => {
  const turn = Object.keys(COLLECTIONS).indexOf(collection);
  const shapes = Object.keys(EDITS).map((edit, index) => [collection, edit, WRITERS[(turn + index) % 4]] as Shape);
  const counted = await countOperations(shapes);
  const failures = counted.shapes.flatMap(({ stages, isReordered }, index) =>
    Object.entries(tooFast(stages, isReordered)).map((failure) => `${shapes[index]}: ${failure}`),
  );
  expect(failures).toEqual([]);
});

it("repairs more keys than a JSON patch may have operations", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("growth");
  const dataOf = (value: string) => Object.fromEntries(Array.from({ length: 10_500 }, (_, id) => [`key-${id}`, value]));
  const declared = configMap(namespace, "big", dataOf("declared"));
  await cluster.create(declared, { fieldManager: "kubectl-create" });
  await cluster.patch(declared, { data: { ...dataOf("edited"), kept: "by a rule" } });
  const cwd = tempDirectory({
    "big.json": JSON.stringify(declared),
    "plumbline.yaml": "ignore: [{ path: data.kept }]",
  });
  const { code, stderr } = await asAdmin(["repair", "-f", "big.json", "--yes"], { cwd });
  expect({ code, stderr }).toMatchObject({ code: 0 });
  expect((await cluster.get(declared)).data).toEqual({ ...declared.data, kept: "by a rule" });
  await cluster.delete(declared);
});

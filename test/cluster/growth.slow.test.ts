import { countOperations, tooFast } from "../support/growth/growth";
import { COLLECTIONS, EDITS, type Shape } from "../support/growth/shapes";

const WRITERS = ["a person", "plain kubectl", "an operator", "the deployer"] as const;

it.each(Object.keys(COLLECTIONS))("%s takes ten times the operations at ten times the size", async (collection) => {
  const turn = Object.keys(COLLECTIONS).indexOf(collection);
  const shapes = Object.keys(EDITS).map((edit, index) => [collection, edit, WRITERS[(turn + index) % 4]] as Shape);
  const counted = await countOperations(shapes);
  const failures = shapes.flatMap((shape, index) =>
    Object.entries(tooFast(counted.shapes[index]!.stages, shape)).map((failure) => [...shape, ...failure].join(", ")),
  );
  expect(failures).toEqual([]);
});

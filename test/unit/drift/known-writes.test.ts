import { KNOWN_WRITES } from "../../../sdk/drift/known/controllers";
import { parsePathPattern } from "../../../sdk/kube/path-pattern";

test("every path in the tables of known writes can be read", () => {
  const paths = KNOWN_WRITES.flatMap((write) => write.paths);
  expect(paths.length).toBeGreaterThan(0);
  for (const path of paths) expect(() => parsePathPattern(path)).not.toThrow();
});

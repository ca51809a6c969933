import fc from "fast-check";
import { divideReplicas, type DivisionRequest } from "../../../sdk/components/placed-deployment/divide";

const sum = (split: Record<string, number>) => Object.values(split).reduce((a, b) => a + b, 0);

test.each([
  [50, "ABC", {}, [16, 17, 17]],
  [1, "AB", {}, [0, 1]],
  [1, "ABCD", {}, [0, 0, 0, 1]],
  [50, "ABC", { C: 30 }, [10, 10, 30]],
  [15, "AB", { A: 1, B: 8 }, [7, 8]],
  [50, "AB", { A: 10 }, [25, 25]],
  [50, "AB", { A: 10, B: 70 }, [0, 50]],
])("as Federation did: %d replicas over %s, with %j running", (replicas, names, running, expected) => {
  const { split, unplaced } = divideReplicas({ replicas, clusters: [...names], running });
  expect([Object.values(split), unplaced]).toEqual([expected, 0]);
});

test.each<[string, Partial<DivisionRequest>, number[], number]>([
  ["weights", { preferences: { clusters: { A: { weight: 3 }, B: { weight: 1 } } } }, [9, 3], 0],
  [
    "minimums come first",
    { preferences: { clusters: { A: { minReplicas: 4, weight: 1 }, "*": { weight: 1 } } } },
    [8, 4],
    0,
  ],
  [
    "a maximum spills over",
    { preferences: { clusters: { A: { maxReplicas: 2, weight: 9 }, B: { weight: 1 } } } },
    [2, 10],
    0,
  ],
  ["so does a capacity", { capacity: { B: 1 } }, [11, 1], 0],
  [
    "an unlisted cluster loses what it runs",
    { preferences: { clusters: { A: { weight: 1 } } }, running: { B: 5 } },
    [12, 0],
    0,
  ],
  [
    "rebalance moves replicas",
    { preferences: { rebalance: true, clusters: { "*": { weight: 1 } } }, running: { A: 12 } },
    [6, 6],
    0,
  ],
  ["the weight defaults to 0", { preferences: { clusters: { "*": { minReplicas: 2 } } } }, [2, 2], 8],
  ["full clusters leave replicas over", { capacity: { A: 3, B: 4 } }, [3, 4], 5],
  ["field names have any case", { preferences: '{"Clusters":{"A":{"WEIGHT":1,"maxreplicas":null}}}' }, [12, 0], 0],
  [
    "a 64-bit maximum is no limit",
    { preferences: '{"clusters":{"*":{"weight":1,"maxReplicas":9223372036854775807}}}' },
    [6, 6],
    0,
  ],
])("%s", (_name, request, expected, left) => {
  const { split, unplaced } = divideReplicas({ replicas: 12, clusters: ["A", "B"], ...request });
  expect([Object.values(split), unplaced]).toEqual([expected, left]);
});

test("the key spreads single replicas of different workloads", () => {
  const homes = ["api", "web", "cart", "search", "mail", "auth"].map(
    (name) => divideReplicas({ replicas: 1, clusters: ["east", "west"], key: `shop/${name}` }).split.east,
  );
  expect(new Set(homes)).toEqual(new Set([0, 1]));
});

test.each<[any, string]>([
  [{ replicas: -1 }, "replicas: -1 is not valid"],
  [{ replicas: 1.5 }, "replicas: 1.5 is not valid"],
  [{ clusters: ["A", "A"] }, "listed twice"],
  [{ preferences: "" }, "Give JSON"],
  [{ preferences: "null" }, "Give JSON"],
  [{ preferences: "[]" }, "Give an object"],
  [{ preferences: '{"rebalance":"true"}' }, "Give true or false"],
  [{ preferences: '{"clusters":{"A":{"wieght":1}}}' }, 'Did you mean "weight"?'],
  [{ preferences: '{"clusters":{"A":{"weight":1,"Weight":2}}}' }, 'gives "weight" twice'],
  [{ preferences: '{"clusters":{"A":{"weight":-1}}}' }, "-1 is not valid"],
  [{ preferences: '{"clusters":{"A":null}}' }, "Give an object"],
  [{ preferences: '{"clusters":{"A":{"minReplicas":3,"maxReplicas":2}}}' }, "above maxReplicas"],
])("%j is refused", (request, message) => {
  expect(() => divideReplicas({ replicas: 1, clusters: ["A"], ...request })).toThrow(message);
});

describe("for any request", () => {
  const names = ["a", "b", "c", "d", "constructor"];
  const name = fc.constantFrom(...names);
  const counts = fc.dictionary(name, fc.nat(40), { noNullPrototype: true });
  const preference = fc
    .record({ weight: fc.nat(5), minReplicas: fc.nat(6), room: fc.option(fc.nat(30), { nil: undefined, freq: 2 }) })
    .map(({ room, ...rest }) => ({ ...rest, maxReplicas: room === undefined ? undefined : rest.minReplicas + room }));
  const requests = fc.record({
    replicas: fc.nat(100),
    clusters: fc.shuffledSubarray(names),
    preferences: fc.record({
      rebalance: fc.boolean(),
      clusters: fc.dictionary(fc.constantFrom(...names, "*"), preference),
    }),
    running: counts,
    capacity: counts,
    key: fc.string(),
  });
  type Request = typeof requests extends fc.Arbitrary<infer T> ? T : never;
  const holds = (property: (request: Request) => void) =>
    fc.assert(fc.property(requests, property), { seed: 44786, numRuns: 500 });
  const own = <T>(record: Record<string, T>, key: string) => (Object.hasOwn(record, key) ? record[key] : undefined);

  function boundsOf({ preferences, capacity }: Request, cluster: string) {
    const entry = own(preferences.clusters, cluster) ?? preferences.clusters["*"];
    const most = entry ? Math.min(entry.maxReplicas ?? Infinity, own(capacity, cluster) ?? Infinity) : 0;
    return { most, least: Math.min(entry?.minReplicas ?? 0, most), weight: entry?.weight ?? 0 };
  }

  test("the shares and the rest add up", () =>
    holds((request) => {
      const { split, unplaced } = divideReplicas(request);
      expect(sum(split) + unplaced).toBe(request.replicas);
    }));

  test("no share passes its limits, and minimums are met when there are enough replicas", () =>
    holds((request) => {
      const enough =
        request.clusters.reduce((total, cluster) => total + boundsOf(request, cluster).least, 0) <= request.replicas;
      for (const [cluster, share] of Object.entries(divideReplicas(request).split)) {
        const { least, most } = boundsOf(request, cluster);
        expect(share).toBeGreaterThanOrEqual(enough ? least : 0);
        expect(share).toBeLessThanOrEqual(most);
      }
    }));

  test("replicas are left over only when every weighted cluster is full", () =>
    holds((request) => {
      const { split, unplaced } = divideReplicas(request);
      const withRoom = request.clusters.filter(
        (c) => boundsOf(request, c).weight > 0 && split[c]! < boundsOf(request, c).most,
      );
      expect(unplaced === 0 || withRoom.length === 0).toBe(true);
    }));

  test("the order of the clusters does not matter", () =>
    holds((request) => {
      expect(divideReplicas({ ...request, clusters: request.clusters.toSorted() })).toEqual(divideReplicas(request));
    }));

  test("dividing again once the result runs changes nothing", () =>
    holds((request) => {
      const first = divideReplicas(request);
      expect(divideReplicas({ ...request, running: first.split })).toEqual(first);
    }));

  test("without rebalance, adding replicas takes none from any cluster", () =>
    holds((request) => {
      const steady = { ...request, preferences: { ...request.preferences, rebalance: false } };
      const { split } = divideReplicas(steady);
      const grown = divideReplicas({ ...steady, running: split, replicas: request.replicas + 7 }).split;
      expect(request.clusters.filter((cluster) => grown[cluster]! < split[cluster]!)).toEqual([]);
    }));
});

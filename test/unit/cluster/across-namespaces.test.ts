import fc from "fast-check";
import { ClusterError, type ListQuery } from "../../../sdk/cluster/cluster";
import { Snapshot } from "../../../sdk/cluster/snapshot";
import type { ObjectRef } from "../../../sdk/kube/object";

const range = (length: number) => Array.from({ length }, (_, index) => index);
const refsIn = (namespaces: number, each: number, kind = "ConfigMap") =>
  range(namespaces).flatMap((team) =>
    range(each).map((index) => ({ apiVersion: "v1", kind, namespace: `team-${team}`, name: `app-${index}` })),
  );

interface Server {
  /** The status of a list of every namespace, or of its later pages. */
  fails?: number;
  failsLater?: number;
  uncounted?: boolean;
}

/** A cluster with these objects, which records how far each request reached and how many objects it sent. */
function clusterOf(refs: ObjectRef[], { fails, failsLater, uncounted }: Server = {}) {
  const objects = refs.map(({ apiVersion, kind, ...metadata }) => ({ apiVersion, kind, metadata }));
  const cost = { everywhere: 0, within: 0, objects: 0 };
  const page = async ({ namespace }: ListQuery, limit = Infinity, token = "0") => {
    cost[namespace ? "within" : "everywhere"]++;
    const status = namespace ? undefined : (fails ?? (token === "0" ? undefined : failsLater));
    if (status) throw new ClusterError("no list", { status, reason: "Refused" });
    const all = objects.filter(({ metadata }) => !namespace || metadata.namespace === namespace);
    const end = Number(token) + limit;
    const items = all.slice(Number(token), end);
    cost.objects += items.length;
    return { items, ...(end < all.length && { next: `${end}`, remaining: uncounted ? undefined : all.length - end }) };
  };
  const cluster = {
    defaultNamespace: "team-0",
    resolve: async () => ({ plural: "any", namespaced: true }),
    get: async ({ namespace, name }: ObjectRef) => {
      cost.within++;
      return objects.find(({ metadata }) => metadata.namespace === namespace && metadata.name === name);
    },
    list: async (query: ListQuery) => (await page(query)).items,
    page,
  };
  return { cluster, cost, objects };
}

async function expectFound(snapshot: Snapshot, refs: ObjectRef[]) {
  const found = await Promise.all(refs.map((ref) => snapshot.get(ref)));
  expect(found.map((object) => object?.metadata)).toEqual(refs.map(({ namespace, name }) => ({ namespace, name })));
}

afterEach(() => jest.restoreAllMocks());

test.each<[string, ObjectRef[], ObjectRef[], Server, object]>([
  ["many namespaces cost a request a page", refsIn(500, 2), refsIn(500, 1), {}, { everywhere: 2, within: 0 }],
  ["so they do if the server counts nothing", refsIn(500, 2), refsIn(500, 1), { uncounted: true }, { everywhere: 2 }],
  ["a few namespaces are read alone", refsIn(500, 2), refsIn(3, 2), {}, { everywhere: 0, within: 3 }],
  ["a huge cluster costs one small page", refsIn(2000, 5), refsIn(5, 1), {}, { everywhere: 1, objects: 125 }],
  ["so it does uncounted", refsIn(2000, 5), refsIn(5, 1), { uncounted: true }, { everywhere: 1, objects: 125 }],
  ["a refusal costs one request", refsIn(50, 2), refsIn(50, 2), { fails: 403 }, { everywhere: 1, within: 50 }],
  ["so does a failure", refsIn(50, 2), refsIn(50, 2), { fails: 504 }, { everywhere: 1, within: 50 }],
  ["half a list is not used", refsIn(300, 2), refsIn(300, 2), { failsLater: 410 }, { everywhere: 2, within: 300 }],
  ["Secrets that are mostly wanted are listed", refsIn(99, 2, "Secret"), refsIn(99, 1, "Secret"), {}, { within: 0 }],
  ["other people's Secrets are only counted", refsIn(99, 1, "Secret"), refsIn(20, 1, "Secret"), {}, { objects: 21 }],
])("%s", async (_, existing, wanted, server, expected) => {
  const { cluster, cost } = clusterOf(existing, server);
  await expectFound(new Snapshot(cluster), wanted);
  expect(cost).toMatchObject(expected);
});

test("lists of many namespaces share one, even if they are empty", async () => {
  const { cluster, cost } = clusterOf(refsIn(2, 1, "LimitRange"));
  const snapshot = new Snapshot(cluster);
  const lists = await Promise.all(refsIn(500, 1, "LimitRange").map((ref) => snapshot.list(ref, ref.namespace)));
  expect(lists.map(({ length }) => length)).toEqual([1, 1, ...Array(498).fill(0)]);
  expect(cost).toEqual({ everywhere: 1, within: 0, objects: 2 });
});

test.each([
  ["soon cause one list", false, { everywhere: 3, within: 50 }],
  ["cause it at once if they were expected", true, { everywhere: 2, within: 0 }],
])("objects asked for one by one %s", async (_, isExpected, expected) => {
  const { cluster, cost } = clusterOf(refsIn(500, 2));
  const snapshot = new Snapshot(cluster);
  if (isExpected) snapshot.expect(refsIn(500, 1));
  for (const ref of refsIn(500, 1)) await expectFound(snapshot, [ref]);
  expect(cost).toMatchObject(expected);
});

test("an old list is not used, and one object does not have it read again", async () => {
  const now = jest.spyOn(performance, "now").mockReturnValue(0);
  const refs = refsIn(10, 1);
  const { cluster, cost, objects } = clusterOf(refs);
  const snapshot = new Snapshot(cluster, { maxAgeMs: 1000 });
  await expectFound(snapshot, refs.slice(0, 9));
  objects.pop();
  now.mockReturnValue(1000);
  await expectFound(snapshot, refs);
  now.mockReturnValue(1001);
  expect(await snapshot.get(refs[9]!)).toBeUndefined();
  expect(cost).toMatchObject({ everywhere: 1, within: 1 });
});

test("a snapshot that remembers nothing reads each namespace when it is asked", async () => {
  const { cluster, cost } = clusterOf(refsIn(10, 1));
  await expectFound(new Snapshot(cluster, { maxAgeMs: 0 }), refsIn(10, 1));
  expect(cost).toMatchObject({ everywhere: 0, within: 10 });
});

test("a refusal outlasts the maximum age", async () => {
  const now = jest.spyOn(performance, "now").mockReturnValue(0);
  const { cluster, cost } = clusterOf(refsIn(10, 1), { fails: 403 });
  const snapshot = new Snapshot(cluster, { maxAgeMs: 1000 });
  await expectFound(snapshot, refsIn(10, 1));
  now.mockReturnValue(1001);
  await expectFound(snapshot, refsIn(10, 1));
  expect(cost).toMatchObject({ everywhere: 1, within: 20 });
});

test("however objects are asked for, those are found that exist", async () => {
  const server = fc.constantFrom<Server>({}, { uncounted: true }, { fails: 403 }, { fails: 500 }, { failsLater: 410 });
  const batches = fc.array(fc.array(fc.nat(30 * 40 - 1), { maxLength: 60, size: "max" }), { maxLength: 6 });
  const kinds = fc.constantFrom("ConfigMap", "Secret");
  const property = fc.asyncProperty(kinds, fc.nat(30), fc.nat(40), server, batches, async (...drawn) => {
    const [kind, namespaces, each, behaviour, asked] = drawn;
    const possible = refsIn(30, 40, kind);
    const { cluster } = clusterOf(refsIn(namespaces, each, kind), behaviour);
    const snapshot = new Snapshot(cluster);
    for (const refs of asked.map((batch) => batch.map((index) => possible[index]!))) {
      const found = await Promise.all(refs.map((ref) => snapshot.get(ref)));
      expect(found).toEqual(await Promise.all(refs.map(cluster.get)));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

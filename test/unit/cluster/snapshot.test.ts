import { ClusterError, type ListQuery } from "../../../sdk/cluster/cluster";
import { Snapshot } from "../../../sdk/cluster/snapshot";
import type { ObjectRef } from "../../../sdk/kube/object";

const kind = { apiVersion: "v1", kind: "ConfigMap" };
const ref = (index: number) => ({ ...kind, namespace: "shop", name: `map-${index}` });
const range = (from: number, to: number) => Array.from({ length: to - from }, (_, index) => from + index);

/** A namespace of `size` objects, which records what was asked and how many objects it sent. */
function namespaceOf(size: number, refuse: Record<string, number> = {}) {
  const objects = range(0, size).map((index) => ({ ...kind, metadata: { namespace: "shop", name: `map-${index}` } }));
  const cost = { calls: [] as string[], objects: 0 };
  const answer = (call: string, verb: string, items: typeof objects) => {
    cost.calls.push(call);
    if (refuse[verb]) throw new ClusterError(`no ${verb}`, { status: refuse[verb], reason: "Refused" });
    cost.objects += items.length;
    return items;
  };
  const named = (name: string) => objects.filter((object) => object.metadata.name === name);
  const cluster = {
    defaultNamespace: "shop",
    resolve: async () => ({ plural: "configmaps", namespaced: true }),
    get: async ({ name }: ObjectRef) => answer("get", "get", named(name))[0],
    list: async () => answer("list", "list", objects),
    page: async (_: ListQuery, limit = size) => ({
      items: answer("page", "list", objects.slice(0, limit)),
      ...(limit < size && { next: "token", remaining: size - limit }),
    }),
  };
  return { cluster, cost, objects };
}

async function expectFound(snapshot: Snapshot, indexes: number[]) {
  const found = await Promise.all(indexes.map((index) => snapshot.get(ref(index))));
  expect(found.map((object) => object?.metadata.name)).toEqual(indexes.map((index) => ref(index).name));
}

afterEach(() => jest.restoreAllMocks());

test("objects asked for together cost one request, absent ones too", async () => {
  const { cluster, cost } = namespaceOf(400);
  const snapshot = new Snapshot(cluster);
  await expectFound(snapshot, range(0, 400));
  expect(await snapshot.get(ref(400))).toBeUndefined();
  expect(await snapshot.get({ ...kind, name: "map-1" })).toBeDefined();
  expect(await snapshot.list(kind, "shop")).toHaveLength(400);
  expect(cost.calls).toEqual(["page"]);
});

test("objects asked for one by one soon cause one list", async () => {
  const { cluster, cost } = namespaceOf(400);
  const snapshot = new Snapshot(cluster);
  for (const index of range(0, 400).reverse()) await expectFound(snapshot, [index]);
  expect(cost.calls).toEqual(["page", ...Array(6).fill("get"), "list"]);
});

test("a few objects among many others are read singly", async () => {
  const { cluster, cost } = namespaceOf(10_000);
  await expectFound(new Snapshot(cluster), range(9000, 9005));
  expect(cost).toEqual({ calls: ["page", ...Array(5).fill("get")], objects: 55 });
});

test("where listing is forbidden, objects are read singly and a list fails", async () => {
  const { cluster, cost } = namespaceOf(10, { list: 403 });
  const snapshot = new Snapshot(cluster);
  await expectFound(snapshot, [1, 2]);
  await expect(snapshot.list(kind, "shop")).rejects.toMatchObject({ status: 403 });
  expect(cost.calls).toEqual(["page", "get", "get"]);
});

test("where only listing is allowed, objects come from the list", async () => {
  await expectFound(new Snapshot(namespaceOf(10_000, { get: 403 }).cluster), [9000]);
});

test("a failed list fails its objects, and none looks absent", async () => {
  const snapshot = new Snapshot(namespaceOf(10, { list: 500 }).cluster);
  await expect(snapshot.get(ref(1))).rejects.toMatchObject({ status: 500 });
  await expect(snapshot.get(ref(99))).rejects.toMatchObject({ status: 500 });
});

test("a list is read again once it is older than the maximum age", async () => {
  const now = jest.spyOn(performance, "now").mockReturnValue(0);
  const { cluster, objects } = namespaceOf(2);
  const snapshot = new Snapshot(cluster, { maxAgeMs: 1000 });
  await expectFound(snapshot, [0]);
  objects.pop();
  now.mockReturnValue(1000);
  await expectFound(snapshot, [1]);
  now.mockReturnValue(1001);
  expect(await snapshot.get(ref(1))).toBeUndefined();
});

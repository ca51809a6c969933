import { ClusterError } from "../../../sdk/cluster/cluster";
import { pollUntilNone } from "../../../sdk/components/common/polling";
import { removeCrds } from "../../../sdk/components/operator-application/crd-removal";
import { upgradeProblems, whyNotReady } from "../../../sdk/components/operator-application/crds";
import { otherKeyOf, type Member } from "../../../sdk/components/operator-application/members";
import { crd, widget } from "./fixtures";

const established = { conditions: [{ type: "Established", status: "True" }], storedVersions: ["v1"] };
const live = (plural = "widgets", kind = "Widget") => ({ ...crd(plural, kind), status: established });
const patience = { timeoutSeconds: 0, report: () => undefined };

test.each<[any, string | undefined]>([
  [undefined, "does not exist"],
  [{ ...live(), metadata: { deletionTimestamp: "now" } }, "is being deleted"],
  [
    { ...live(), status: { conditions: [{ type: "NamesAccepted", status: "False", message: "in use" }] } },
    "is not established: in use",
  ],
  [{ ...crd("widgets", "Widget", "Namespaced", ["v1beta1"]), status: established }, "does not serve example.com/v1"],
  [live(), undefined],
])("readiness %#", (found, reason) => {
  expect(whyNotReady(found, [widget(), { apiVersion: "example.com/v9", kind: "Other" }])).toBe(reason);
});

test.each<[string, object, number]>([
  ["adds a version", { scope: "Namespaced", versions: [{ name: "v1", served: false }, { name: "v2" }] }, 0],
  ["is not known yet", { versions: [{ name: Symbol("pending") }] }, 0],
  ["drops the stored version", { scope: "Namespaced", versions: [{ name: "v2" }] }, 1],
  ["changes the scope", { scope: "Cluster", versions: [{ name: "v1" }] }, 1],
])("an upgrade that %s", (_, spec, problems) => {
  expect(upgradeProblems(live(), spec)).toHaveLength(problems);
});

test("a wait outlasts an API server that is away, and ends when it refuses", async () => {
  const failing = (status: number) =>
    jest.fn().mockRejectedValueOnce(new ClusterError("no", { status })).mockResolvedValue([]);
  expect(await pollUntilNone(failing(503), { ...patience, timeoutSeconds: 60 })).toEqual([]);
  await expect(pollUntilNone(failing(403), { ...patience, timeoutSeconds: 60 })).rejects.toThrow("no");
});

describe("deleting CRDs", () => {
  const names = ["gadgets.example.com", "widgets.example.com"];
  function clusterWith(list: (kind: string) => object[], crds = [live("gadgets", "Gadget"), live()]): any {
    const deleted: string[] = [];
    return {
      deleted,
      resolve: async () => ({}),
      get: async ({ name }: any) => crds.find(({ metadata }) => metadata.name === name && !deleted.includes(name)),
      list: async ({ kind }: any) => list(kind),
      delete: async ({ name }: any) => void deleted.push(name),
    };
  }

  test("goes ahead when the only objects are being deleted already", async () => {
    const cluster = clusterWith(() => [widget("w", { deletionTimestamp: "now" })]);
    await removeCrds(cluster, [...names, "absent.example.com"], patience);
    expect(cluster.deleted).toEqual(names);
  });

  const refused = new ClusterError("forbidden", { status: 403 });
  const unserved = { ...live(), spec: { ...live().spec, versions: [{ name: "v1", served: false }] } };
  test.each<[string, any, string]>([
    [
      "one has an object",
      clusterWith((kind) => (kind === "Widget" ? [widget("w", { namespace: "a" })] : [])),
      "Widget a/w",
    ],
    ["an object's owner stays", clusterWith(() => [widget("w", { ownerReferences: [{}] })]), "Widget w"],
    ["there are many objects", clusterWith(() => Array(15).fill(widget())), "and 10 more"],
    ["listing is forbidden", clusterWith(() => Promise.reject(refused) as never), "forbidden"],
    ["one serves no version", clusterWith(() => [], [live("gadgets", "Gadget"), unserved]), "cannot be listed"],
  ])("deletes none when %s", async (_, cluster, message) => {
    await expect(removeCrds(cluster, names, patience)).rejects.toThrow(message);
    expect(cluster.deleted).toEqual([]);
  });
});

test.each<[string, (string | undefined)[], (string | undefined)[]]>([
  ["left out", [undefined], ["ops/w"]],
  ["spelt out", ["ops"], ["w"]],
  ["spelt out beside a namesake", ["ops", "b"], ["w", undefined]],
  ["left out beside a namesake", [undefined, "b"], ["ops/w", undefined]],
])("an object keeps its identity when its namespace is %s", (_, namespaces, aliases) => {
  const members = namespaces.map((namespace): Member => ({
    manifest: widget("w", { namespace }),
    list: "resources",
    source: "",
  }));
  expect(members.map((member) => otherKeyOf(member, members, "ops"))).toEqual(aliases);
});

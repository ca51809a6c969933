import { judge } from "../../../sdk/drift/judge/judge";
import { planRepair } from "../../../sdk/drift/repair/plan";
import { Schema } from "../../../sdk/kube/schema";

it("takes away the defaults that an edit brought, and those that came from them", () => {
  const range = (amounts: object) => ({
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: { name: "app" },
    spec: { limits: [{ type: "Container", ...amounts }] },
  });
  const filled = (max: object) => range({ max, default: max, defaultRequest: max });
  const declared = range({ max: { memory: "1Gi" }, default: {}, defaultRequest: {} });
  const live = filled({ memory: "1Gi", cpu: "750m" });
  expect(planRepair(judge({ declared, live, schema: Schema.NONE })).restored).toEqual(filled({ memory: "1Gi" }));
});

describe("a StatefulSet that was scaled up by hand", () => {
  const statefulSet = (replicas: number, whenScaled: string) => ({
    apiVersion: "apps/v1",
    kind: "StatefulSet",
    metadata: { name: "db" },
    spec: { replicas, persistentVolumeClaimRetentionPolicy: { whenScaled } },
  });

  it.each([
    ["Retain", "Retain", 3],
    ["Delete", "Delete", 5],
    ["Delete", "Retain", 5],
    ["Retain", "Delete", 5],
  ])("with whenScaled declared as %s and live as %s is repaired to %i replicas", (wanted, found, replicas) => {
    const fieldsV1 = {
      "f:spec": { "f:replicas": {}, "f:persistentVolumeClaimRetentionPolicy": { "f:whenScaled": {} } },
    };
    const managedFields = [{ manager: "kubectl-edit", operation: "Update", fieldsV1 }];
    const live = { ...statefulSet(5, found), metadata: { name: "db", managedFields } };
    const { restored } = planRepair(judge({ declared: statefulSet(3, wanted), live, schema: Schema.NONE }));
    expect(restored.spec).toEqual(statefulSet(replicas, wanted).spec);
  });
});

it.each([
  ["Bound", {}, "Delete"],
  ["Bound", { deletionTimestamp: "2030-01-01T00:00:00Z" }, "Retain"],
  ["Bound", undefined, "Retain"],
  ["Released", {}, "Retain"],
])(
  "gives a %s volume that was set to Retain by hand, whose claim has %j, the policy %s",
  (phase, metadata, expected) => {
    const volume = (persistentVolumeReclaimPolicy: string) => ({
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: "data" },
      spec: { persistentVolumeReclaimPolicy, claimRef: { name: "data" } },
    });
    const live = { ...volume("Retain"), status: { phase } };
    const claim = metadata && { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata };
    const { restored } = planRepair(
      judge({ declared: volume("Delete"), live, schema: Schema.NONE }, { related: { claim } }),
    );
    expect(restored.spec).toEqual(volume(expected).spec);
  },
);

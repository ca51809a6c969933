import { handedOver } from "../../../sdk/components/common/handed-over";
import * as pulumi from "@pulumi/pulumi";
import { ADOPTED } from "../../../sdk/components/operator-application/adoption";
import { forcedApply, installersOf, withLent } from "../../../sdk/components/operator-application/hand-over";
import { othersAmong } from "../../../sdk/components/operator-application/namespace-contents";
import { RECOVERIES } from "../../../sdk/components/operator-application/render-application";
import {
  CREATED_BY,
  KEEP_DATA,
  KEEPS_NAMESPACES,
  StoredChildren,
} from "../../../sdk/components/operator-application/stored-children";
import { StackState } from "../../../sdk/guard/state";
import { object } from "./fixtures";

const entry = (manager: string, fieldsV1: object, more: object = {}) => ({
  ...{ manager, operation: "Update", apiVersion: "v1", fieldsType: "FieldsV1", fieldsV1 },
  ...more,
});
const inSpec = (...names: string[]) => ({ "f:spec": Object.fromEntries(names.map((name) => [`f:${name}`, {}])) });
const live = (kind: string, rest: object, ...managedFields: object[]) =>
  object(kind === "Deployment" ? "apps/v1" : "v1", kind, "it", { ...rest, metadata: { managedFields } });

test("the names that are stored in users' stacks and objects", () => {
  expect([CREATED_BY, KEEP_DATA, KEEPS_NAMESPACES, ADOPTED, RECOVERIES]).toEqual([
    "plumbline/created-by",
    "keepData",
    "keepsNamespaces",
    "operator.plumbline/adopted",
    "operator.plumbline/recoveries",
  ]);
});

describe("handing over", () => {
  const status = entry("kube-controller-manager", { "f:status": {} }, { subresource: "status" });
  const [injector, restart] = [entry("cainjector", inSpec("ca")), entry("kubectl-rollout", inSpec("restarted"))];
  const found = live(
    "Service",
    {},
    entry("helm", inSpec("a", "b", "clusterIP")),
    entry("kubectl", inSpec("c"), { operation: "Apply" }),
    ...[injector, restart, status],
  );

  test("the installers' fields go to one manager, and nobody else's do", () => {
    const after = handedOver(found, installersOf(found, found));
    expect(after.metadata.managedFields).toEqual([
      entry("pulumi-kubernetes", inSpec("a", "b", "clusterIP", "c")),
      ...[injector, { ...restart, manager: "plumbline-kept:kubectl-rollout" }, status],
    ]);
    expect(handedOver(after, installersOf(found, found))).toEqual(after);
  });

  test("a creator with a name of its own is an installer, and one that only filled the object is not", () => {
    const service = live("Service", { spec: { a: 1 } }, entry("ci", inSpec("a", "b", "c")), injector);
    expect(installersOf(service, service)).toEqual(["ci"]);
    const filled = live("Secret", { data: { a: "Yg==" } }, entry("operator", { "f:data": { ".": {}, "f:a": {} } }));
    expect(installersOf(filled, object("v1", "Secret", "it"))).toEqual([]);
  });

  test("a lent field is nobody's afterwards", () => {
    const lent = withLent(handedOver(found, installersOf(found, found)), [["spec", "clusterIP"]]);
    expect(lent.metadata.managedFields).toContainEqual(entry("plumbline-adoption", inSpec("clusterIP")));
    expect(JSON.stringify(withLent(lent, []))).not.toContain("clusterIP");
  });
});

describe("a forced apply", () => {
  const helm = entry("helm", inSpec("replicas", "paused", "type"));
  const scaler = entry("kube-controller-manager", inSpec("replicas"), { subresource: "scale" });

  const scaled = live("Deployment", { spec: { replicas: 2 } }, helm, scaler);
  const service = live("Service", { spec: { type: "a", clusterIP: "10.0.0.1" } });
  const keyBy = (manager: string, key: string) => entry(manager, { "f:data": { [`f:${key}`]: {} } });
  const withKey = (manager: string) =>
    live("ConfigMap", { data: { a: "b", "ca.crt": "c" } }, keyBy("kubectl-create", "a"), keyBy(manager, "ca.crt"));
  const forced = (filledIn: string[][] = [], deferred: string[][] = []) => ({ filledIn, deferred });

  test.each([
    ["another value", live("Deployment", { spec: { replicas: 2 } }, helm), { spec: { replicas: 1 } }, forced()],
    ["an undeclared scaling", scaled, { spec: { paused: true } }, forced()],
    ["a declared scaling", scaled, { spec: { replicas: 1 } }, undefined],
    ["an allocated address", service, { spec: { type: "a" } }, forced([["spec", "clusterIP"]])],
    ["another address", service, { spec: { clusterIP: "None" } }, forced([], [["spec", "clusterIP"]])],
    [
      "the same data",
      live("Secret", { data: { a: "Yg==" }, type: "a" }),
      { stringData: { a: "b" } },
      forced([["type"]]),
    ],
    ["other data", live("ConfigMap", { data: { a: "b" } }), { data: { a: "c" } }, forced([], [["data", "a"]])],
    ["a key that the manifest has dropped", withKey("helm"), { data: { a: "b" } }, forced([], [["data"]])],
    ["the operator's key", withKey("operator"), { data: { a: "b" } }, undefined],
    ["a filled map", withKey("operator"), { data: {} }, undefined],
  ])("over %s", (_, found, rest, expected) => {
    expect(forcedApply(found, object(found.apiVersion, found.kind, "it", rest))).toEqual(expected);
  });
});

test("other people's objects in a namespace", () => {
  const named = (kind: string, name: string, metadata: object = {}, apiVersion = "v1") =>
    object(apiVersion, kind, name, { metadata: { uid: name, ...metadata } });
  const by = (manager: string) => ({ managedFields: [entry(manager, { "f:data": {} })] });
  const objects = [
    named("ServiceAccount", "default"),
    named("ConfigMap", "kube-root-ca.crt", by("kube-controller-manager")),
    named("Lease", "leader", {}, "coordination.k8s.io/v1"),
    named("Secret", "ours"),
    named("Pod", "of-ours", { ownerReferences: [{ uid: "ours" }] }),
    named("Secret", "leaving", { deletionTimestamp: "2030-01-01T00:00:00Z" }),
    named("ConfigMap", "theirs", by("kubectl-create")),
    named("Pod", "of-theirs", { ownerReferences: [{ uid: "theirs" }] }),
    named("Secret", "of-a-cluster-scoped-owner", { ownerReferences: [{ uid: "elsewhere" }] }),
    named("PersistentVolumeClaim", "of-a-stateful-set", by("kube-controller-manager")),
  ];
  expect(othersAmong(objects, new Set(["ours"])).map(({ metadata }) => metadata.name)).toEqual([
    "theirs",
    "of-a-cluster-scoped-owner",
    "of-a-stateful-set",
  ]);
});

describe("a stored child's component", () => {
  const type = "shop:index:Platform$plumbline:index:OperatorApplication";
  const component = (name: string) => `urn:pulumi:test::test::${type}::${name}`;
  const stash = (name: string) => `urn:pulumi:test::test::${type}$pulumi:index:Stash::${name}`;
  const child = `urn:pulumi:test::test::${type}$kubernetes:core/v1:PersistentVolumeClaim::db-backup-data`;

  test.each<[string, string[], string, string | undefined, string]>([
    ["is the one under which it has its own name", ["db", "db-backup"], "backup-data", undefined, "db"],
    ["is so under the longer name too", ["db", "db-backup"], "data", "db", "db-backup"],
    ["is its creator, where it has a key", ["db", "db-backup"], "other", "db", "db"],
    ["may be known only by its gate", ["new", "stash db-crds"], "backup-data", undefined, "db"],
    ["may be known only by its record", ["new", "stash db-resources-revision"], "backup-data", undefined, "db"],
    ["may be known only as the creator", ["new"], "backup-data", "db", "db"],
    ["is no creator that has gone", ["db-backup"], "other", "db", "db-backup"],
  ])("%s", (_, others, name, creator, expected) => {
    const annotations = creator && { [CREATED_BY]: `${pulumi.getProject()}/${pulumi.getStack()}/${creator}` };
    const claim = { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name, annotations } };
    const resources = new Map<string, any>(
      others.map((it) => [it.startsWith("stash ") ? stash(it.slice("stash ".length)) : component(it), {}]),
    );
    resources.set(child, { outputs: { ...claim, __inputs: claim } });
    expect(new StoredChildren(new StackState(resources)).componentOf(child)).toBe(component(expected));
  });
});

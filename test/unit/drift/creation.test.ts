import { readFileSync } from "node:fs";
import { CREATION_RULES, judgeCreation } from "../../../sdk/drift/creation/judge";
import { Neighbors } from "../../../sdk/drift/creation/neighbors";
import { mayReach, reachesInto } from "../../../sdk/drift/creation/reach";

const [BIRTH, LATER] = ["2030-01-01T00:00:00Z", "2030-01-02T00:00:00Z"];
const options = { policy: {}, today: "2030-01-03" };
const DATA = { "f:data": { ".": {}, "f:a": {} } };
const SPEC = { "f:spec": { ".": {}, "f:a": {} } };
const meta = (map: string, key: string) => ({ "f:metadata": { [`f:${map}`]: { [`f:${key}`]: {} } } });
const by = (manager: string, fieldsV1: object = DATA, more: object = {}) => ({
  manager,
  operation: "Update",
  time: BIRTH,
  fieldsV1,
  ...more,
});
const object = (managedFields: object[], metadata: object = {}, kind = "ConfigMap"): any => ({
  apiVersion: "v1",
  kind,
  metadata: { namespace: "shop", name: "it", creationTimestamp: BIRTH, managedFields, ...metadata },
});
const renews = (manager: string, namespace: string) => ({
  controllers: { work: [{ manager, namespace, what: "renews a Lease" }] },
});
const hook = (text: string) => ({
  hooks: [{ name: "init", text, programs: [], ran: { from: Date.parse(BIRTH) - 5000, to: Date.parse(BIRTH) + 5000 } }],
});
const annotated = (key: string, value = "x") => ({ annotations: { [key]: value } });
const MARKS = { annotations: { "meta.helm.sh/release-name": "web", "meta.helm.sh/release-namespace": "shop" } };
const OWNS_MARKS = { ...DATA, ...meta("annotations", "meta.helm.sh/release-name") };
const RECORD = { name: "sh.helm.release.v1.web.v1", labels: { name: "web", version: "1" } };
const REPLICATE = "replicator.v1.mittwald.de/replicate-from";

const CASES: [title: string, rule: string, object: any, evidence?: object, options?: object][] = [
  [
    "an operator's Role whose rules a person has replaced",
    "unknown-creator",
    object([by("gizmo", meta("labels", "a")), by("k9s", { "f:rules": {} }, { time: LATER })]),
  ],
  ["k3s's controller manager", "control-plane", object([by("k3s")])],
  [
    "the default account, after an apply",
    "built-in-account",
    object([by("kubectl")], { name: "default" }, "ServiceAccount"),
  ],
  ["a ConfigMap called default", "person", object([by("kubectl")], { name: "default" })],
  ["a controller's account", "built-in-account", object([], {}, "ServiceAccount"), { hasSystemBinding: true }],
  ["a record under a library's name", "helm-record", object([by("Go-http-client")], RECORD)],
  ["a program with Helm built in", "helm-release", object([by("werf", OWNS_MARKS)], MARKS)],
  ["a person's copy of a release's object", "person", object([by("kubectl-create", OWNS_MARKS)], MARKS)],
  ["Argo CD", "other-deployer", object([by("argocd-controller")])],
  [
    "what Flux has taken over",
    "other-deployer",
    object([by("kubectl-create"), by("kustomize-controller", DATA, { operation: "Apply", time: LATER })]),
  ],
  [
    "an Application made by hand",
    "person",
    object([by("kubectl-create", SPEC), by("argocd-application-controller", { "f:status": {} })]),
  ],
  ["a deployer that is named", "other-deployer", object([by("release-bot")]), {}, { deployers: ["release-*"] }],
  ["kubectl, though it is the deployer", "person", object([by("kubectl")]), {}, { deployers: ["kubectl"] }],
  [
    "the add-on manager",
    "other-deployer",
    object([by("kubectl-create")], { labels: { "addonmanager.kubernetes.io/mode": "Reconcile" } }),
  ],
  [
    "cert-manager's Secret",
    "controller",
    object([by("cert-manager-certificates-issuing")], annotated("cert-manager.io/certificate-name")),
  ],
  [
    "an operator in Python",
    "controller",
    object([by("OpenAPI-Generator", { ...DATA, ...meta("ownerReferences", "x") })]),
  ],
  ["Istio's root certificate", "controller", object([by("pilot-discovery")])],
  ["a writer that renews a Lease", "controller", object([by("gizmo")]), renews("gizmo", "far")],
  ["a library's name with a Lease close by", "controller", object([by("node-fetch")]), renews("node-fetch", "shop")],
  ["a library's name with a Lease far away", "script", object([by("node-fetch")]), renews("node-fetch", "far")],
  [
    "a controller of yours",
    "controller",
    object([by("gizmo")]),
    {},
    { policy: { controllers: [{ paths: ["data"], fieldManagers: ["gizmo"] }] } },
  ],
  [
    "a script that stamps its objects",
    "script",
    object(
      [by("python-requests", { ...DATA, ...meta("annotations", "python.shop.io/created-at") })],
      annotated("python.shop.io/created-at"),
    ),
  ],
  [
    "an empty ConfigMap that a replicator has filled",
    "person",
    object([by("kubectl", meta("annotations", REPLICATE)), by("replicator")], annotated(REPLICATE)),
  ],
  ["an owned object with no managedFields", "owned", object([], { ownerReferences: [{ kind: "Job", name: "a" }] })],
  ["a hook that runs kubectl", "release-hook", object([by("kubectl-create")]), hook("kubectl create")],
  ["a person, while a hook ran something else", "person", object([by("kubectl-create")]), hook("migrate")],
  ["a rule for the creator", "ignore-rule", object([by("k9s")]), {}, { policy: { ignore: [{ manager: "k9s" }] } }],
  [
    "a rule that has expired",
    "person",
    object([by("k9s")]),
    {},
    { policy: { ignore: [{ name: "it", until: "2030-01-02" }] } },
  ],
  ["a tool of yours", "person", object([by("opsctl")]), {}, { policy: { personTools: ["opsctl"] } }],
  ["a bare account beside another stack's objects", "deployed-together", object([]), { madeWith: "pulumi-kubernetes" }],
  ["managedFields that were wiped", "unrecorded", object([])],
  [
    "an apply over wiped managedFields",
    "unrecorded",
    object([by("before-first-apply"), by("gizmo", meta("labels", "a"))]),
  ],
  ["an unknown writer, under strict", "strict", object([by("gizmo")]), {}, { policy: { strict: true } }],
  ["an unknown writer", "unknown-creator", object([by("gizmo")])],
];

it.each(CASES.map(([title, rule, ...rest]) => [title, rule, rest] as const))(
  "judges %s by the rule %s",
  (_, rule, [it, evidence, more]) => {
    const reversed = { ...it, metadata: { ...it.metadata, managedFields: it.metadata.managedFields.toReversed() } };
    for (const each of [it, reversed]) expect(judgeCreation(each, { ...options, ...more }, evidence).rule).toBe(rule);
  },
);

it("has a case for each rule, and the manual has them in order", () => {
  const ids = [...CREATION_RULES.map(([id]) => id), "unknown-creator"];
  expect([...new Set(CASES.map(([, rule]) => rule))].sort()).toEqual(ids.toSorted());
  const rules = readFileSync("docs/undeclared.md", "utf8").split("## The rules")[1]!.split("\n## ")[0]!;
  expect([...rules.matchAll(/^\| `([\w-]+)`/gm)].map(([, id]) => id)).toEqual(ids);
});

it("tells of an object with no managedFields by its neighbors", () => {
  const binding = {
    ...object([by("kube-apiserver")], { name: "system:controller:job" }),
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRoleBinding",
  };
  const others = [object([by("Terraform")]), binding].map((it) => ({ object: it, ...judgeCreation(it, options) }));
  const of = (metadata: object) => new Neighbors(others).of(object([], metadata));
  expect(of({ creationTimestamp: "2030-01-01T00:00:01Z" }).madeWith).toBe("Terraform");
  expect(of({ creationTimestamp: "2030-01-01T00:00:02Z" }).madeWith).toBeUndefined();
  expect(of({ namespace: "other" }).madeWith).toBeUndefined();
  expect(of({ namespace: "kube-system", name: "job" }).hasSystemBinding).toBe(true);
  expect(of({ name: "job" }).hasSystemBinding).toBe(false);
});

describe("a cluster-scoped object", () => {
  const namespaces = new Map([["shop", { team: "blue" }]]);
  const selecting = (namespaceSelector: object) => ({ webhooks: [{ namespaceSelector }] });
  const requiring = (operator: string, key: string, values?: string[]) =>
    selecting({ matchExpressions: [{ key, operator, values }] });

  it.each<[boolean, object]>([
    [true, { subjects: [{ kind: "ServiceAccount", namespace: "shop", name: "web" }] }],
    [false, { subjects: [{ kind: "User", name: "shop" }] }],
    [true, { subjects: [{ kind: "User", name: "system:serviceaccount:shop:web" }] }],
    [true, { subjects: [{ kind: "Group", name: "system:serviceaccounts:shop" }] }],
    [false, { subjects: [{ kind: "Group", name: "system:serviceaccounts:shop2" }] }],
    [true, { subjects: [{ kind: "Group", name: "system:serviceaccounts" }] }],
    [true, { spec: { claimRef: { namespace: "shop" } } }],
    [true, { webhooks: [{ clientConfig: { service: { namespace: "shop" } } }] }],
    [true, { spec: { match: { namespaces: ["a", "shop"] } } }],
    [false, { spec: { exclude: { namespaces: ["shop"] } } }],
    [false, { status: { namespace: "shop" } }],
    [true, selecting({ matchLabels: { team: "blue" } })],
    [false, selecting({ matchLabels: { team: "blue", tier: "gold" } })],
    [false, selecting({})],
    [true, requiring("Exists", "team")],
    [false, requiring("In", "team", ["red"])],
    [false, requiring("NotIn", "team", ["red"])],
  ])("reaches into the namespace: %s, for %j", (expected, body) => {
    expect(reachesInto({ ...object([]), ...body }, namespaces)).toBe(expected);
  });

  it("is read only if its fields may name a namespace", () => {
    expect(mayReach(object([by("kubectl", { "f:subjects": {} })]))).toBe(true);
    expect(mayReach(object([by("kubectl", { "f:value": {} })]))).toBe(false);
    expect(mayReach({ ...object([by("kubectl", SPEC)]), apiVersion: "example.com/v1" })).toBe(true);
  });
});

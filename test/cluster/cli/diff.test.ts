import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import Ajv from "ajv";
import schema from "../../../schema/report.schema.json";
import { formatYaml, parseYaml } from "../../../sdk/input/yaml/yaml";
import { testCluster } from "../../support/cluster";
import { tempDirectory, uniqueName } from "../../support/files";
import { asAdmin, configMap, deployment, documentedYaml, manifestFile, pod, reportOf } from "./support";

const cluster = testCluster();
const byHelm = { fieldManager: "helm" };

test("each status has its exit code", async () => {
  const namespace = await cluster.namespace("diff");
  const declared = configMap(namespace, "a");
  await cluster.create(declared, byHelm);
  const codeOf = async (object: object, ...flags: string[]) => {
    const { code, objects } = await reportOf(["diff", "-f", manifestFile(object), ...flags]);
    return `${objects[0].status} ${code}`;
  };
  const changed = configMap(namespace, "a", { a: "2" });
  const generated = { ...declared, metadata: { generateName: "a-" } };
  expect(
    await Promise.all([
      codeOf(declared),
      codeOf(configMap(namespace, "absent")),
      codeOf(changed),
      codeOf(changed, "--fail-on", "pending"),
      codeOf(generated),
      codeOf(generated, "--fail-on=pending,unchecked"),
    ]),
  ).toEqual(["clean 0", "missing 1", "pending 0", "pending 1", "unchecked 0", "unchecked 1"]);
});

test("a writer is trusted only if it is a known deployer, or is named", async () => {
  const namespace = await cluster.namespace("deployer");
  await cluster.kubectl(["apply", "--validate=false", "-f", "-"], { input: configMap(namespace, "kubectl") });
  await cluster.apply(configMap(namespace, "ours"), { fieldManager: "our-pipeline" });
  const file = manifestFile(configMap(namespace, "kubectl", { a: "2" }), configMap(namespace, "ours", { a: "2" }));
  const [plain, named] = await Promise.all([
    reportOf(["diff", "-f", file]),
    reportOf(["diff", "-f", file, "--deployer", "our-pipeline"]),
  ]);
  expect(plain.statuses).toEqual({ "ConfigMap/kubectl": "drifted", "ConfigMap/ours": "drifted" });
  expect(named.statuses).toEqual({ "ConfigMap/kubectl": "drifted", "ConfigMap/ours": "pending" });
});

test("an unknown kind and a duplicate get their lines, and the others are still checked", async () => {
  const namespace = await cluster.namespace("errors");
  await cluster.create(configMap(namespace, "good"), byHelm);
  const input = `{apiVersion: v1, kind: ConfigMap, metadata: {name: good}, data: {a: "1"}}
---
{apiVersion: v1, kind: ConfigMop, metadata: {name: odd}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: twice}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: twice, namespace: ${namespace}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: ${namespace}-absent, namespace: stray}}`;
  const { code, stdout, stderr, statuses, objects } = await reportOf(["diff", "-f", "-", "-n", namespace], { input });
  expect(Object.values(statuses)).toEqual(["clean", "error", "error", "missing"]);
  expect(stderr).toContain("stdin:3: unknown kind: the cluster has no ConfigMop in v1.");
  expect(stderr).toContain("stdin:7: duplicate object: it is already declared at stdin:5.");
  expect(objects.at(-1)).not.toHaveProperty("namespace");
  expect(new Ajv().validate(schema, JSON.parse(stdout))).toBe(true);
  expect(code).toBe(2);
});

test("a file from PowerShell, plumbline.yaml, several outputs and a KUBECONFIG of two paths work together", async () => {
  const namespace = await cluster.namespace("files");
  const declared = configMap(namespace, "a", JSON.parse('{"__proto__": "1", "constructor": "é", "a.b": "3"}'));
  await cluster.apply(declared, byHelm);
  await cluster.patch(declared, JSON.parse('{"data": {"__proto__": "2", "toString": "x", "noise": "y"}}'));
  const cwd = tempDirectory({ "plumbline.yaml": "ignore:\n  - {path: data.noise, reason: known noise}", empty: "" });
  writeFileSync(path.join(cwd, "app.yaml"), `\uFEFF# a\n${formatYaml(declared)}`.replaceAll("\n", "\r\n"), "utf16le");
  const env = { KUBECONFIG: [path.join(cwd, "empty"), cluster.kubeconfig].join(path.delimiter) };

  const { stdout, stderr } = await asAdmin(["diff", "-C", cwd, "-f", ".", "--explain", "-o", "sarif=out"], { env });
  expect(stderr).toBe("");
  expect(stdout).toMatch(/__proto__.*: changed from "1" to "2" by kubectl-patch at /);
  expect(stdout).toMatch(/not drift: data\.noise: .*known noise/);
  const { results } = JSON.parse(readFileSync(path.join(cwd, "out"), "utf8")).runs[0];
  const place = { artifactLocation: { uri: "app.yaml" }, region: { startLine: 2 } };
  expect(results.map((it: any) => it.locations[0].physicalLocation)).toEqual([place, place]);
});

test("a Secret's value is masked where someone has copied it into another object", async () => {
  const namespace = await cluster.namespace("copied");
  const password = "hunter2-copied";
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "a", namespace }, stringData: { password } };
  const settings = configMap(namespace, "a");
  for (const object of [secret, settings]) await cluster.apply(object, byHelm);
  await cluster.patch(settings, { data: { url: `db://me:${password}@db`, raw: btoa(password) } });
  const { objects } = await reportOf(["diff", "-f", manifestFile(secret, settings)]);
  expect(objects[0].drift.map((it: any) => it.live)).toEqual(["[secret]", "db://me:[secret]@db"]);
});

test("the role in docs/permissions.md is enough to check its kinds, and no more", async () => {
  const namespace = await cluster.namespace("role");
  const limits = [{ type: "Container", default: { cpu: "1" } }];
  await cluster.create({
    apiVersion: "v1",
    kind: "LimitRange",
    metadata: { name: "limits", namespace },
    spec: { limits },
  });
  const declared = [configMap(namespace, "a"), pod(namespace, "a"), deployment(namespace, "a")];
  for (const object of declared) await cluster.apply(object, byHelm);
  await cluster.patch(declared[1], [
    { op: "add", path: "/spec/tolerations/-", value: { key: "gpu", operator: "Exists" } },
  ]);
  const { rules } = parseYaml(documentedYaml("kind: ClusterRole"), "permissions.md")[0]!.value as any;
  const kubeconfig = await cluster.kubeconfigFor({ namespace, rules });
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "a", namespace } };

  const { statuses, objects } = await reportOf([
    "diff",
    "-f",
    manifestFile(...declared, secret),
    "--kubeconfig",
    kubeconfig,
  ]);
  expect(statuses).toEqual({
    "ConfigMap/a": "clean",
    "Deployment/a": "clean",
    "Pod/a": "drifted",
    "Secret/a": "error",
  });
  const [, , { drift }, { error }] = objects;
  expect(drift).toEqual([expect.objectContaining({ live: { key: "gpu", operator: "Exists" } })]);
  expect(error).toMatch(/get "secrets"/);
});

test("a custom resource whose CRD is declared beside it is missing, and repair creates both", async () => {
  const [namespace, group] = [uniqueName("gone"), `${uniqueName("cli")}.example.com`];
  const openAPIV3Schema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
  const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }];
  const file = manifestFile(
    { apiVersion: `${group}/v1`, kind: "Widget", metadata: { name: "a", namespace }, spec: { size: 1 } },
    pod(namespace, "a"),
    {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: `widgets.${group}` },
      spec: { group, scope: "Namespaced", names: { kind: "Widget", plural: "widgets" }, versions },
    },
    { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
  );
  const repair = await reportOf(["repair", "-f", file, "--yes"]);
  expect(repair.objects.map((it) => [it.status, it.repair])).toEqual(
    Array(4).fill(["missing", { action: "create", outcome: "repaired" }]),
  );
  expect((await asAdmin(["diff", "-f", file])).stdout).toBe("4 objects: 4 clean.\n");
});

import { existsSync } from "node:fs";
import path from "node:path";
import { testCluster } from "../../support/cluster";
import { Stack, type Outcome } from "../../support/stack";
import { examplePolicy, startOpa, type Opa } from "./opa";

export const PASSWORD = "hunter2-swordfish";

const restrictions = `package kubernetes.placement
containers contains c if { walk(input, [path, list]); path[count(path) - 1] == "containers"; some c in list }
errors contains sprintf("container %s is privileged", [c.name]) if {
  some c in containers
  c.securityContext.privileged
}
errors contains sprintf("%s is from a foreign registry", [c.image]) if {
  some c in containers
  not startswith(c.image, data.registry)
}
errors contains "no owner" if { input.metadata.labels.owned; not input.metadata.labels.owner }
annotations["copy"] := input.stringData.password if input.metadata.name == "echoed"
`;

const startRestrictiveOpa = (): Promise<Opa> =>
  startOpa({
    policies: { examplePolicy, restrictions },
    data: { registry: "registry.test/" },
    clusters: { east: { annotations: { "pci-certified": "true" } } },
  });

const chart = {
  "chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}",
  "chart/templates/pod.yaml": `apiVersion: v1
kind: Pod
metadata: {name: {{ .Release.Name }}, annotations: {pulumi.com/skipAwait: "true"}}
spec:
  containers:
  - name: app
    image: {{ .Values.image | default "registry.test/app:1" }}
    env: [{name: PW, value: {{ .Values.password | quote }}}]
    securityContext: {privileged: {{ .Values.privileged | default false }}}
`,
};

const preamble = `
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as plumbline from "pulumi-plumbline";

const config = new pulumi.Config();
const namespace = config.require("namespace");
const pw = pulumi.secret("${PASSWORD}");
const enforce = () => plumbline.enforceSchedulingPolicy({ url: config.require("url"), secrets: config.get("secrets") });
const app = (more = {}) => ({ name: "app", image: "registry.test/app:1", ...more });
const privileged = { securityContext: { privileged: true } };
const withPassword = (value = pw) => app({ env: [{ name: "PW", value }] });
const metadata = (name, annotations) => ({ name, namespace, annotations: { "pulumi.com/skipAwait": "true", ...annotations } });
const pod = (name, spec, opts) => new k8s.core.v1.Pod(name, { metadata: metadata(name), spec }, opts);
const workload = (name, container) => {
  const labels = { app: name };
  return { replicas: 4, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers: [container] } } };
};
const clusters = (name) => ({
  east: { provider: new k8s.Provider(name + "-east", { namespace }) },
  west: { provider: new k8s.Provider(name + "-west", { kubeconfig: "", renderYamlToDirectory: "west" }) },
});
const spark = (image) => new plumbline.SparkHistoryServer("spark", {
  image, env: { PW: pw }, bucket: "logs", routing: "none", serviceAccountName: "default",
});
const pci = (name, marker) => new plumbline.PlacedDeployment(name, {
  clusters: clusters(name),
  deployment: { metadata: metadata(name, { "requires-pci": marker }), spec: workload(name, withPassword()) },
});
`;

/** A stack in a namespace of its own. The cluster `west` is a folder of manifests. */
export async function restrictedStack(url: string, program = "") {
  const cluster = testCluster();
  const namespace = await cluster.namespace("restricted");
  const config = { url, namespace, "kubernetes:namespace": namespace };
  const stack = await Stack.create({ program: preamble + program, files: chart, config });
  return {
    stack,
    namespace,
    list: (apiVersion: string, kind: string) => cluster.list({ apiVersion, kind, namespace }),
    isInWest: () => existsSync(path.join(stack.directory, "west", "1-manifest")),
    setProgram: (source: string) => stack.setProgram(preamble + source),
  };
}

/** One engine and one stack for the file's tests. */
export function useRestrictedStack() {
  const fixture = {} as Awaited<ReturnType<typeof restrictedStack>> & { opa: Opa };
  beforeAll(async () => {
    fixture.opa = await startRestrictiveOpa();
    Object.assign(fixture, await restrictedStack(fixture.opa.url));
  });
  afterAll(() => fixture.opa?.stop());
  return fixture;
}

/** Adds a container to each Pod, as a stack's or a resource's transform. */
export const sidecar = (container: string) => `({ type, props, opts }) => type !== "kubernetes:core/v1:Pod" ? undefined
  : { opts, props: { ...props, spec: { ...props.spec, containers: [...props.spec.containers, { ...${container}, name: "sidecar" }] } } }`;

export function expectDenied({ code, text }: Outcome, reason: string): void {
  expect(text).toContain("is denied by the scheduling policy");
  expect(text).toContain(reason);
  expect(text).not.toContain(PASSWORD);
  expect(code).not.toBe(0);
}

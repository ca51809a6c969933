import { testCluster } from "../../support/cluster";
import { below } from "../../support/helm";
import { Stack, succeeded } from "../../support/stack";
import { chartOf, core, during, finishJob, hooked, job, webhookConfiguration } from "./hook-fixtures";

// A chart with hooks, Jobs that need its webhook configuration, and secret values. Each test starts where the last ended.
const cluster = testCluster();
const PASSWORD = "correct-horse-battery";

const OPERATOR = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: operator
  annotations:
    plain: visible
    audit: {{ .Values.audit | quote }}
    proxy: {{ .Values.proxy | quote }}
    users: {{ keys .Values.users | sortAlpha | join "," | quote }}
spec:
  selector: {matchLabels: {app: operator}}
  template:
    metadata: {labels: {app: operator}}
    spec:
      containers:
        - name: manager
          image: "example.com/operator:{{ .Values.tag }}"
          env:
            - {name: PLAIN, value: visible}
            - {name: LOUD, value: {{ .Values.password | upper | replace "-" "" | quote }} }
            - {name: SESSION, value: {{ randAlpha 12 | quote }} }
---
apiVersion: v1
kind: Secret
metadata: {name: generated}
stringData: {key: {{ randAlphaNum 20 | quote }} }
`;

const PROGRAM = `
  import * as k8s from "@pulumi/kubernetes";
  import * as pulumi from "@pulumi/pulumi";
  import { OperatorApplication } from "pulumi-plumbline";
  const config = new pulumi.Config();
  const namespace = config.require("namespace");
  const values = {
    tag: config.require("tag"),
    password: config.requireSecret("password"),
    audit: pulumi.secret(true),
    proxy: pulumi.secret(""),
    users: pulumi.secret({ alice: "admin" }),
  };
  const app = new OperatorApplication("app", {
    namespace,
    chart: { path: "chart", values },
    watchNamespacesEnv: "WATCH_NAMESPACE",
    rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }],
  });
  new k8s.core.v1.ConfigMap("after", { metadata: { name: "after", namespace } }, { dependsOn: app });`;

let namespace: string;
let stack: Stack;

const jobsIn = (events: string[]) => events.flatMap((event) => /^Job (.*) created/.exec(event)?.[1] ?? []);

beforeAll(async () => {
  namespace = await cluster.namespace("chart");
  const manifests = [
    webhookConfiguration(namespace),
    job("patch", { args: [`--webhook-name=${namespace}`], fate: "running", spec: { ttlSecondsAfterFinished: 0 } }),
    job("opaque", { fate: "running" }),
    hooked(job("migrate", { pod: { serviceAccountName: "hooks" } }), "pre-install, pre-upgrade", "5"),
    hooked(job("seed"), "pre-install", "-1"),
    hooked(core("ServiceAccount", "hooks"), "pre-install,pre-upgrade"),
    hooked(job("check"), "post-install"),
    hooked(job("backup"), "pre-upgrade"),
    hooked(job("cleanup"), "pre-delete"),
    hooked(job("smoke"), "test"),
  ];
  const files = below("chart", chartOf(manifests, { "templates/operator.yaml": OPERATOR }));
  stack = await Stack.create({
    program: PROGRAM,
    files,
    config: { namespace, tag: "1" },
    secrets: { password: PASSWORD },
  });
});

afterAll(() => cluster.delete(webhookConfiguration(namespace)));

test("an install runs its hooks in turn, and gives the Jobs their webhook configuration", async () => {
  const configured = () => cluster.get(webhookConfiguration(namespace));
  const { result, events } = await during(namespace, async () => {
    const finishing = Promise.all(["patch", "opaque"].map((name) => finishJob(namespace, name, configured)));
    return (await Promise.all([stack.up({ args: ["--diff"] }).then(succeeded), finishing]))[0];
  });
  expect(events.filter((event) => !/opaque|ServiceAccount app/.test(event))).toEqual([
    ...["Job seed created", "Job seed completed", "ServiceAccount hooks created"],
    ...["Job migrate created", "Job migrate completed", "Deployment operator created"],
    ...["Job patch created", "Job patch completed", "Job check created", "Job check completed"],
    "ConfigMap after created",
  ]);
  expect(result.diagnostics.map(({ message }) => message)).toEqual([
    expect.stringMatching(/do not: Job cleanup \(pre-delete\), Job smoke \(test\)/),
    expect.stringMatching(/The chart generates values.* in Secret generated, Deployment operator/),
  ]);
  expect(result.text).not.toMatch(/correct.?horse/i);
});

test("a secret value is secret where it lands, and nowhere else", async () => {
  const state = await stack.export();
  expect(JSON.stringify(state)).not.toMatch(/correct.?horse/i);
  const { inputs } = state.deployment.resources.find(({ type }: any) => type.endsWith(":Deployment"));
  const live = await cluster.get({ apiVersion: "apps/v1", kind: "Deployment", namespace, name: "operator" });
  expect(live.spec.template.spec.containers[0].env.slice(0, 3)).toEqual([
    { name: "WATCH_NAMESPACE", value: namespace },
    { name: "PLAIN", value: "visible" },
    { name: "LOUD", value: "CORRECTHORSEBATTERY" },
  ]);
  expect(inputs.spec.template.metadata).toEqual({ labels: { app: "operator" } });
  const secret = { ciphertext: expect.any(String) };
  expect(inputs.metadata.annotations).toMatchObject({ plain: "visible", audit: secret, proxy: secret, users: secret });
});

test("with the Jobs gone, an unchanged program runs nothing and generates nothing, with or without a refresh", async () => {
  await cluster.kubectl(["delete", "job", "seed", "migrate"], { namespace });
  const quiet = (...args: string[]) => ({ args: ["--expect-no-changes", ...args] });
  expect(succeeded(await stack.preview(quiet())).diagnostics).toEqual([]);
  const { result, events } = await during(namespace, () => stack.up({ args: ["--refresh"] }));
  expect([succeeded(result).changes, events]).toEqual([{}, []]);
});

test("an upgrade runs the upgrade hooks, and no install hook", async () => {
  const { result, events } = await during(namespace, () => stack.up({ config: { tag: "2" } }));
  succeeded(result);
  expect(jobsIn(events)).toEqual(["backup", "migrate"]);
  expect(events.slice(-2)).toEqual(["Job migrate completed", "Deployment operator updated"]);
});

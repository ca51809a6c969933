import { testCluster } from "../../support/cluster";
import { below } from "../../support/helm";
import { Stack, succeeded } from "../../support/stack";
import { chartOf } from "./hook-fixtures";

const cluster = testCluster();

const TEMPLATES = `apiVersion: apps/v1
kind: Deployment
metadata: {name: operator}
spec:
  selector: {matchLabels: {{ toJson .Values.labels }} }
  template:
    metadata: {labels: {{ toJson .Values.labels }} }
    spec:
      {{- if .Values.links }}
      enableServiceLinks: {{ .Values.links }}
      {{- end }}
      containers:
        - {name: manager, image: "example.com/operator:1", resources: {{ toJson .Values.resources }} }
---
apiVersion: v1
kind: ConfigMap
metadata: {name: users}
data: {{ toJson .Values.users }}
`;

const program = `
  import * as pulumi from "@pulumi/pulumi";
  import { OperatorApplication } from "pulumi-plumbline";
  const config = new pulumi.Config();
  const values = { links: true, resources: {}, labels: { app: "operator" }, users: { alice: "admin" } };
  new OperatorApplication("app", {
    namespace: config.require("namespace"),
    chart: { path: "chart", values: config.getBoolean("secret") ? pulumi.secret(values) : values },
    rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get"] }],
  });`;

test("values that become secret as a whole replace no object, and leave a map's keys out of the inputs", async () => {
  const stack = await Stack.create({
    program,
    files: below("chart", chartOf([], { "templates/all.yaml": TEMPLATES })),
    config: { namespace: await cluster.namespace("chart") },
  });
  // The outputs have each key in managedFields, as a Secret's do.
  const inputs = async () => JSON.stringify((await stack.export()).deployment.resources.map((it: any) => it.inputs));
  succeeded(await stack.up());
  expect(await inputs()).toContain("alice");
  const { changes } = succeeded(await stack.up({ config: { secret: true } }));
  expect(Object.values(changes).filter((change) => change !== "update")).toEqual([]);
  expect(await inputs()).not.toContain("alice");
});

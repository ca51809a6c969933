import { readFileSync } from "node:fs";
import { startTestCluster, testCluster } from "../../support/cluster";
import { tempDirectory, uniqueName } from "../../support/files";
import { driftIn, GuardedStack } from "../../support/guarded-stack";
import { configMap, deployment, podSpecOf } from "../../support/objects";
import { Stack, succeeded } from "../../support/stack";

const cluster = testCluster();

const PROGRAM = `
  const pulumi = require("@pulumi/pulumi");
  const k8s = require("@pulumi/kubernetes");
  const config = new pulumi.Config();
  if (config.getBoolean("guard")) require("pulumi-plumbline").guard();
  const namespace = config.require("namespace");
  const ns = new k8s.core.v1.Namespace("ns", { metadata: { name: namespace } });
  const dependsOn = [ns];
  const data = { mode: "live" };
  new k8s.core.v1.ConfigMap("early", { metadata: { namespace }, data }, { dependsOn });
  if (config.getBoolean("guard")) {
    const auto = new k8s.core.v1.ConfigMap("auto", { metadata: { namespace }, data }, { dependsOn });
    new k8s.core.v1.Pod("pod", {
      metadata: { namespace: ns.metadata.name },
      spec: { containers: [{ name: "app", image: "nginx:1.27", env: [{ name: "ID", value: auto.metadata.uid }] }] },
    });
    const yaml = JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "yaml", namespace }, data });
    const group = new k8s.yaml.v2.ConfigGroup("group", { yaml }, { dependsOn });
    new k8s.helm.v4.Chart("chart", { chart: "./chart", namespace }, { dependsOn });
    new k8s.core.v1.ConfigMapPatch("patch", { metadata: { name: "yaml", namespace }, data: { patched: "yes" } }, { dependsOn: [group] });
    const far = new k8s.Provider("far", { kubeconfig: config.requireSecret("far"), namespace: "default" });
    new k8s.yaml.v2.ConfigGroup("far", { objs: [{ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "far" }, data }] }, { provider: far });
    const files = new k8s.Provider("files", { renderYamlToDirectory: config.require("out"), kubeconfig: "" });
    new k8s.core.v1.ConfigMap("rendered", { metadata: { name: "rendered" }, data }, { provider: files });
  }`;

it("covers auto-named objects, patches, YAML and chart children, and a second cluster", async () => {
  const far = await startTestCluster();
  try {
    const namespace = uniqueName("coverage");
    const out = tempDirectory();
    const stack = await Stack.create({
      program: PROGRAM,
      config: { namespace, out },
      secrets: { far: readFileSync(far.kubeconfig, "utf8") },
      files: {
        "chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}",
        "chart/templates/config.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: chart}\ndata: {mode: live}\n",
      },
    });
    succeeded(await stack.up());
    const guarded = { config: { guard: true } };
    succeeded(await stack.up(guarded));
    const rendered = require("node:fs")
      .readdirSync(`${out}/1-manifest`)
      .map((file: string) => readFileSync(`${out}/1-manifest/${file}`, "utf8"));
    expect(rendered).toEqual([expect.not.stringContaining("plumbline")]);

    const maps = async () => [
      ...(await cluster.list({ apiVersion: "v1", kind: "ConfigMap", namespace })).filter(({ data }) => data.mode),
      await far.get(configMap("default", "far")),
    ];
    for (const map of await maps()) {
      const target = { ...map, apiVersion: "v1", kind: "ConfigMap" };
      await (map.metadata.name === "far" ? far : cluster).patch(target, {
        data: { extra: "1", ...(map.data.patched ? { patched: "no" } : {}) },
      });
    }
    const [running] = await cluster.list({ apiVersion: "v1", kind: "Pod", namespace });
    await cluster.kubectl(["set", "image", `pod/${running.metadata.name}`, "app=nginx:1.25"], { namespace });

    const up = succeeded(await stack.up(guarded));
    expect(Object.values(up.changes)).toEqual(Array(7).fill("update"));
    expect((await maps()).map(({ data }) => JSON.stringify(data)).sort()).toEqual([
      '{"mode":"live","patched":"yes"}',
      ...Array(4).fill('{"mode":"live"}'),
    ]);
    expect(await cluster.list({ apiVersion: "v1", kind: "Pod", namespace })).toMatchObject([
      { metadata: { uid: running.metadata.uid }, spec: { containers: [{ image: "nginx:1.27" }] } },
    ]);
    const after = succeeded(await stack.preview(guarded));
    expect([after.changes, driftIn(after)]).toEqual([{}, []]);
  } finally {
    await far.stop();
  }
});

it("previews before the namespace, the CRD or the cluster exists, and under an update plan", async () => {
  const stack = await Stack.create({
    config: { group: `${uniqueName("first")}.test` },
    program: `
      const pulumi = require("@pulumi/pulumi");
      const k8s = require("@pulumi/kubernetes");
      require("pulumi-plumbline").guard();
      const group = new pulumi.Config().require("group");
      const ns = new k8s.core.v1.Namespace("first");
      new k8s.core.v1.ConfigMap("config", { metadata: { namespace: ns.metadata.name } });
      if (!process.env.PULUMI_EXPERIMENTAL) {
        new k8s.apiextensions.CustomResource("gadget", { apiVersion: group + "/v1", kind: "Gadget", metadata: { name: "a", namespace: "nowhere" } });
        const unknown = ns.id.apply(() => "not known in a preview");
        new k8s.core.v1.ConfigMap("far", {}, { provider: new k8s.Provider("far", { kubeconfig: unknown }) });
      }`,
  });
  const first = succeeded(await stack.preview());
  expect(Object.values(first.changes)).toEqual(Array(4).fill("create"));
  expect(first.text).toContain("ConfigMap far is not checked for drift: its cluster is not known yet");
  expect(first.diagnostics.filter(({ severity, message }) => severity === "warning" && /drift/.test(message))).toEqual(
    [],
  );

  const env = { PULUMI_EXPERIMENTAL: "true" };
  succeeded(await stack.preview({ env, args: ["--save-plan", "plan.json"] }));
  succeeded(await stack.up({ env, args: ["--plan", "plan.json"] }));
});

it("repairs a CRD without losing its injected certificate, and through a client-side provider", async () => {
  const namespace = await cluster.namespace("put");
  const group = `${namespace}.test`;
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `gadgets.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind: "Gadget", plural: "gadgets" },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
      conversion: {
        strategy: "Webhook",
        webhook: { conversionReviewVersions: ["v1"], clientConfig: { url: "https://127.0.0.1:1/convert" } },
      },
    },
  };
  const stack = await GuardedStack.create({
    guard: {},
    provider: { enableServerSideApply: false },
    resources: { crd: { object: crd }, web: { object: deployment(namespace, "web") } },
  });
  succeeded(await stack.run("up"));
  const caBundle = readFileSync(`${cluster.directory}/certs/apiserver.crt`).toString("base64");
  await cluster.patch(
    crd,
    { spec: { conversion: { webhook: { clientConfig: { caBundle } } } } },
    { fieldManager: "cainjector" },
  );
  await cluster.patch(crd, { spec: { names: { shortNames: [namespace] } } });
  await cluster.kubectl(["set", "env", "deployment/web", "DEBUG=1", "B-"], { namespace });

  expect(succeeded(await stack.run("up")).changes).toEqual({
    "CustomResourceDefinition crd": "update",
    "Deployment web": "update",
  });
  const { spec } = await cluster.get(crd);
  expect([spec.names.shortNames, spec.conversion.webhook.clientConfig.caBundle]).toEqual([undefined, caBundle]);
  expect(podSpecOf(await cluster.get(stack.object("web"))).containers[0].env.map(({ name }: any) => name)).toEqual([
    "A",
    "B",
  ]);
  const after = succeeded(await stack.run("preview"));
  expect([after.changes, driftIn(after)]).toEqual([{}, []]);
});

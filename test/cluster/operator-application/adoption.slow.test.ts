import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { plumbline } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { installCrds } from "../../support/crds";
import { tempDirectory } from "../../support/files";
import { helmIn, HELM_VERSIONS } from "../../support/helm";
import { Stack, succeeded } from "../../support/stack";
import { deployment } from "./manifests";
import { claim, component, inNamespace, operatorIn, program, uidsOf } from "./ownership";

const cluster = testCluster();

/** Kinds that the provider replaces for what the server fills in, and a ConfigMap that differs in version 2. */
function bundleOf(namespace: string, version: number): any[] {
  const env = version < 3 ? { VERSION: String(version), OLD: "yes" } : { VERSION: "3" };
  const { spec } = deployment("store", env);
  const volumeClaimTemplates = [{ metadata: { name: "data" }, spec: claim("data").spec }];
  const skipAwait = { "pulumi.com/skipAwait": "true" };
  const template = {
    metadata: { labels: { app: "set-up" } },
    spec: { restartPolicy: "Never", containers: [{ name: "main", image: "example.com/set-up:1" }] },
  };
  return [
    deployment("operator", env),
    {
      ...{ apiVersion: "apps/v1", kind: "StatefulSet", metadata: { name: "store", annotations: skipAwait } },
      spec: { ...spec, serviceName: "store", volumeClaimTemplates },
    },
    { apiVersion: "batch/v1", kind: "Job", metadata: { name: "set-up" }, spec: { template } },
    { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" }, data: { new: String(version > 1) } },
    { apiVersion: "v1", kind: "Secret", metadata: { name: "certificate" } },
  ].map((object) => inNamespace(namespace, object));
}

test.each(HELM_VERSIONS)("a release of Helm %i is adopted at a later version, with an Application", async (helm) => {
  const [namespace] = await Promise.all([cluster.namespace("helm"), installCrds(cluster, ["applications.app.k8s.io"])]);
  const chart = tempDirectory({
    "Chart.yaml": "apiVersion: v2\nname: store\nversion: 1.0.0\n",
    "templates/all.yaml": bundleOf(namespace, 1).map(formatYaml).join("---\n"),
  });
  await (
    await helmIn(namespace, helm)
  )("install", "store", chart);
  const [operator, store, , settings, certificate] = bundleOf(namespace, 1);
  const data = { "tls.crt": btoa("from the operator") };
  await cluster.patch(certificate, { data }, { fieldManager: "store-operator" });
  let before = await uidsOf(bundleOf(namespace, 1));
  const programAt = (version: number) =>
    program(component("app", { namespace, operator: bundleOf(namespace, version), application: {}, adopt: true }));
  const variables = () =>
    Promise.all([operator, store].map(async (it) => (await cluster.get(it)).spec.template.spec.containers[0].env));

  const stack = await Stack.create({ program: programAt(2) });
  const first = succeeded(await stack.pulumi(["up", "--yes"]));
  expect(await uidsOf(bundleOf(namespace, 1))).toEqual(before);
  expect(first.text).not.toContain("drift in");
  expect(first.text).toContain(`ConfigMap ${namespace}/settings differs from its manifest at data.new`);
  for (const env of await variables()) expect(env).toContainEqual({ name: "VERSION", value: "2" });
  const { changes, diagnostics } = succeeded(await stack.up());
  expect([changes, diagnostics]).toEqual([{ [`ConfigMap app-${namespace}/settings`]: "replace" }, []]);
  expect((await cluster.get(settings)).data).toEqual({ new: "true" });
  before = await uidsOf(bundleOf(namespace, 1));
  succeeded(await plumbline(["diff", "--stack", stack.name], { cwd: stack.directory, env: stack.env }));

  stack.setProgram(programAt(3));
  expect(succeeded(await stack.up()).diagnostics).toEqual([]);
  expect(await uidsOf(bundleOf(namespace, 1))).toEqual(before);
  for (const env of await variables()) expect(env).toEqual([{ name: "VERSION", value: "3" }]);
  expect((await cluster.get(certificate)).data).toEqual(data);
});

test("installing again warns of nothing that the last installation left", async () => {
  const it = operatorIn("again");
  const stack = await Stack.create({ program: program(component("app", it.args)) });
  succeeded(await stack.up());
  succeeded(await stack.destroy());
  expect(await uidsOf([it.home, it.crd])).not.toContain("gone");
  expect(succeeded(await stack.preview()).diagnostics).toEqual([]);
});

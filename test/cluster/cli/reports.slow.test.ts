import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { testCluster } from "../../support/cluster";
import { withFragment } from "../../support/fragments";
import { Stack, succeeded } from "../../support/stack";
import { asAdmin, configMap } from "./support";

const cluster = testCluster();

test("a YAML program with the fix keeps an edit that looks like a reference", async () => {
  const namespace = await cluster.namespace("fix");
  const program = (resource: object) =>
    formatYaml({ name: "test", runtime: "yaml", resources: { settings: resource } });
  const properties = configMap(namespace, "settings");
  const resource = { type: "kubernetes:core/v1:ConfigMap", properties };
  const stack = await Stack.create({ files: { "Pulumi.yaml": program(resource) } });
  succeeded(await stack.up());
  const edit = { ...properties.data, script: "echo ${HOME} $$ $1\nexit\n", price: "$5" };
  await cluster.kubectl(["patch", "configmap", "settings", "-p", JSON.stringify({ data: edit })], { namespace });

  const { stdout } = await asAdmin(["diff", "--stack", stack.name, "-o", "fix"], {
    cwd: stack.directory,
    env: stack.env,
  });
  expect(stdout).toContain("# To keep it, edit Pulumi.yaml:4.");
  stack.write({ "Pulumi.yaml": program(withFragment(resource, stdout)) });
  succeeded(await stack.up());
  const live = await cluster.kubectl(["get", "configmap", "settings", "-o", "json"], { namespace });
  expect(JSON.parse(live).data).toEqual(edit);
});

import { readFileSync } from "node:fs";
import path from "node:path";
import { repository } from "../../../dev/process";
import { testCluster } from "../../support/cluster";
import { exampleStack } from "../../support/example";
import { Stack, succeeded } from "../../support/stack";

const cluster = testCluster();
const PLUGIN = "./node_modules/pulumi-plumbline/plugin";

function yamlStack(resources: object, outputs: object = {}): Promise<Stack> {
  const project = { name: "test", runtime: "yaml", packages: { plumbline: PLUGIN }, resources, outputs };
  return Stack.create({ files: { "Pulumi.yaml": JSON.stringify(project) } });
}

describe("the component plugin", () => {
  it("guards the YAML example: a hand edit fails the preview, and an update repairs it", async () => {
    const project = readFileSync(path.join(repository, "examples", "yaml", "Pulumi.yaml"), "utf8");
    const stack = await exampleStack("yaml", { files: { "Pulumi.yaml": project.replace("../../plugin", PLUGIN) } });
    const pod = { apiVersion: "v1", kind: "Pod", namespace: stack.namespace, name: "web" };
    succeeded(await stack.up());
    expect(JSON.stringify((await stack.outputs()).injected)).toContain("kube-api-access");

    await cluster.kubectl(["label", "pod", "web", "debug=true"], { namespace: stack.namespace });
    const drifted = await stack.preview({ args: ["--expect-no-changes"] });
    expect(drifted.changes).toEqual({ "Pod web": "update" });
    expect(drifted.text).toMatch(/metadata\.labels.*debug.*kubectl/s);
    expect(drifted.code).not.toBe(0);

    succeeded(await stack.up());
    expect((await cluster.get(pod)).metadata.labels).toEqual({ app: "web" });
    succeeded(await stack.preview({ args: ["--expect-no-changes"] }));
  });

  it("passes providers, Outputs and secrets to several components, and guards the children of each", async () => {
    const namespace = await cluster.namespace("plugin");
    const labels = { app: "api" };
    const template = { metadata: { labels }, spec: { containers: [{ name: "app", image: "nginx:1.27" }] } };
    const stack = await yamlStack(
      {
        east: { type: "pulumi:providers:kubernetes", properties: { kubeconfig: cluster.kubeconfig, namespace } },
        api: {
          type: "plumbline:PlacedDeployment",
          properties: {
            clusters: { east: { provider: "${east}" } },
            deployment: { spec: { replicas: 2, selector: { matchLabels: labels }, template } },
          },
        },
        first: {
          type: "plumbline:Pod",
          properties: { containers: [{ image: "nginx:1.27", env: { TOKEN: { "fn::secret": "hunter2" } } }] },
          options: { providers: ["${east}"] },
        },
        second: {
          type: "plumbline:Pod",
          properties: { namespace: "${first.namespace}", containers: [{ image: "nginx:1.27" }] },
        },
      },
      { split: "${api.split}" },
    );
    expect(succeeded(await stack.preview()).changes).toMatchObject({ "Pod second": "create" });
    succeeded(await stack.up());
    expect(await stack.outputs()).toEqual({ split: { east: 2 } });
    expect(JSON.stringify(await stack.export())).not.toContain("hunter2");

    await cluster.kubectl(["label", "deployment/api", "pod/first", "pod/second", "debug=true"], { namespace });
    const { changes } = succeeded(await stack.up());
    expect(changes).toEqual({ "Deployment api-east": "update", "Pod first": "update", "Pod second": "update" });
    expect(await cluster.kubectl(["get", "deployment,pod", "--selector=debug", "--output=name"], { namespace })).toBe(
      "",
    );
  });

  it("reports a bad argument as the library does", async () => {
    const properties = { containers: [{ image: "nginx:1.27", ports: { http: 70000 } }] };
    const { code, text } = await (await yamlStack({ web: { type: "plumbline:Pod", properties } })).preview();
    expect(text).toMatch(/Pod "web".*ports\.http.*70000/s);
    expect(code).not.toBe(0);
  });

  it("can be added with pulumi package add, whose checks the schema passes", async () => {
    const stack = await Stack.create({ files: { "Pulumi.yaml": "name: test\nruntime: yaml\n" } });
    succeeded(await stack.pulumi(["package", "add", PLUGIN]));
    const project = readFileSync(path.join(stack.directory, "Pulumi.yaml"), "utf8");
    const resources = { web: { type: "plumbline:Pod", properties: { containers: [{ image: "nginx:1.27" }] } } };
    stack.write({ "Pulumi.yaml": `${project}\nresources: ${JSON.stringify(resources)}\n` });
    expect(succeeded(await stack.preview()).changes).toMatchObject({ "Pod web": "create" });
  });
});

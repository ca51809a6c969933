import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { testCluster } from "../../support/cluster";
import { schemalessCrd } from "../../support/crds";
import { tempDirectory } from "../../support/files";
import { helmIn } from "../../support/helm";
import { plainCreateKubeconfig } from "../../support/plain-create";
import { Stack, succeeded } from "../../support/stack";
import { deployment } from "./manifests";
import { component, inNamespace, program, uidsOf } from "./ownership";

// One bundle, a part of which each tool has installed. Each test starts where the last ended.
const cluster = testCluster();
const TOOLS = ["client", "server", "helm"];
let namespace: string;
let stack: Stack;

function partOf(tool: string, version = 1): any[] {
  const core = (kind: string, rest: object) => ({ apiVersion: "v1", kind, metadata: { name: tool }, ...rest });
  const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name: tool } };
  const workload = deployment(tool, version === 1 ? { LEVEL: "info", OLD: "yes" } : { LEVEL: "debug" });
  const namespaced = [
    workload,
    core("ServiceAccount", {}),
    core("Service", { spec: { selector: { app: tool }, ports: [{ port: 80 * version }] } }),
    core("ConfigMap", { data: { "log-level": "info" } }),
    core("Secret", { stringData: { password: "correct-horse" } }),
    {
      ...rbac,
      kind: "Role",
      rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["get", "list"].slice(0, version) }],
    },
  ];
  const crd = schemalessCrd(`knobs.${tool}.${namespace}.example.com`, "Knob", ["v1", "v2"].slice(0, version));
  return [...namespaced.map((object) => inNamespace(namespace, object)), crd];
}

const bundle = (version = 1) => TOOLS.flatMap((tool) => partOf(tool, version));
const yamlOf = (tool: string) => partOf(tool).map(formatYaml).join("---\n");
const setUp = (more: object, version = 1) =>
  stack.setProgram(program(component("app", { namespace, operator: bundle(version), ...more })));
const workloads = () => Promise.all(TOOLS.map((tool) => cluster.get(partOf(tool)[0])));

beforeAll(async () => {
  namespace = await cluster.namespace("adopted");
  const files = tempDirectory({
    "client.yaml": yamlOf("client"),
    "server.yaml": yamlOf("server"),
    "chart/Chart.yaml": "apiVersion: v2\nname: knobs\nversion: 1.0.0\n",
    "chart/templates/all.yaml": yamlOf("helm"),
  });
  await Promise.all([
    cluster.kubectl(["apply", "-f", `${files}/client.yaml`]),
    cluster.kubectl(["apply", "--server-side", "-f", `${files}/server.yaml`]),
    helmIn(namespace, 3).then((helm) => helm("install", "knobs", `${files}/chart`)),
  ]);
  await cluster.kubectl(["rollout", "restart", "deployment"], { namespace });
  stack = await Stack.create({ program: "", kubeconfig: await plainCreateKubeconfig() });
});

test("without adopt, the preview has one warning for each field manager", async () => {
  setUp({});
  const warnings = succeeded(await stack.preview()).diagnostics.map(({ message }) => message);
  expect(warnings.filter((it) => it.includes("adopt: true")).sort()).toEqual([
    expect.stringMatching(/field manager helm: ConfigMap \S+\/helm, .* and \d more/),
    expect.stringMatching(/field manager kubectl-client-side-apply: ConfigMap \S+\/client, /),
    expect.stringMatching(/field manager kubectl: ConfigMap \S+\/server, /),
    expect.stringMatching(/with no field manager: ServiceAccount /),
  ]);
});

test("adopt imports every object, and changes no UID and no Pod template", async () => {
  const [uids, before] = await Promise.all([uidsOf(bundle()), workloads()]);
  setUp({ adopt: true });
  const { diagnostics, text } = succeeded(await stack.up());
  expect(diagnostics.map(({ message }) => message)).toEqual([
    expect.stringContaining(`Helm still has the release ${namespace}/knobs`),
  ]);
  expect(text.match(/ imported /g)).toHaveLength(bundle().length);
  expect(await uidsOf(bundle())).toEqual(uids);
  expect((await workloads()).map(({ spec }) => spec)).toEqual(before.map(({ spec }) => spec));
  expect(JSON.stringify(await stack.export())).not.toMatch(new RegExp(`correct-horse|${btoa("correct-horse")}`));
  expect(succeeded(await stack.preview({ args: ["--expect-no-changes"] })).diagnostics).toEqual([]);
});

test("a later version, without adopt, meets no conflict and removes what it has dropped", async () => {
  const uids = await uidsOf(bundle());
  setUp({}, 2);
  expect(succeeded(await stack.up()).diagnostics).toEqual([]);
  expect(await uidsOf(bundle())).toEqual(uids);
  for (const { spec } of await workloads())
    expect(spec.template.spec.containers[0].env).toEqual([{ name: "LEVEL", value: "debug" }]);
});

import { parseManifests } from "../../../sdk/input/manifests";
import { testCluster } from "../../support/cluster";
import { Stack, succeeded } from "../../support/stack";
import { asAdmin, configMap, deployment, pod, reportOf } from "./support";

const cluster = testCluster();
const PASSWORD = "hunter2-exported";
const ENCODED = Buffer.from(PASSWORD).toString("base64");
let namespace: string;

const exported = (...args: string[]) => asAdmin(["export", ...args, "-n", namespace]);

beforeAll(async () => {
  namespace = await cluster.namespace("export");
  const awkward = JSON.parse('{"mode": "0644", "on": "yes", "script": "a\\n  `${b}`\\n\\u001b[2J", "__proto__": "x"}');
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "login", namespace },
    stringData: { password: PASSWORD },
  };
  const annotations = {
    "kapp.k14s.io/original": '{"stringData":{"password":"an-older-one"}}',
    note: `is ${PASSWORD}`,
    team: "shop",
  };
  const copied = { ...secret, metadata: { name: "copied", namespace, annotations } };
  const items = [
    deployment(namespace, "web"),
    pod(namespace, "web"),
    configMap(namespace, "odd", awkward),
    secret,
    copied,
  ];
  await cluster.kubectl(["apply", "--validate=false", "-f", "-"], { input: { apiVersion: "v1", kind: "List", items } });
});

test("YAML has nothing that the cluster added, and is clean against the cluster", async () => {
  const { stdout } = succeeded(await exported("deploy/web", "Pod/web", "configmaps/odd"));
  expect(stdout).not.toMatch(/status:|uid:|managedFields|kube-api-access|last-applied|nodeName|not-ready/);
  expect(stdout).not.toContain("\u001b");
  const { statuses } = await reportOf(["diff", "-f", "-"], { input: stdout });
  expect(statuses).toEqual({ "ConfigMap/odd": "clean", "Deployment/web": "clean", "Pod/web": "clean" });
});

test.each(["yaml", "json", "typescript"])("a Secret's values are not in %s", async (format) => {
  const { text } = succeeded(await exported("secret", "login", "-o", format));
  expect([text.includes("password"), text.includes(PASSWORD), text.includes(ENCODED)]).toEqual([true, false, false]);
});

test("nor are they in a Secret's annotations", async () => {
  const [manifest] = parseManifests(succeeded(await exported("secret/copied")).stdout, "export");
  expect(manifest!.object.metadata.annotations).toEqual({ team: "shop" });
});

test("applying a masked Secret cannot overwrite the real one", async () => {
  const [manifest] = parseManifests(succeeded(await exported("secret/login")).stdout, "export");
  await expect(cluster.apply(manifest!.object)).rejects.toThrow("base64");
});

test("TypeScript imports the objects as they are, and what the guard holds for that is still checked", async () => {
  const { stdout } = succeeded(await exported("deployments.apps/web", "secret/login", "-o", "ts"));
  const stack = await Stack.create({ program: stdout, secrets: { "login.password": ENCODED } });
  expect(succeeded(await stack.up()).changes).toEqual({ "Deployment web": "import", "Secret login": "import" });
  await cluster.patch(deployment(namespace, "web"), { spec: { revisionHistoryLimit: 1 } });
  const { statuses } = await reportOf(["diff", "--stack", stack.name], { cwd: stack.directory, env: stack.env });
  expect(statuses).toEqual({ "Deployment/web": "drifted", "Secret/login": "clean" });
}, 300_000);

test.each([
  ["pod/absent", "There is no Pod"],
  ["widgetry/a", 'no kind "widgetry"'],
])("%s is an error", async (name, message) => {
  expect(await exported(name)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { run } from "../../../dev/process";
import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { cliPath } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { withFragment } from "../../support/fragments";
import { helmIn } from "../../support/helm";
import { Stack, succeeded } from "../../support/stack";
import { asAdmin, configMap, deployment, manifestFile } from "./support";

const cluster = testCluster();

/** Edits of every sort: a change, a removal, additions with defaults, a move, an atomic list and a script. */
async function editWeb(namespace: string): Promise<void> {
  const app = "/spec/template/spec/containers/0";
  const debug = {
    name: "debug",
    image: "tools:1",
    ports: [{ containerPort: 53 }],
    args: ["set -e\n\techo '${A}' yes\n"],
  };
  const patch = [
    { op: "replace", path: `${app}/image`, value: "app:2" },
    { op: "remove", path: "/metadata/labels/team" },
    { op: "move", from: `${app}/env/0`, path: `${app}/env/1` },
    { op: "add", path: `${app}/env/1`, value: { name: "DEBUG", value: "on" } },
    { op: "add", path: `${app}/args/1`, value: "0644" },
    { op: "add", path: "/spec/template/spec/containers/-", value: debug },
  ];
  await cluster.kubectl(["patch", "deployment", "web", "--type=json", "-p", JSON.stringify(patch)], { namespace });
}

function web(namespace: string): any {
  const object = deployment(namespace, "web");
  const env = ["A", "B"].map((name) => ({ name, value: "1" }));
  Object.assign(object.spec.template.spec.containers[0], { env, args: ["serve", "--quiet"] });
  return { ...object, metadata: { ...object.metadata, labels: { team: "blue" } } };
}

const specOf = async (namespace: string) =>
  JSON.parse(await cluster.kubectl(["get", "deployment", "web", "-o", "json"], { namespace })).spec;

test("a manifest with the fix is clean, and applying it keeps the edits", async () => {
  const namespace = await cluster.namespace("fix");
  const file = manifestFile(web(namespace));
  await cluster.kubectl(["apply", "-f", file]);
  await editWeb(namespace);
  const edited = await specOf(namespace);

  const { code, stdout } = await asAdmin(["diff", "-f", file, "-o", "fix"]);
  expect(code).toBe(1);
  expect(stdout).not.toMatch(/^[^#]*(terminationMessagePath|protocol)/m);
  writeFileSync(file, formatYaml(withFragment(web(namespace), stdout)));
  expect((await asAdmin(["diff", "-f", file])).stdout).toBe("1 object: 1 clean.\n");
  await cluster.kubectl(["apply", "-f", file]);
  expect(await specOf(namespace)).toEqual(edited);
});

test("a guarded stack's objects are at their lines, and its program with the fix keeps the edits", async () => {
  const namespace = await cluster.namespace("fix");
  const program = (args: object) => `const k8s = require("@pulumi/kubernetes");
    const plumbline = require("pulumi-plumbline"); plumbline.guard();
    new k8s.apps.v1.Deployment("web", ${JSON.stringify(args)});
    new plumbline.Pod("pod", { containers: [{ image: "app:1" }] });
    new k8s.yaml.v2.ConfigGroup("group", { objs: [${JSON.stringify(configMap(namespace, "grouped"))}] });`;
  const files = { "index.js": program(web(namespace)), "docs/index.md": "" };
  const stack = await Stack.create({ config: { "kubernetes:namespace": namespace }, files });
  succeeded(await stack.up());
  await editWeb(namespace);
  const edited = await specOf(namespace);

  const { stdout } = await asAdmin(["diff", "--stack", stack.name, "-o", "fix"], {
    cwd: stack.directory,
    env: stack.env,
  });
  expect(stdout).toContain("// To keep it, edit index.js:3.");
  stack.write({ "index.js": program(withFragment(web(namespace), stdout)) });
  succeeded(await stack.up());
  expect(await specOf(namespace)).toEqual(edited);

  const state = path.join(stack.directory, "state.json");
  writeFileSync(state, JSON.stringify(await stack.export()));
  const json = succeeded(await asAdmin(["diff", "--state", state, "-o", "json"], { cwd: stack.directory }));
  expect(JSON.parse(json.stdout).objects.map((it: any) => [it.kind, it.status, it.sourcePosition])).toEqual([
    ["Deployment", "clean", { file: "index.js", line: 3 }],
    ["ConfigMap", "clean", { file: "index.js", line: 5, madeBy: "kubernetes:yaml/v2:ConfigGroup" }],
    ["Pod", "clean", { file: "index.js", line: 4, madeBy: "plumbline:index:Pod" }],
  ]);

  await cluster.kubectl(["scale", "deployment", "web", "--replicas=1"], { namespace });
  const [parent, name] = [path.dirname(stack.directory), path.basename(stack.directory)];
  for (const [flags, uri] of [
    [["--state", `${name}/state.json`], `${name}/index.js`],
    [["-C", name, "--state", "state.json"], "index.js"],
    [["-C", `${name}/docs`, "--state", state], `file://${stack.directory}/index.js`],
  ] as const) {
    const sarif = await asAdmin(["diff", ...flags, "-o", "sarif"], { cwd: parent });
    const [{ locations }] = JSON.parse(sarif.stdout).runs[0].results;
    expect(locations[0].physicalLocation).toEqual({ artifactLocation: { uri }, region: { startLine: 3 } });
  }
});

test("a release's fix names the template, and has no secret", async () => {
  const namespace = await cluster.namespace("fix");
  const chart = tempDirectory({
    "Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
    "templates/a.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {word: correct-horse}}",
    "templates/b.yaml": `${formatYaml(configMap(namespace, "one"))}---\n${formatYaml(configMap(namespace, "two"))}`,
  });
  await (
    await helmIn(namespace, 3)
  )("install", "web", chart);
  const data = { a: "2", ini: "[db]\npassword = correct-horse\n" };
  await cluster.kubectl(["patch", "configmap", "two", "-p", JSON.stringify({ data })], { namespace });
  await cluster.kubectl(["patch", "secret", "db", "-p", '{"stringData": {"word": "battery-staple"}}'], { namespace });

  const { stdout } = await asAdmin(["diff", "--release", "web", "-n", namespace, "-o", "fix"]);
  expect(stdout).toContain(`release ${namespace}/web, or shop/templates/b.yaml`);
  expect(stdout).toContain("+ password = [secret]");
  expect(stdout).toContain("# Set stringData.word: its live value is secret");
  expect(stdout).not.toMatch(/horse|staple/);
  expect(withFragment(configMap(namespace, "two"), stdout).data).toEqual({ a: "2" });
});

describe("an output that cannot be written", () => {
  let file: string;
  beforeAll(async () => void (file = manifestFile(configMap(await cluster.namespace("outputs"), "absent"))));

  test("does not cost the others", async () => {
    const cwd = tempDirectory();
    const outputs = ["json=no/a", "junit=ok.xml", "prometheus=no/b", "sarif=."].flatMap((it) => ["-o", it]);
    const { code, stdout, stderr } = await asAdmin(["diff", "-f", file, ...outputs], { cwd });
    expect(stderr.split("\n")).toEqual([
      ...["no/a: ENOENT", "no/b: ENOENT", ".: EISDIR"].map((it) => `error: Cannot write ${it}.`),
      "",
    ]);
    expect([code, stdout]).toEqual([2, expect.stringContaining("1 missing")]);
    expect(readFileSync(path.join(cwd, "ok.xml"), "utf8")).toContain('failures="1"');
  });

  test("does not hide why the run failed", async () => {
    const { stderr } = await asAdmin(["diff", "-f", "absent.yaml", "-o", "prometheus=no/b"]);
    expect(stderr).toMatch(/Cannot write no\/b.*absent\.yaml/s);
  });

  test.each([
    ...(existsSync("/dev/full") ? [["full", 'exec "$@" > /dev/full', "ENOSPC"]] : []),
    ["filling up", `printf %500s > out; ulimit -f 1; exec "$@" >> out`, "EFBIG"],
  ])("is a plain error where it is stdout, and %s", async (_, script, cause) => {
    const cwd = tempDirectory();
    const command = [process.execPath, cliPath(), "diff", "-f", file, "-o", "sarif", "-o", "text=ok.txt"];
    const options = { cwd, env: { KUBECONFIG: cluster.kubeconfig } };
    const { code, stderr } = await run("sh", ["-c", script!, "sh", ...command], options);
    expect([code, stderr]).toEqual([2, `error: Cannot write to standard output: ${cause}.\n`]);
    expect(readFileSync(path.join(cwd, "ok.txt"), "utf8")).toContain("1 missing");
  });
});

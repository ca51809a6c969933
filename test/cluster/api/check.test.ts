import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import { run, waitFor } from "../../../dev/process";
import { linkDependencies } from "../../../dev/transpile";
import { check, formatReport } from "../../../sdk/api";
import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { plumbline } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { FaultProxy, hang, status } from "../../support/fault-proxy";
import { packageDirectory, tempDirectory } from "../../support/files";
import { configMap } from "../cli/support";

const PASSWORD = "correct-horse-battery";
const cluster = testCluster();
let namespace: string;
let cwd: string;
let proxy: FaultProxy;

beforeAll(async () => {
  namespace = await cluster.namespace("library");
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { namespace, name: "login" } };
  const files = {
    "k8s/clean.yaml": configMap(namespace, "clean"),
    "k8s/more/edited.yaml": configMap(namespace, "edited"),
    "k8s/secret.yaml": { ...secret, stringData: { password: PASSWORD } },
  };
  cwd = tempDirectory({
    ...Object.fromEntries(Object.entries(files).map(([name, object]) => [name, formatYaml(object)])),
    "k8s/gone.yaml": formatYaml(configMap(namespace, "gone")),
    "unnamed.yaml": formatYaml({ ...configMap(namespace, ""), metadata: { namespace, generateName: "a-" } }),
    "plumbline.yaml": formatYaml({ ignore: [{ kind: "ConfigMap", path: "data.tuned", reason: "Tuned by hand" }] }),
    "audit.log": "",
    kubeconfig: readFileSync(cluster.kubeconfig, "utf8"),
  });
  await Promise.all(Object.values(files).map((object) => cluster.create(object)));
  await cluster.kubectl(["create", "configmap", "by-hand"], { namespace });
  await cluster.patch(configMap(namespace, "edited"), { data: { url: `db://${PASSWORD}\u001b[2J`, tuned: "1" } });
  proxy = await FaultProxy.start(cluster.kubeconfig);
});
afterEach(() => proxy.clear());
afterAll(() => proxy.stop());

test("the result is the command line's report, exit code and warnings, with every path taken from cwd", async () => {
  const flags = "-f k8s -R --kubeconfig kubeconfig --undeclared --audit-log audit.log".split(" ");
  const options = { filename: "k8s", recursive: true, kubeconfig: "kubeconfig", auditLog: "audit.log" };
  const [result, printed] = await Promise.all([
    check({ ...options, undeclared: true, cwd }),
    plumbline(["diff", ...flags, "-o", "json=report.json"], { cwd }),
  ]);
  const { ok, exitCode, warnings, ...report } = result;
  expect(report).toStrictEqual(JSON.parse(readFileSync(`${cwd}/report.json`, "utf8")));
  expect(report.summary).toMatchObject({ clean: 2, drifted: 1, missing: 1, undeclared: 1 });
  expect(report.objects.find(({ name }) => name === "edited")).toMatchObject({
    file: "k8s/more/edited.yaml",
    drift: [{ path: "data.url", live: "db://[secret]\u001b[2J" }],
  });
  expect({ ok, exitCode }).toEqual({ ok: false, exitCode: printed.code });
  expect(warnings.map((it) => `warning: ${it}\n`).join("")).toBe(printed.stderr);
  expect(warnings).toContainEqual(expect.stringContaining("audit.log: there is no audit event"));
  expect(formatReport(result)).toBe(printed.stdout);
  expect(inspect(result, { depth: Infinity, showHidden: true })).not.toContain(PASSWORD);
});

test("calls that run at once keep their own directories, settings and verdicts", async () => {
  const { kubeconfig } = cluster;
  const results = await Promise.all([
    check({ kubeconfig, cwd, filename: "k8s/more" }),
    check({ kubeconfig, cwd: `${cwd}/k8s`, filename: "more" }),
    check({ kubeconfig, cwd, filename: ["k8s/clean.yaml", "unnamed.yaml"] }),
    check({ kubeconfig, cwd, filename: ["k8s/clean.yaml", "unnamed.yaml"], failOn: "unchecked" }),
  ]);
  const edits = results.map(({ objects }) => objects.flatMap(({ drift }) => drift.map(({ path }) => path)));
  expect(edits).toEqual([["data.url"], ["data.tuned", "data.url"], [], []]);
  expect(results.map(({ exitCode }) => exitCode)).toEqual([1, 1, 0, 1]);
  expect(results.map(({ ok }) => ok)).toEqual([false, false, true, false]);
});

test("a run that could not see is not ok", async () => {
  proxy.inject(/configmaps/, status(403, "Forbidden"));
  const result = await check({ cwd, filename: "k8s/clean.yaml", kubeconfig: proxy.kubeconfig() });
  expect(result).toMatchObject({ ok: false, exitCode: 2, summary: { error: 1, drifted: 0 } });
});

test("an abort ends the requests in flight, and no more are sent", async () => {
  const [controller, reason] = [new AbortController(), new Error("Enough.")];
  let open = 0;
  proxy.inject(/configmaps/, (exchange) => {
    open++;
    exchange.response.on("close", () => open--);
    hang(exchange);
  });
  const checking = check({
    cwd,
    filename: "k8s/clean.yaml",
    kubeconfig: proxy.kubeconfig(),
    signal: controller.signal,
  });
  await waitFor("a request", () => open > 0);
  controller.abort(reason);
  await expect(checking).rejects.toBe(reason);
  await waitFor("its end", () => open === 0, 10);
  expect(proxy.injected).toBe(1);
});

test("in a program of its own it prints nothing, loads no Pulumi and leaves no connection", async () => {
  const program = `
    const { subscribe } = require("node:diagnostics_channel");
    const { check } = require("pulumi-plumbline/check");
    const sockets = new Set();
    subscribe("http.client.response.finish", ({ request }) => sockets.add(request.socket));
    const { signal } = new AbortController();
    const options = { cwd: process.argv[2], filename: "k8s", kubeconfig: "kubeconfig", signal };
    Promise.all(Array.from({ length: 12 }, () => check(options))).then((results) => console.log(JSON.stringify({
      outcomes: [...new Set(results.map((it) => it.exitCode + " " + it.warnings))],
      destroyed: [...new Set([...sockets].map((it) => it.destroyed))],
      pulumi: Object.keys(require.cache).filter((file) => file.includes("@pulumi")),
      cwd: process.cwd(),
    })));`;
  const project = tempDirectory({ "main.js": program });
  linkDependencies(project, packageDirectory());
  const { code, stdout, stderr } = await run(process.execPath, ["main.js", cwd], { cwd: project });
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(JSON.parse(stdout)).toEqual({
    outcomes: ["1 Not read without the option recursive: k8s/more"],
    destroyed: [true],
    pulumi: [],
    cwd: project,
  });
});

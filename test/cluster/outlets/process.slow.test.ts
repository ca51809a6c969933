import { readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { testCluster } from "../../support/cluster";
import { FaultProxy, hang, reset } from "../../support/fault-proxy";
import { tempDirectory } from "../../support/files";
import { startReceiver } from "../../support/receiver";
import { configMap, manifestFile, reportOf } from "../cli/support";
import { deployDocumentedWatcher } from "./deployment";
import { startCommand, stoppedAfterTest } from "./support";

const cluster = testCluster();

async function declared() {
  const object = configMap(await cluster.namespace("outlets"), "flags");
  await cluster.apply(object, { fieldManager: "helm" });
  const file = manifestFile(object);
  const edit = (value: string) => cluster.patch(object, { data: { a: value } }, { fieldManager: "kubectl-edit" });
  return { file, edit, args: ["watch", "-f", file, "-o", "ndjson", "--listen", "0"] };
}

// A mount namespace of its own gives the process a service account where a Pod has it.
(process.platform === "linux" ? test : test.skip)("in a Pod, it signs in as its service account", async () => {
  const { home, shop, token, args } = await deployDocumentedWatcher();
  const files = { token, "ca.crt": cluster.ca, namespace: home };
  const run = tempDirectory(
    Object.fromEntries(
      Object.entries(files).map(([name, text]) => [`secrets/kubernetes.io/serviceaccount/${name}`, text]),
    ),
  );
  const { hostname, port } = new URL(cluster.server);
  const env = { KUBECONFIG: undefined, KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
  const asPod = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount --bind "$0" /var/run && exec "$@"', run];
  const watcher = startCommand(args, { ...env, HOME: tempDirectory() }, asPod);
  await watcher.until("the first pass", () => /^\S+Z Watching 3 objects: 3 clean\.\n$/.test(watcher.output.stdout));
  await cluster.kubectl(["label", "service", "web", "team=blue"], { namespace: shop });
  await watcher.until("the edit", () => /Service \S+: drifted.*\n {2}metadata.labels/.test(watcher.output.stdout));
  expect(await watcher.stop("SIGINT")).toBe(0);
});

test("a watcher that cannot see says so everywhere, and then gives the report of diff", async () => {
  const { file, edit, args } = await declared();
  const proxy = stoppedAfterTest(await FaultProxy.start(cluster.kubeconfig));
  const [kubeconfig, report] = [proxy.kubeconfig(), path.join(tempDirectory(), "drift.json")];
  proxy.inject(/./, reset);
  const watcher = startCommand([...args, "--kubeconfig", kubeconfig, "-o", `json=${report}`]);
  const { event, message } = await watcher.next();
  expect(event).toBe("error");
  expect(await watcher.page("/healthz")).toEqual({ status: 503, body: expect.stringContaining("first pass") });
  expect((await watcher.page("/report")).status).toBe(503);
  expect((await watcher.page("/metrics")).body).not.toContain("plumbline_objects");
  expect(JSON.parse(readFileSync(report, "utf8")).summary).toMatchObject({ clean: 0, error: 1 });
  expect(watcher.output.stderr).toContain(message);

  await edit("2");
  proxy.clear();
  const events = [await watcher.next(), await watcher.next(), await watcher.next()];
  expect(events.map((it) => it.event).sort()).toEqual(["drift", "ready", "recovered"]);
  const { stdout } = await reportOf(["diff", "-f", file, "--kubeconfig", kubeconfig]);
  expect(await watcher.page("/report")).toEqual({ status: 200, body: stdout });
  await watcher.until("the file", () => readFileSync(report, "utf8") === stdout);
});

test("a webhook that hangs delays no event, and gets each once when it is back", async () => {
  const { edit, args } = await declared();
  const receiver = stoppedAfterTest(await startReceiver());
  receiver.answer = () => undefined;
  const watcher = startCommand([...args, "--webhook-format", "cloudevents"], { PLUMBLINE_WEBHOOK_URL: receiver.url });
  await watcher.next();
  for (const value of ["2", "3", "1"]) {
    await edit(value);
    await watcher.next();
  }
  await watcher.until("the warning", () => watcher.output.stderr.includes("no answer in 15 s"));
  receiver.answer = (response) => response.end();
  await watcher.until("the events", () => receiver.accepted.length === 4);
  expect(await watcher.stop()).toBe(0);
  expect(receiver.accepted.map(({ body }) => JSON.parse(body).data)).toEqual(watcher.events());
  expect(receiver.accepted[0]!.body).toBe(receiver.requests[0]!.body);
  expect(watcher.output.stderr).not.toMatch(/T0KEN/);
});

test.each([
  [1, 0],
  [2, 143],
])("with a webhook that hangs, %d SIGTERM give the exit code %d", async (signals, code) => {
  const { args } = await declared();
  const receiver = stoppedAfterTest(await startReceiver());
  receiver.answer = () => undefined;
  const watcher = startCommand(args, { PLUMBLINE_WEBHOOK_URL: receiver.url });
  await watcher.until("a request", () => receiver.requests.length > 0);
  if (signals === 2) {
    watcher.child.kill("SIGTERM");
    await sleep(1000);
  }
  expect(await watcher.stop()).toBe(code);
  expect(watcher.output.stderr.includes("did not get the last 1 event")).toBe(signals === 1);
});

test("a signal ends it before the first pass, and while it waits for standard input", async () => {
  const proxy = stoppedAfterTest(await FaultProxy.start(cluster.kubeconfig));
  proxy.inject(/./, hang);
  for (const source of [(await declared()).file, "-"]) {
    const watcher = startCommand(["watch", "-f", source, "--listen", "0", "--kubeconfig", proxy.kubeconfig()]);
    expect((await watcher.page("/healthz")).status).toBe(503);
    expect(await watcher.stop("SIGINT")).toBe(0);
    expect(watcher.output).toEqual({ stdout: "", stderr: expect.stringMatching(/^note: .*\n$/) });
  }
});

test("it ends when its reader has left", async () => {
  const { edit, args } = await declared();
  const watcher = startCommand(args);
  await watcher.next();
  watcher.child.stdout.destroy();
  await edit("2");
  expect(await watcher.exited).toBe(0);
});

test("a reader that takes nothing holds up neither the metrics nor a stop", async () => {
  const { edit, args } = await declared();
  const watcher = startCommand(args);
  await watcher.next();
  watcher.child.stdout.pause();
  const shows = (text: string) => async () => (await watcher.page("/metrics")).body.includes(text);
  for (let count = 1; count <= 10; count++) {
    await edit(`${count} ${"x ".repeat(400_000)}`);
    await watcher.until(`edit ${count}`, shows(`event="drift"} ${count}\n`));
  }
  expect((await watcher.page("/metrics")).body).toMatch(/outlet="stdout",reason="superseded"} [1-9]/);
  watcher.child.kill("SIGTERM");
  expect(await watcher.exited).toBe(0);
});

test("a source that cannot be read exits with 2, though it was listening", async () => {
  const watcher = startCommand(["watch", "-f", "absent.yaml", "--listen", "0"]);
  expect(await watcher.exited).toBe(2);
  await watcher.until("the cause", () => watcher.output.stderr.includes("absent.yaml: there is no such file"));
});

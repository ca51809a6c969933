import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { kubeconfigText } from "../../../dev/cluster/api";
import { startTestCluster, testCluster, waitFor } from "../../support/cluster";
import { page, status } from "../../support/fault-proxy";
import { tempDirectory } from "../../support/files";
import { Watching } from "../../support/watching";
import { configMap, deployed, label, stopAll } from "./support";

afterEach(stopAll);

const QUICK = { PLUMBLINE_REQUEST_TIMEOUT: "3" };
const WATCH = /configmaps\?watch=true/;
const edit = (name: string, key = "x") => `drift ConfigMap ${name} metadata.labels.${key}`;

/** `a` has drifted before the watcher starts, and must never be told again. */
async function pair(cluster = testCluster()) {
  const namespace = await cluster.namespace("faults");
  const [a, b] = [configMap(namespace, "a"), configMap(namespace, "b")];
  const setup = await deployed([a, b], cluster);
  await cluster.patch(a, label("x"));
  return { ...setup, cluster, namespace, b };
}

it("survives a restart of the API server", async () => {
  const own = await startTestCluster();
  try {
    const { watch, b } = await pair(own);
    const watching = watch([], { KUBECONFIG: own.kubeconfig });
    expect(await watching.next(2)).toEqual(["ready", edit("a")]);
    await own.restartApiServer(5000);
    await own.patch(b, label("x"));
    await waitFor(
      "the end",
      () => watching.events.at(-1).event === "recovered" || watching.events.at(-2).event === "recovered",
    );
    await sleep(3000);
    const lines = await watching.next(3);
    expect(lines[0]).toBe("error");
    expect(lines.filter((line) => line !== "error").sort()).toEqual([edit("b"), "recovered"]);
  } finally {
    await own.stop();
  }
});

it("leaves a connection that has gone silent, and goes on from its last event", async () => {
  const { watch, proxy, cluster, b } = await pair();
  proxy.inject(WATCH, ({ response }) => response.writeHead(200).flushHeaders(), 1);
  const watching = watch([], QUICK);
  await watching.next(2);
  await cluster.patch(b, label("x"));
  expect(await watching.next()).toEqual([edit("b")]);
  expect(proxy.seen(/configmaps\?limit=500/)).toHaveLength(1);
});

it.each([
  ["holds every stream back", ({ response }: any) => response.writeHead(200).flushHeaders()],
  ["ends every stream at once", page(200, "")],
  ["answers with a login page", page(200, "<html>\n</html>\n")],
  ["forbids the watch", status(403, "Forbidden")],
])("says that it cannot see, and still finds edits, behind a proxy that %s", async (_, fault) => {
  const { watch, proxy, cluster, b } = await pair();
  proxy.inject(WATCH, fault);
  const watching = watch([], QUICK);
  const lines = await watching.next(3);
  expect(lines.splice(0).sort()).toEqual([edit("a"), "error", "ready"]);
  await cluster.patch(b, label("x"));
  lines.push(...(await watching.until(edit("b"))));
  proxy.clear();
  lines.push(...(await watching.until("recovered")));
  expect(lines).toEqual([edit("b"), "recovered"]);
});

it("is not ready while it has seen nothing", async () => {
  const { watch, proxy } = await pair();
  proxy.inject(/./, status(503, "ServiceUnavailable"));
  const watching = watch();
  expect(await watching.next()).toEqual(["error"]);
  proxy.clear();
  expect(await watching.next(3, 120)).toEqual(["recovered", "ready", edit("a")]);
});

describe("with credentials that expire", () => {
  /** A token that ends when its ServiceAccount is deleted. */
  async function account(namespace: string) {
    const cluster = testCluster();
    const rules = [{ apiGroups: [""], resources: ["configmaps"], verbs: ["list", "watch"] }];
    const token = JSON.parse(readFileSync(await cluster.kubeconfigFor({ namespace, rules }), "utf8")).users[0].user
      .token;
    const { name } = JSON.parse(Buffer.from(token.split(".")[1], "base64url").toString())["kubernetes.io"]
      .serviceaccount;
    return { token, revoke: () => cluster.delete({ apiVersion: "v1", kind: "ServiceAccount", namespace, name }) };
  }
  const users = {
    "a token file": (file: string) => ({ tokenFile: file }),
    "an exec plugin": (file: string) => {
      const credential = `{apiVersion: "client.authentication.k8s.io/v1", kind: "ExecCredential", status: {token: fs.readFileSync(process.argv[1], "utf8")}}`;
      const args = ["-p", `JSON.stringify(${credential})`, file];
      return {
        exec: {
          apiVersion: "client.authentication.k8s.io/v1",
          interactiveMode: "Never",
          command: process.execPath,
          args,
        },
      };
    },
    "a kubeconfig that is written again": (file: string) => ({ token: readFileSync(file, "utf8") }),
  };

  it.each(Object.entries(users))("takes the new ones from %s", async (_, userOf) => {
    const { watch, cluster, namespace, b } = await pair();
    const [first, second] = await Promise.all([account(namespace), account(namespace)]);
    const directory = tempDirectory();
    const [file, kubeconfig] = [path.join(directory, "token"), path.join(directory, "kubeconfig")];
    const signIn = (token: string) => {
      writeFileSync(file, token);
      const config = JSON.parse(kubeconfigText({ server: cluster.server, ca: cluster.ca, token }));
      writeFileSync(kubeconfig, JSON.stringify({ ...config, users: [{ name: "local", user: userOf(file) }] }));
    };
    signIn(first.token);
    const watching = watch([], { ...QUICK, KUBECONFIG: kubeconfig });
    await watching.next(2);
    await first.revoke();
    expect(await watching.next()).toEqual(["error"]);
    await cluster.patch(b, label("x"));
    signIn(second.token);
    expect((await watching.next(2)).sort()).toEqual([edit("b"), "recovered"]);
    expect(watching.stdout + watching.stderr).not.toContain(first.token);
  });
});

it("stays on its cluster when the kubeconfig moves to another", async () => {
  const { watch, proxy, cluster, b, write } = await pair();
  const kubeconfig = proxy.kubeconfig();
  const watching = watch([], { KUBECONFIG: kubeconfig });
  await watching.next(2);
  writeFileSync(kubeconfig, readFileSync(cluster.kubeconfig));
  write("plumbline.yaml", "ignore:\n  - {name: a, reason: kept}\n");
  expect(await watching.next()).toEqual(["resolved ConfigMap a"]);
  await cluster.patch(b, label("x"));
  expect(await watching.next()).toEqual([edit("b")]);
  expect(watching.events.at(-1).object.server).toBe(proxy.url);
});

it("watches many namespaces at once, or each where that is forbidden", async () => {
  const cluster = testCluster();
  const namespaces = await Promise.all(Array.from({ length: 7 }, () => cluster.namespace("many")));
  const objects = namespaces.map((namespace, index) => configMap(namespace, `n${index}`));
  const { watch, proxy, cwd } = await deployed(objects);
  const wide = watch([], { PLUMBLINE_REQUEST_TIMEOUT: "20" });
  await wide.next();
  expect(proxy.seen(/configmaps\?limit=500$/)).toHaveLength(1);

  proxy.inject(/^GET \/api\/v1\/configmaps/, status(403, "Forbidden"));
  const narrow = new Watching(["-f", "app"], { cwd, env: { KUBECONFIG: proxy.kubeconfig() } });
  expect(await narrow.next()).toEqual(["ready"]);
  await cluster.patch(objects[5], label("x"));
  expect([await wide.next(), await narrow.next()]).toEqual([[edit("n5")], [edit("n5")]]);

  // The first one loses its right when its watch next ends.
  await cluster.patch(objects[2], label("x"));
  await wide.next();
  await wide.until("recovered");
  await cluster.patch(objects[3], label("x"));
  expect(await wide.next()).toEqual([edit("n3")]);
});

it("does not ask again for each object of a kind that is forbidden", async () => {
  const { watch, proxy } = await pair();
  proxy.inject(/configmaps/, status(403, "Forbidden"));
  const watching = watch();
  expect(await watching.next()).toEqual(["error"]);
  await sleep(12_000);
  expect(proxy.seen(/configmaps\/b/)).toHaveLength(1);
  proxy.clear();
  expect(await watching.next(3)).toEqual(["recovered", "ready", edit("a")]);
});

it("says so when it may list a kind for undeclared objects, and not watch it", async () => {
  const { watch, proxy } = await pair();
  proxy.inject(/secrets\?watch=true/, status(403, "Forbidden"));
  proxy.inject(/\/services\?/, status(403, "Forbidden"));
  const watching = watch(["--undeclared"]);
  expect(await watching.next(3)).toEqual(["error", "ready", edit("a")]);
  expect(watching.events[0].message).toMatch(/permission to watch "secrets"[^(]*$/);
  expect(watching.stderr).toContain("may be missed: Service");
});

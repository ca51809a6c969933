import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer as createSecureServer } from "node:https";
import { type AddressInfo, connect as dial, createServer, type Socket } from "node:net";
import { join } from "node:path";
import type { TLSSocket } from "node:tls";
import { type Cluster, connect, type ConnectOptions } from "../../../sdk/cluster/cluster";
import { selectTarget } from "../../../sdk/cluster/kubeconfig";
import { Snapshot } from "../../../sdk/cluster/snapshot";
import { testCluster, waitFor } from "../../support/cluster";
import { cutBody, type Fault, FaultProxy, hang, loseAnswer, page, reset, status } from "../../support/fault-proxy";
import { tempDirectory, uniqueName } from "../../support/files";

const adminKubeconfig = testCluster().kubeconfig;
const namespace = uniqueName("client");
const maps = { apiVersion: "v1", kind: "ConfigMap", namespace };
const ref = (name: string) => ({ ...maps, name });
const configMap = (name: string) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name } });
const deployments = { apiVersion: "apps/v1", kind: "Deployment" };
const scratch = () => join(tempDirectory(), "scratch");
let admin: Cluster;
let proxy: FaultProxy;

function client(options: ConnectOptions = {}, user: object = {}): Promise<Cluster> {
  return connect({ kubeconfig: proxy.kubeconfig(user) }, { backoffMs: 1, cacheDirectory: scratch(), ...options });
}

/** Straight to the API server, over TLS, with parts of the administrator's kubeconfig changed. */
function direct(changes: { cluster?: object; user?: object }): Promise<Cluster> {
  const { cluster, user } = selectTarget({ kubeconfig: adminKubeconfig });
  const kubeconfig = JSON.stringify({
    contexts: [{ name: "a", context: { cluster: "a", user: "a" } }],
    clusters: [{ name: "a", cluster: { ...cluster.fields, ...changes.cluster } }],
    users: [{ name: "a", user: { ...user.fields, ...changes.user } }],
  });
  return connect({ kubeconfig, context: "a" }, { backoffMs: 1 });
}

beforeAll(async () => {
  admin = await connect({ kubeconfig: adminKubeconfig });
  proxy = await FaultProxy.start(adminKubeconfig);
  await admin.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
  for (const name of ["a", "b", "c"]) await admin.create(configMap(name));
});
beforeEach(() => proxy.clear());
afterAll(async () => {
  await proxy.stop();
  await admin.delete({ apiVersion: "v1", kind: "Namespace", name: namespace });
});

const passing: [string, Fault, RegExp][] = [
  ["a 429", status(429, "TooManyRequests"), /HTTP 429/],
  ["a 500", status(500, "InternalError"), /HTTP 500/],
  ["a load balancer's 502", page(502), /HTTP 502.*not from the Kubernetes API/],
  ["a reset", reset, /connection failed \(ECONNRESET\)/],
  ["a dropped body", cutBody("drop"), /connection failed/],
  ["a short body", cutBody("end"), /cut short/],
  ["a login page", page(200), /not from the Kubernetes API/],
  ["other JSON", page(200, "{}"), /not from the Kubernetes API/],
];

describe.each(passing)("%s", (_, fault, message) => {
  test("that passes changes no answer", async () => {
    const cluster = await client();
    for (const path of [/\/api\/v1$/, /configmaps\/a$/, /configmaps\?/, /openapi\/v3$/]) proxy.inject(path, fault, 2);
    expect(await cluster.get(ref("a"))).toMatchObject(configMap("a"));
    expect(await cluster.list(maps)).toContainEqual(expect.objectContaining({ apiVersion: "v1", kind: "ConfigMap" }));
    expect(await cluster.openApi("coordination.k8s.io/v1")).toHaveProperty("components.schemas");
    expect(proxy.injected).toBe(8);
  });

  test("that lasts is an error after a few attempts", async () => {
    const cluster = await client();
    proxy.inject(/configmaps/, fault);
    await expect(cluster.get(ref("a"))).rejects.toThrow(message);
    expect(proxy.injected).toBeLessThanOrEqual(8);
    await expect(new Snapshot(cluster).get(ref("a"))).rejects.toThrow(message);
  });
});

test("a retry waits as long as Retry-After says", async () => {
  const cluster = await client();
  proxy.inject(/configmaps/, status(429, "TooManyRequests", { "Retry-After": "1" }), 1);
  const start = performance.now();
  await cluster.get(ref("a"));
  expect(performance.now() - start).toBeGreaterThan(950);
});

test.each([
  ["never starts", hang],
  ["never ends", cutBody("stall")],
])("an answer that %s meets the time limit", async (_, fault) => {
  proxy.inject(/./, fault);
  await expect((await client({ timeoutMs: 3000 })).get(ref("a"))).rejects.toMatchObject({ reason: "TimedOut" });
  expect(proxy.injected).toBe(2);
});

test("queued requests do not each wait for a server that answers nothing", async () => {
  const cluster = await client({ timeoutMs: 3000, concurrency: 1 });
  proxy.inject(/./, hang);
  const groups = ["v1", "apps/v1", "batch/v1", "policy/v1"];
  const results = await Promise.allSettled(groups.map((apiVersion) => cluster.resolve({ apiVersion, kind: "Any" })));
  expect(results.map((result) => result.status)).toEqual(groups.map(() => "rejected"));
  expect(proxy.injected).toBe(2);
});

test("concurrency is capped", async () => {
  const cluster = await client();
  const held: (() => void)[] = [];
  proxy.inject(/configmaps/, ({ forward }) => held.push(forward), 16);
  const reads = Promise.all(Array.from({ length: 60 }, () => cluster.get(ref("a"))));
  await waitFor("the first requests", () => held.length === 16);
  held.forEach((forward) => forward());
  await reads;
  expect(proxy.mostInFlight).toBe(16);
});

test("a list whose token expires starts again, and holds each object once", async () => {
  const cluster = await client();
  proxy.inject(/continue=/, status(410, "Expired"));
  proxy.inject(/limit=/, ({ response }) => {
    const items = [configMap("a"), configMap("since-deleted")];
    response.end(JSON.stringify({ kind: "ConfigMapList", metadata: { continue: "old" }, items }));
  });
  const names = (await cluster.list(maps)).map((item) => item.metadata.name);
  expect(names.filter((name) => name !== "kube-root-ca.crt")).toEqual(["a", "b", "c"]);
  expect(proxy.seen(/continue=/)).toHaveLength(2);
});

test("kubectl's spellings find a kind, even while another group's discovery is down", async () => {
  const cluster = await client();
  for (const spelling of ["deploy", "Deployment", "deployments.apps", "deployments.v1.apps"]) {
    expect(await cluster.findKind(spelling)).toEqual(deployments);
  }
  expect(await cluster.findKind("events")).toEqual({ apiVersion: "v1", kind: "Event" });
  expect(await cluster.findKind("hpa")).toEqual({ apiVersion: "autoscaling/v2", kind: "HorizontalPodAutoscaler" });
  expect(await cluster.findKind("deployments.batch")).toBeUndefined();
  proxy.inject(/apis\/batch/, status(503, "ServiceUnavailable"));
  expect(await cluster.findKind("deploy")).toEqual(deployments);
  await expect(cluster.findKind("job")).rejects.toThrow(/batch\/v1/);
});

describe("absence", () => {
  test("is believed from Kubernetes", async () => {
    expect(await admin.get(ref("absent"))).toBeUndefined();
    expect(await admin.get({ ...ref("a"), namespace: `${namespace}-absent` })).toBeUndefined();
    for (const apiVersion of ["v1", "v9", "apps/v9", "absent.example/v1", "../v1"]) {
      expect(await admin.resolve({ apiVersion, kind: "Absent" })).toBeUndefined();
    }
  });

  test.each<[string, RegExp, Fault]>([
    ["the object", /deployments/, page(404, "404 page not found")],
    ["the object, as a Status that names nothing", /deployments/, status(404, "NotFound")],
    ["its group", /apis\/apps/, page(404, "404 page not found")],
    ["everything", /./, page(404)],
  ])("is not believed from a proxy's 404 for %s", async (_, path, fault) => {
    const cluster = await client();
    const web = { ...deployments, namespace, name: "web" };
    proxy.inject(path, fault);
    await expect(cluster.get(web)).rejects.toMatchObject({ status: 404 });
    await expect(new Snapshot(cluster).get(web)).rejects.toMatchObject({ status: 404 });
  });

  test("is not inferred from a group whose discovery is down, which spares the other groups", async () => {
    const cluster = await client();
    proxy.inject(/apis\/apps\/v1$/, status(503, "ServiceUnavailable"), 5);
    await expect(cluster.resolve(deployments)).rejects.toThrow(/discover the kinds of apps\/v1.*HTTP 503/);
    expect(await cluster.get(ref("a"))).toBeDefined();
    expect(await cluster.resolve(deployments)).toEqual({ plural: "deployments", namespaced: true });
  });

  test("of a kind is checked again, as its CRD comes and goes", async () => {
    const group = `${namespace}.example`;
    const widget = { apiVersion: `${group}/v1`, kind: "Widget", name: "a" };
    const crd = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", name: `widgets.${group}` };
    const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }];
    const spec = { group, scope: "Cluster", names: { plural: "widgets", kind: "Widget" }, versions };
    expect(await admin.openApi(widget.apiVersion)).toBeUndefined();
    expect(await admin.resolve(widget)).toBeUndefined();
    await admin.create({ apiVersion: crd.apiVersion, kind: crd.kind, metadata: { name: crd.name }, spec });
    await waitFor("the kind", () => admin.resolve(widget));
    await waitFor("its schema", () => admin.openApi(widget.apiVersion));
    await admin.delete(crd);
    const fresh = async () => (await connect({ kubeconfig: adminKubeconfig })).resolve(widget);
    await waitFor("the kind to go", async () => !(await fresh()));
    expect(await admin.get(widget)).toBeUndefined();
  });
});

describe("a write", () => {
  test("whose answer is lost is not sent again", async () => {
    proxy.inject(/^POST/, loseAnswer);
    await expect((await client()).create(configMap("lost"))).rejects.toMatchObject({ uncertain: true });
    expect(proxy.injected).toBe(1);
    await admin.delete(ref("lost"), { uid: (await admin.get(ref("lost")))!.metadata.uid });
  });

  test("is sent again when it was throttled, or is a dry run", async () => {
    const cluster = await client();
    proxy.inject(/^POST/, loseAnswer, 1);
    proxy.inject(/^PATCH/, status(429, "TooManyRequests"), 1);
    await cluster.create({ ...configMap("dry"), unknownField: 1 }, { dryRun: true });
    expect(await cluster.patch(ref("b"), { type: "merge", body: { data: { a: "1" } } })).toHaveProperty("data.a", "1");
    expect(await cluster.get(ref("dry"))).toBeUndefined();
    expect(proxy.injected).toBe(2);
  });

  test("with an unknown field is refused", async () => {
    await expect(admin.create({ ...configMap("strict"), unknownField: 1 })).rejects.toThrow("unknownField");
  });

  test("deletes nothing under a stale condition, or without a name", async () => {
    await expect(admin.delete(ref("c"), { uid: randomUUID() })).rejects.toMatchObject({ reason: "Conflict" });
    await expect(admin.delete(ref("c"), { resourceVersion: "1" })).rejects.toMatchObject({ reason: "Conflict" });
    for (const name of ["", "..", "a/../c"])
      await expect(admin.delete(ref(name))).rejects.toThrow("cannot be the name");
    await admin.delete(ref("c?x#y"));
    expect(await admin.get(ref("c"))).toBeDefined();
  });
});

describe("credentials", () => {
  const plugin = (script: string) => ({
    exec: { apiVersion: "client.authentication.k8s.io/v1", command: process.execPath, args: ["-e", script] },
  });
  const refuseToken = (token: string) =>
    proxy.inject(({ headers }) => headers.authorization === `Bearer ${token}`, status(401, "Unauthorized"));

  test("from a plugin are fetched once, and once more when they expire", async () => {
    const runs = scratch();
    const cluster = await client(
      {},
      plugin(`fs.appendFileSync(${JSON.stringify(runs)}, "x");
        const token = fs.readFileSync(${JSON.stringify(runs)}, "utf8");
        console.log(JSON.stringify({ ...JSON.parse(process.env.KUBERNETES_EXEC_INFO), status: { token } }))`),
    );
    const readAll = () => Promise.all(["a", "b", "c"].map((name) => cluster.get(ref(name))));
    await readAll();
    refuseToken("x");
    expect(await readAll()).not.toContain(undefined);
    expect(readFileSync(runs, "utf8")).toBe("xx");
  });

  test("from a token file are read again when they expire", async () => {
    const tokenFile = scratch();
    writeFileSync(tokenFile, "old\n");
    const cluster = await client({}, { tokenFile });
    await cluster.get(ref("a"));
    writeFileSync(tokenFile, "new\n");
    refuseToken("old");
    expect(await cluster.get(ref("a"))).toBeDefined();
    expect(proxy.injected).toBe(1);
  });

  test.each<[string, object, RegExp]>([
    ["an expired token", { token: "hunter2" }, /wrong or have expired/],
    ["a token that is no header", { token: "hunter2\nx" }, /Check the kubeconfig/],
    ["a broken key", { "client-key-data": btoa("hunter2") }, /cannot be used/],
    ["a plugin that fails", plugin("console.error('log in first'); process.exit(1)"), /exec plugin.*log in first/],
    ["a plugin that prints a bare token", plugin("console.log('hunter2')"), /did not print an ExecCredential/],
    ["a plugin that is absent", { exec: { command: "./absent", installHint: "Get it." } }, /not installed. Get it/],
  ])("%s gives its cause, and no credential", async (_, user, message) => {
    refuseToken("hunter2");
    const failure = (await client({}, user)).get(ref("a"));
    await expect(failure).rejects.toThrow(message);
    await expect(failure).rejects.not.toThrow("hunter2");
  });

  test("from an OIDC auth provider are sent", async () => {
    const parts = [{ alg: "none" }, { exp: 2 ** 40 }, {}];
    const token = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    await (await client({}, { "auth-provider": { name: "oidc", config: { "id-token": token } } })).get(ref("a"));
    expect(proxy.requests[0]?.headers.authorization).toBe(`Bearer ${token}`);
  });

  test("from a client certificate, in a file or from a plugin, are presented", async () => {
    const [certFile, keyFile] = ["crt", "key"].map((type) =>
      join(testCluster().directory, "certs", `apiserver.${type}`),
    );
    const [cert, key] = [certFile!, keyFile!].map((file) => readFileSync(file, "utf8"));
    const presented: boolean[] = [];
    const server = createSecureServer(
      { cert, key, requestCert: true, rejectUnauthorized: false },
      (request, response) => {
        presented.push((request.socket as TLSSocket).getPeerX509Certificate() !== undefined);
        response.end(JSON.stringify({ kind: "APIResourceList" }));
      },
    );
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    const cluster = { server: `https://127.0.0.1:${(server.address() as AddressInfo).port}` };
    const printed = JSON.stringify({ status: { clientCertificateData: cert, clientKeyData: key } });
    const users = [
      {},
      { "client-certificate": certFile, "client-key": keyFile },
      plugin(`console.log(JSON.stringify(${printed}))`),
    ];
    try {
      for (const user of users) await (await direct({ cluster, user: { ...user, token: "" } })).resolve(maps);
    } finally {
      server.close().closeAllConnections();
    }
    expect(presented).toEqual([false, true, true]);
  });

  test("a plugin that hangs is stopped", async () => {
    const cluster = await client({ timeoutMs: 100 }, plugin("setInterval(() => {}, 1000)"));
    await expect(cluster.get(ref("a"))).rejects.toThrow(/exec plugin.*did not finish/);
  });

  test("that may not read give the permission needed", async () => {
    const cluster = await direct({ user: { as: "nobody" } });
    await expect(new Snapshot(cluster).get(ref("a"))).rejects.toThrow(
      `permission to get "configmaps" in API group "" in namespace "${namespace}"`,
    );
  });
});

describe("the connection", () => {
  test("is refused when the server's certificate is not trusted, unless the kubeconfig says so", async () => {
    const untrusted = { "certificate-authority": "", "certificate-authority-data": "" };
    await expect((await direct({ cluster: untrusted })).get(ref("a"))).rejects.toThrow(/secure connection/);
    const misnamed = await direct({ cluster: { "tls-server-name": "other.example" } });
    await expect(misnamed.get(ref("a"))).rejects.toThrow(/ALTNAME/);
    const insecure = await direct({ cluster: { ...untrusted, "insecure-skip-tls-verify": true } });
    expect(await insecure.get(ref("a"))).toBeDefined();
  });

  // Each proxy's replies to the messages of a handshake. Whatever it is asked for, it leads to the API server.
  test.each([
    ["http", [Buffer.from("HTTP/1.1 200 OK\r\n\r\n")]],
    ["socks5", [Buffer.from([5, 0]), Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0])]],
  ])("goes through the kubeconfig's %s proxy, and is kept", async (scheme, replies) => {
    const { hostname, port } = new URL(admin.server);
    const sockets: Socket[] = [];
    const server = createServer(async (socket) => {
      const upstream = dial(Number(port), hostname);
      sockets.push(socket, upstream);
      for (const reply of replies) await once(socket, "data").then(() => socket.write(reply));
      socket.pipe(upstream).pipe(socket);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    try {
      expect(await (await direct({ cluster: { "proxy-url": `${scheme}://${address}` } })).get(ref("a"))).toBeDefined();
      expect(sockets).toHaveLength(2);
    } finally {
      sockets.forEach((socket) => socket.destroy());
      await once(server.close(), "close");
    }
    await expect((await direct({ cluster: { server: `https://${address}` } })).get(ref("a"))).rejects.toThrow(
      /unreachable/,
    );
  });

  test.each([
    ["HTTP/1.1 407 Proxy Authentication Required\r\n\r\n", /the proxy refused the connection with status 407/],
    ["", /no answer in 1 s/],
  ])(
    "to a proxy that answers %j gives a clear error, and is not left open",
    async (reply, message) => {
      const server = createServer((socket) =>
        socket.on("error", () => undefined).on("data", () => socket.write(reply)),
      );
      await once(server.listen(0, "127.0.0.1"), "listening");
      const settings = { "proxy-url": `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
      process.env.PLUMBLINE_REQUEST_TIMEOUT = reply ? "30" : "1";
      const cluster = await direct({ cluster: settings }).finally(() => delete process.env.PLUMBLINE_REQUEST_TIMEOUT);
      await expect(cluster.get(ref("a"))).rejects.toThrow(message);
      // This waits for every connection to end.
      await once(server.close(), "close");
    },
    60_000,
  );
});

describe("the schema cache", () => {
  const read = async (cacheDirectory: string) => (await client({ cacheDirectory })).openApi("coordination.k8s.io/v1");
  const downloads = () => proxy.seen(/hash=/).length;

  test("saves the download, and is filled again when it is corrupt", async () => {
    const cache = scratch();
    const document = await read(cache);
    expect(await read(cache)).toEqual(document);
    expect(downloads()).toBe(1);
    const file = join(cache, "openapi", readdirSync(join(cache, "openapi"))[0]!);
    const intact = readFileSync(file, "utf8");
    for (const corrupt of ["", intact.slice(0, 500), intact.replaceAll("atomic", "cimota")]) {
      writeFileSync(file, corrupt);
      expect(await read(cache)).toEqual(document);
      expect(readFileSync(file, "utf8")).toBe(intact);
    }
  });

  test("is not needed", async () => {
    const notADirectory = scratch();
    writeFileSync(notADirectory, "");
    expect(await read(notADirectory)).toHaveProperty("components.schemas");
  });
});

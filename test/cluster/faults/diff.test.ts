import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { plumbline } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import {
  cutBody,
  FaultProxy,
  hang,
  page,
  reset,
  status,
  type Fault,
  type SeenRequest,
} from "../../support/fault-proxy";
import { tempDirectory } from "../../support/files";

const cluster = testCluster();
const truth = {
  same: "clean",
  edited: "drifted",
  gone: "missing",
  web: "drifted",
  limited: "clean",
  remade: "drifted",
};
let file: string;

beforeAll(async () => {
  const namespace = await cluster.namespace("faults");
  const object = (apiVersion: string, kind: string, name: string, body: object) => ({
    apiVersion,
    kind,
    metadata: { name, namespace },
    ...body,
  });
  const podSpec = { containers: [{ name: "app", image: "nginx:1.27" }] };
  const labels = { app: "web" };
  const template = { metadata: { labels }, spec: podSpec };
  const [same, edited, gone] = ["same", "edited", "gone"].map((name) =>
    object("v1", "ConfigMap", name, { data: { a: "1" } }),
  );
  const web = object("apps/v1", "Deployment", "web", {
    spec: { replicas: 0, selector: { matchLabels: labels }, template },
  });
  const [limited, remade] = ["limited", "remade"].map((name) => object("v1", "Pod", name, { spec: podSpec }));
  await cluster.create(
    object("v1", "LimitRange", "limits", { spec: { limits: [{ type: "Container", default: { cpu: "1" } }] } }),
  );
  for (const each of [same!, edited!, web, limited!])
    await cluster.apply(each, { fieldManager: "pulumi-kubernetes-0a1b2c3d" });
  await cluster.patch(edited!, { data: { added: "1" } });
  await cluster.patch(web, { spec: { template: { spec: { hostPID: true } } } });
  await cluster.create({ ...remade!, spec: { ...podSpec, hostPID: true } }, { fieldManager: "kubectl-create" });
  const items = [same, edited, gone, web, limited, remade];
  file = join(tempDirectory({ "all.json": JSON.stringify({ apiVersion: "v1", kind: "List", items }) }), "all.json");
});

interface Setup {
  command?: string[];
  user?: object;
  env?: NodeJS.ProcessEnv;
}

/** Runs the command line behind a proxy of its own, with an empty schema cache. */
async function behind(
  arrange: (proxy: FaultProxy) => void,
  { command = ["diff", "-o", "json"], user, env }: Setup = {},
) {
  const proxy = await FaultProxy.start(cluster.kubeconfig);
  try {
    arrange(proxy);
    const own = { KUBECONFIG: proxy.kubeconfig(user), PLUMBLINE_CACHE_DIR: tempDirectory(), ...env };
    const finished = await plumbline([...command, "-f", file], { env: own });
    const objects: any[] = finished.stdout.startsWith("{") ? JSON.parse(finished.stdout).objects : [];
    return { ...finished, proxy, statuses: Object.fromEntries(objects.map(({ name, status }) => [name, status])) };
  } finally {
    await proxy.stop();
  }
}

type Run = Awaited<ReturnType<typeof behind>>;

/** The rule: each object gets the right answer or an error, and an error is exit code 2. */
function expectRightOrError({ statuses, code }: Run, context: string): void {
  const failed = Object.keys(truth).filter((name) => (statuses[name] ?? "error") === "error");
  const answered = Object.entries(truth).filter(([name]) => !failed.includes(name));
  expect({ context, code, ...statuses }).toMatchObject({
    context,
    code: failed.length > 0 ? 2 : 1,
    ...Object.fromEntries(answered),
  });
}

const endpoint = ({ method, path }: SeenRequest) => `${method} ${path.replace(/\?.*/, "")}`;

test.concurrent.each<[string, Fault]>([
  ["a 429", status(429, "TooManyRequests", { "Retry-After": "0" })],
  ["a 503", status(503, "ServiceUnavailable")],
  ["a reset", reset],
  ["a short body", cutBody("end")],
  ["a 401", status(401, "Unauthorized")],
])("%s at the first attempt of every request changes no answer", async (_, fault) => {
  const { statuses, code, proxy } = await behind((proxy) => {
    const isFirst = (request: SeenRequest) => proxy.seen((other) => endpoint(other) === endpoint(request)).length === 1;
    proxy.inject(isFirst, fault);
  });
  expect({ code, statuses }).toEqual({ code: 1, statuses: truth });
  expect(proxy.injected).toBeGreaterThan(5);
});

test.each<[string, Fault]>([
  ["a proxy's 404", page(404)],
  ["a 403", status(403, "Forbidden")],
  ["a 500", status(500, "InternalError")],
])("%s that lasts, at each request in turn, gives the right answer or an error", async (_, fault) => {
  const healthy = await behind(() => undefined);
  expect(healthy.statuses).toEqual(truth);
  const endpoints = [...new Set(healthy.proxy.requests.map(endpoint))];
  const failAt = async (failing: string) => {
    const run = await behind((proxy) => proxy.inject((request) => endpoint(request) === failing, fault));
    expect(run.proxy.injected).toBeGreaterThan(0);
    expectRightOrError(run, failing);
  };
  await Promise.all(endpoints.map(failAt));
});

test("a group whose discovery is down fails its own objects only", async () => {
  const run = await behind((proxy) => proxy.inject(/GET \/apis\/apps\/v1$/, status(503, "ServiceUnavailable")));
  expect(run).toMatchObject({ code: 2, statuses: { ...truth, web: "error" } });
  expect(run.text).toMatch(/apps\/v1.*503/);
});

const exec = { command: process.execPath, args: ["-e", "console.error('log in first'); process.exit(1)"] };

test.concurrent.each<[string, Fault, Setup, RegExp]>([
  ["a server that hangs", hang, { env: { PLUMBLINE_REQUEST_TIMEOUT: "0.3" } }, /no answer in 0.3 s/],
  ["a login page", page(200), {}, /not from the Kubernetes API/],
  ["expired credentials", status(401, "Unauthorized"), { user: { token: "hunter2" } }, /have expired/],
  ["an exec plugin that fails", reset, { user: { exec } }, /exec plugin.*log in first/],
])("%s is an error with its cause, and nothing is clean or missing", async (_, fault, setup, cause) => {
  const { code, statuses, text } = await behind((proxy) => proxy.inject(/./, fault), setup);
  expect(code).toBe(2);
  expect(Object.values(statuses).filter((each) => each !== "error")).toEqual([]);
  expect(text).toMatch(cause);
  expect(text).not.toContain("hunter2");
});

test("an unwritable schema cache changes no answer", async () => {
  const notADirectory = join(tempDirectory(), "file");
  writeFileSync(notADirectory, "");
  expect((await behind(() => undefined, { env: { PLUMBLINE_CACHE_DIR: notADirectory } })).statuses).toEqual(truth);
});

test.concurrent.each<[string, Fault]>([
  ["a proxy's 404", page(404)],
  ["a 500", status(500, "InternalError")],
  ["an empty answer", page(200, "{}")],
])("repair writes nothing when reads give %s", async (_, fault) => {
  const { code, proxy } = await behind((proxy) => proxy.inject(/^GET .*\/namespaces\//, fault), {
    command: ["repair", "--yes", "--allow-replace"],
  });
  expect(code).toBe(2);
  expect(proxy.injected).toBeGreaterThan(0);
  expect(proxy.seen(({ write }) => write)).toEqual([]);
});

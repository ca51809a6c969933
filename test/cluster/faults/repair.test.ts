import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { plumbline } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { FaultProxy, loseAnswer, type SeenRequest } from "../../support/fault-proxy";
import { tempDirectory } from "../../support/files";

const cluster = testCluster();
const isWrite = ({ write }: SeenRequest) => write;
const podSpec = { containers: [{ name: "app", image: "nginx:1.27" }] };
const DEPLOYER = "pulumi-kubernetes-0a1b2c3d";
let proxy: FaultProxy;

beforeAll(async () => {
  proxy = await FaultProxy.start(cluster.kubeconfig);
});
afterAll(() => proxy.stop());

interface Scenario {
  kind: string;
  declared: object;
  disturb(object: any): Promise<unknown>;
  isRepaired(live: any): boolean;
}

const deploy = (object: any) => cluster.apply(object, { fieldManager: DEPLOYER });

const scenarios = {
  patch: {
    kind: "ConfigMap",
    declared: { data: { a: "1", b: "1" } },
    disturb: (object) => deploy(object).then(() => cluster.patch(object, { data: { a: "edited", added: "by hand" } })),
    isRepaired: (live) => JSON.stringify(live?.data) === '{"a":"1","b":"1"}',
  },
  creation: {
    kind: "ConfigMap",
    declared: { data: { a: "1" } },
    disturb: async () => undefined,
    isRepaired: (live) => live?.data.a === "1",
  },
  replacement: {
    kind: "Pod",
    declared: { spec: podSpec },
    disturb: (object) =>
      cluster.create({ ...object, spec: { ...podSpec, hostPID: true } }, { fieldManager: "kubectl-create" }),
    isRepaired: (live) => live !== undefined && !live.metadata.deletionTimestamp && !live.spec.hostPID,
  },
} satisfies Record<string, Scenario>;

async function arrange({ kind, declared, disturb, isRepaired }: Scenario) {
  const metadata = { name: "app", namespace: await cluster.namespace("repair") };
  const object = { apiVersion: "v1", kind, metadata, ...declared };
  await disturb(object);
  const cwd = tempDirectory({ "app.json": JSON.stringify(object) });
  const env = { KUBECONFIG: proxy.kubeconfig(), HOME: cwd, TMPDIR: cwd, XDG_STATE_HOME: cwd };
  proxy.clear();
  return {
    object,
    live: () => cluster.get(object),
    isRepaired: async () => isRepaired(await cluster.get(object)),
    diff: () => plumbline(["diff", "-f", "app.json"], { cwd, env }),
    repair: (signal?: AbortSignal) =>
      plumbline(["repair", "-f", "app.json", "--yes", "--allow-replace"], { cwd, env, signal }),
    savedText: () =>
      readdirSync(cwd, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => readFileSync(join(entry.parentPath, entry.name), "utf8"))
        .join("\n"),
  };
}

describe.each(Object.entries(scenarios))("a %s", (name, scenario: Scenario) => {
  test.each(["before", "after"])(
    "that is killed %s each write loses nothing, and a second run finishes it",
    async (when) => {
      for (let nth = 1; ; nth++) {
        const world = await arrange(scenario);
        const original = await world.live();
        const killer = new AbortController();
        const isNth = (request: SeenRequest) => request.write && proxy.seen(isWrite).length === nth;
        proxy.inject(isNth, async ({ fetch }) => {
          if (when === "after") await fetch();
          killer.abort();
        });
        const finished = await world.repair(killer.signal).catch(() => undefined);
        if (finished) {
          // The repair has fewer writes than this, so each has had its turn.
          expect(finished).toMatchObject({ code: 0 });
          expect(nth).toBeGreaterThan(name === "replacement" ? 2 : 1);
          return;
        }
        proxy.clear();

        const live = await world.live();
        if (original && (live?.metadata.uid !== original.metadata.uid || live.metadata.deletionTimestamp)) {
          expect(name).toBe("replacement");
          expect(world.savedText()).toContain(original.metadata.uid);
        }
        expect(await world.diff()).toMatchObject({ code: (await world.isRepaired()) ? 0 : 1 });
        expect(await world.repair()).toMatchObject({ code: 0 });
        expect(await world.isRepaired()).toBe(true);
        expect(await world.diff()).toMatchObject({ code: 0 });
        // The provider's next update takes over Pulumi's other names, and would conflict with any other.
        for (const { manager } of name === "patch" ? (await world.live()).metadata.managedFields : []) {
          expect(manager).toMatch(/^pulumi-kubernetes/);
        }
      }
    },
  );

  test("whose answers are lost succeeds or says so, and never claims what is not true", async () => {
    const world = await arrange(scenario);
    proxy.inject(isWrite, loseAnswer, 1);
    const { code } = await world.repair();
    expect(proxy.injected).toBe(1);
    expect(code).toBe(code === 0 && (await world.isRepaired()) ? 0 : 2);
    expect(await world.repair()).toMatchObject({ code: 0 });
    expect(await world.isRepaired()).toBe(true);
  });
});

test.each<[keyof typeof scenarios, (object: any) => Promise<unknown>]>([
  ["patch", (object) => cluster.patch(object, { data: { a: "racing" } })],
  ["creation", (object) => cluster.create({ ...object, data: { a: "racing" } }, { fieldManager: "kubectl-create" })],
  ["replacement", (object) => cluster.patch(object, { metadata: { labels: { note: "racing" } } })],
])("an edit that races with a %s survives, or is shown", async (name, edit) => {
  const world = await arrange(scenarios[name]);
  proxy.inject(isWrite, ({ forward }) => edit(world.object).then(forward), 1);
  const { code, text } = await world.repair();
  expect(proxy.injected).toBe(1);
  if (JSON.stringify((await world.live()) ?? {}).includes("racing")) expect(code).not.toBe(0);
  else expect(text).toContain("racing");
});

test("keys that mean something to JavaScript or to a JSON pointer are ordinary data", async () => {
  const namespace = await cluster.namespace("keys");
  const keys = ["__proto__", "constructor", "toString", "a.b"];
  const filled = (value: string) => Object.fromEntries(keys.map((key) => [key, value]));
  const configMap = (name: string, data: object) => {
    const metadata = { name, namespace, annotations: { "example.com/note": "1" } };
    return { apiVersion: "v1", kind: "ConfigMap", metadata, data };
  };
  const items = [configMap("added", {}), configMap("changed", filled("1")), configMap("removed", filled("1"))];
  for (const item of items) await deploy(item);
  await cluster.patch(items[0]!, { data: filled("2") });
  await cluster.patch(items[1]!, { data: filled("2"), metadata: { annotations: { "example.com/note": "2" } } });
  await cluster.patch(items[2]!, { data: null });
  const options = {
    env: { KUBECONFIG: cluster.kubeconfig },
    input: JSON.stringify({ apiVersion: "v1", kind: "List", items }),
  };

  const { objects } = JSON.parse((await plumbline(["diff", "-f", "-", "-o", "json"], options)).stdout);
  expect(objects.map(({ drift }: any) => drift.length)).toEqual([4, 5, 4]);
  expect(await plumbline(["repair", "-f", "-", "--yes"], options)).toMatchObject({ code: 0 });
  for (const item of items) {
    const { data = {}, metadata } = await cluster.get(item);
    expect(Object.entries(data).sort()).toEqual(Object.entries(item.data).sort());
    expect(metadata.annotations).toEqual(item.metadata.annotations);
  }
});

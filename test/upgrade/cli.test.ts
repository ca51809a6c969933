// The two command lines, on manifests. story.ts compares them on stacks.
import path from "node:path";
import YAML from "js-yaml";
import type { Finished } from "../../dev/process";
import { RELEASES } from "../../dev/releases/list";
import { testCluster } from "../support/cluster";
import { tempDirectory } from "../support/files";
import { configMap, deployment, pod } from "../support/objects";
import { exitCodes, losses, lostFields, printed } from "./losses";
import { type Both, fromBoth, released, type Version, workingTree } from "./versions";

const cluster = testCluster();

const SETTINGS = {
  mode: "repair",
  ignore: [
    {
      kind: "ConfigMap",
      namespace: "upgrade-*",
      name: "ruled",
      path: "data.note",
      manager: "kubectl-*",
      reason: "notes are welcome",
      until: "2999-12-31",
    },
    { name: "expired", until: "2000-01-01" },
  ],
  repairWriters: ["ops-script"],
  allowReplace: ["ConfigMap"],
  personTools: ["acme-console"],
};

/** A namespace with objects of every status, and a folder with their manifests. */
async function scene() {
  const namespace = await cluster.namespace("upgrade-cli");
  const map = (name: string, data?: object) => configMap(namespace, name, data);
  const secret = { apiVersion: "v1", kind: "Secret", metadata: { namespace, name: "key" }, data: { key: "b25l" } };
  const [web, worker] = [deployment(namespace, "web"), pod(namespace, "worker")];
  // Nothing writes to objects that have no Pod running, so two runs see the same cluster.
  web.spec.replicas = 0;
  worker.metadata.annotations = { "test.plumbline.dev/fate": "unbound" };
  const maps = ["clean", "ruled", "expired", "frozen", "pending"].map((name) => map(name));
  await Promise.all([...maps, secret, web, worker].map((object) => cluster.apply(object, { fieldManager: "helm" })));

  const container = "/spec/template/spec/containers/0";
  await Promise.all([
    cluster.patch(map("ruled"), { data: { note: "stays" } }),
    cluster.patch(map("expired"), { data: { note: "goes" } }, { fieldManager: "acme-console" }),
    cluster.patch(map("frozen"), { immutable: true }),
    cluster.patch(secret, { data: { key: "dHdv" } }, { fieldManager: "ops-script" }),
    cluster.patch(worker, { spec: { activeDeadlineSeconds: 9000 } }),
    cluster.patch(web, [
      { op: "replace", path: `${container}/image`, value: "nginx:hotfix" },
      { op: "remove", path: `${container}/env/1` },
      { op: "add", path: `${container}/args`, value: ["--debug"] },
    ]),
  ]);

  const manifests = (...objects: object[]) => objects.map((object) => YAML.dump(object)).join("---\n");
  const unnamed = { ...map("unnamed"), metadata: { generateName: "run-" } };
  const cwd = tempDirectory({
    "plumbline.yaml": YAML.dump(SETTINGS),
    "empty.yaml": "{}",
    "bad.yaml": "ignored: []",
    "all/clean.yaml": manifests(map("clean")),
    "all/ruled.yaml": manifests(map("ruled")),
    "all/pending.yaml": manifests(map("pending", { mode: "next" })),
    "all/unchecked.yaml": manifests(unnamed),
    "all/more/patchable.yaml": manifests(web, secret, map("expired")),
    "all/more/immutable.yaml": manifests(worker, map("frozen")),
    "all/more/missing.yaml": manifests(map("missing")),
    "unknown-kind.yaml": manifests({ apiVersion: "example.com/v1", kind: "Unheard", metadata: { name: "of" } }),
  });
  const env = { KUBECONFIG: cluster.kubeconfig, XDG_STATE_HOME: path.join(cwd, "state") };
  const input = manifests(map("missing"));
  const run = (version: Version, command: string) =>
    version.plumbline([...command.split(" "), "-n", namespace], { cwd, env, input });
  return { namespace, run };
}

describe.each(RELEASES)("the command line of $version", ({ commit }) => {
  let release: Version;
  let shared: Awaited<ReturnType<typeof scene>>;
  const both = (command: string) => fromBoth(release, (version) => shared.run(version, command));

  beforeAll(async () => {
    [release, shared] = await Promise.all([released(commit), scene()]);
  });

  it("still takes each command, and each flag in its --help", async () => {
    const help = async (...command: string[]) => (await release.plumbline([...command, "--help"])).stdout;
    const commands = /^Commands:\n(.*?)\n\n/ms.exec(await help())![1]!.match(/(?<=^ {2})\S+/gm)!;
    expect(commands).toEqual(expect.arrayContaining(["diff", "repair", "export"]));

    for (const command of commands) {
      const rows = (await help(command)).match(/^ {2}(-\w,| {3}) --.*/gm)!;
      const spellings = rows.flatMap((row) => {
        const [, short, long, value] = /^ +(?:(-\w), )?(--[\w-]+)(\[=| \S)?/.exec(row)!;
        if (value === "[=") return [[long!], [`${long}=Pod`]];
        return [long, short].flatMap((flag) => (flag ? [value ? [flag, "value"] : [flag]] : []));
      });
      // The flags are read before --help is obeyed, which the unknown one shows.
      const withHelp = (args: string[]) => workingTree().plumbline([command, ...args, "--help"]);
      expect(await withHelp(spellings.flat())).toMatchObject({ code: 0, stderr: "" });
      expect(await withHelp(["--no-such-flag"])).toMatchObject({ code: 2 });
    }
  });

  it.each([
    [0, "--version"],
    [0, "diff -f all/clean.yaml --context local --no-color --explain"],
    [0, "diff -C all -f clean.yaml"],
    [0, "diff -f all"],
    [1, "diff -f all -R"],
    [1, "diff -f -"],
    [1, "diff -f all/ruled.yaml --config empty.yaml"],
    [1, "diff -f all/pending.yaml --fail-on pending"],
    [1, "diff -f all/pending.yaml --deployer other"],
    [1, "diff -f all/unchecked.yaml --fail-on unchecked"],
    [1, "diff -f all -R -o text -o markdown=md -o junit=xml -o sarif=sarif -o prometheus=prom"],
    [2, "diff -f unknown-kind.yaml"],
    [2, "diff -f absent.yaml"],
    [2, "diff -f all --config bad.yaml"],
    [2, "diff -f all --kubeconfig absent"],
    [2, "diff"],
    [0, "repair -f all/clean.yaml"],
    [2, "repair -f all/more/patchable.yaml"],
    [0, "export deploy/web"],
    [0, "export deploy/web -o typescript"],
    [0, "export deploy/web -o ts"],
    [2, "export deploy/absent"],
    [2, "unheard-of"],
  ])("exits with %i from: plumbline %s", async (code, command) => {
    expect(exitCodes(await both(command))).toEqual({ was: code, now: code });
  });

  it("keeps the fields of diff -o json, for an object of each status", async () => {
    const runs = await both("diff -f all -R -f unknown-kind.yaml -o json");
    const statuses = release.json("schema/report.schema.json").definitions.object.properties.status.enum;
    expect(new Set(printed(runs.was).objects.map(({ status }: any) => status))).toEqual(new Set(statuses));
    expect(lostFields(runs)).toEqual([]);
    expect(exitCodes(runs)).toEqual({ was: 2, now: 2 });
  });

  it.each([
    ["", 1, ["planned", "refused"]],
    [" --allow-replace", 0, ["planned"]],
  ])("keeps the fields of repair --dry-run%s -o json", async (flag, code, outcomes) => {
    const runs = await both(`repair -f all -R --dry-run${flag} -o json`);
    const repairs = printed(runs.was).objects.flatMap(({ repair }: any) => repair ?? []);
    expect(new Set(repairs.map(({ outcome }: any) => outcome))).toEqual(new Set(outcomes));
    expect(lostFields(runs)).toEqual([]);
    expect(exitCodes(runs)).toEqual({ was: code, now: code });
  });

  it("keeps the fields of repair -o json, and repairs as much", async () => {
    // Each repairs a namespace of its own, so the namespace, the times and the generated names differ.
    const runs: Both<Finished> = await fromBoth(release, async (version) => {
      const { namespace, run } = await scene();
      const repair = await run(version, "repair -f all -R --yes --allow-replace --backup-dir backups -o json");
      expect((await run(version, "diff -f all -R")).code).toBe(0);
      const stdout = repair.stdout
        .replace(/(?<="backup": ?")[^"]*backups\/[^"]+/g, "FILE")
        .replace(/\d{4}-\d\d-\d\dT[\d:]{8}Z/g, "TIME")
        .replace(/kube-api-access-\w+/g, "TOKEN")
        .replaceAll(namespace, "NAMESPACE");
      return { ...repair, stdout };
    });
    const actions = printed(runs.was).objects.flatMap(({ repair }: any) => repair?.action ?? []);
    expect(new Set(actions)).toEqual(new Set(["patch", "create", "replace"]));
    expect(lostFields(runs)).toEqual([]);
    expect(exitCodes(runs)).toEqual({ was: 0, now: 0 });
  });

  it.each(["deployment/web", "pod/worker secret/key cm/clean"])("keeps the fields of export %s", async (objects) => {
    const runs = await both(`export ${objects} -o json`);
    expect(exitCodes(runs)).toEqual({ was: 0, now: 0 });
    expect(lostFields(runs)).toEqual([]);
  });

  it("was given a plumbline.yaml with every key that the release has", () => {
    const { properties, definitions } = release.json("schema/plumbline.schema.json");
    expect(Object.keys(SETTINGS)).toEqual(expect.arrayContaining(Object.keys(properties)));
    expect(Object.keys(SETTINGS.ignore[0]!)).toEqual(expect.arrayContaining(Object.keys(definitions.rule.properties)));
  });
});

it("counts a lost or changed field, and no added one", () => {
  const was = { a: 1, b: null, items: [{ path: "x", by: "me" }], args: ["-v"], empty: [] };
  expect(losses(was, { ...was, c: 1, items: [{ path: "w" }, { path: "x", by: "me", at: "now" }] })).toEqual([]);
  expect(losses(was, { a: "1", items: [{ path: "x" }], args: ["-q"], empty: {} })).toEqual([
    '/a was 1, and is "1"',
    "/b is gone",
    "/items/[x]/by is gone",
    '/args/[0] was "-v", and is "-q"',
    "/empty was [], and is {}",
  ]);
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { cliPath } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { FaultProxy, loseAnswer, status } from "../../support/fault-proxy";
import { tempDirectory } from "../../support/files";
import { editable, makeEdits, repairRest, repairSubset, rounds } from "./subsets";
import { configMap, manifestFile } from "./support";
import { findingsOf, inProcess } from "./terminal";

const cluster = testCluster();
const deployer = { fieldManager: "pulumi-kubernetes-1a2b3c4d" };
const byHand = { fieldManager: "kubectl-edit" };
let namespace: string;

beforeAll(async () => {
  namespace = await cluster.namespace("some");
});

async function deployed(...objects: any[]): Promise<string[]> {
  await Promise.all(objects.map((object) => cluster.apply(object, deployer)));
  return ["-f", manifestFile(...objects)];
}

async function editedMaps(...names: string[]) {
  const maps = names.map((name) => configMap(namespace, name, { a: "1", b: "1", c: "1" }));
  const source = await deployed(...maps);
  await Promise.all(maps.map((map) => cluster.patch(map, { data: { a: "2", b: "2" } }, byHand)));
  return { maps, source };
}

test.each(rounds(1, 3).map((round, index) => [index, round] as const))(
  "round %i: what is not selected stays, with its writer, and the deployer gets back the rest",
  async (index, round) => {
    const object = editable(namespace, `subset-${index}`);
    const source = await deployed(object);
    await makeEdits(object, round);
    await repairSubset(object, source, round);
    await repairRest(source);
    Object.assign(object.spec.template.spec.containers[0], { image: "app:2", args: ["--new"] });
    const apply = ["apply", "--server-side", `--field-manager=${deployer.fieldManager}`, "-f", "-"];
    await cluster.kubectl(apply, { input: object });
  },
);

describe("names and paths", () => {
  let source: string[];
  let other: string;

  beforeAll(async () => {
    other = await cluster.namespace("some-other");
    const maps = [configMap(namespace, "twin"), configMap(other, "twin"), configMap(namespace, "flags-1a2b3c4d")];
    const objects = [...maps, configMap(namespace, "quiet"), editable(namespace, "web")];
    await deployed(...objects);
    await Promise.all(maps.map((map) => cluster.patch(map, { data: { a: "2" } }, byHand)));
    await cluster.patch(objects[4], { spec: { minReadySeconds: 9 } }, byHand);
    const unknown = { apiVersion: "none.example.com/v1", kind: "Gadget", metadata: { name: "g", namespace } };
    source = ["-f", manifestFile(...objects, configMap(namespace, "gone"), unknown)];
  });

  test.each(["deploy/web", "deployments.apps/web", "Deployment web", "deployments.v1.apps/web"])(
    "%s selects one object",
    async (words) => {
      const { code, stdout } = await inProcess(["repair", ...words.split(" "), ...source, "--dry-run", "-o", "json"]);
      expect([code, JSON.parse(stdout).objects]).toMatchObject([0, [{ name: "web", repair: { outcome: "planned" } }]]);
    },
  );

  test("a path alone selects in every object, so one that could not be checked is an error", async () => {
    const { code, stdout } = await inProcess([
      "repair",
      "--path",
      "spec.*Seconds",
      ...source,
      "--dry-run",
      "-o",
      "json",
    ]);
    expect([code, JSON.parse(stdout).objects]).toMatchObject([2, [{ name: "web" }, { name: "g", status: "error" }]]);
  });

  test.each([
    ["deploy/wbe", "Did you mean deployment/web?"],
    ["cm/flags", "Did you mean configmap/flags-1a2b3c4d?"],
    ["deplyo/web", "Did you mean deployment/web?"],
    ["deploy/web -n default", "Did you mean -n some-"],
    ["deploy/web cm/twin", "cm/twin is in several namespaces"],
    ["deploy/web --path spec --path spec.minReadySecond", "Did you mean spec.minReadySeconds?"],
    ["deploy/web --path data", "There are findings at spec.minReadySeconds."],
    ["cm/gone --path data", "is missing as a whole"],
    ["deploy/web --path spec[", "cannot be read from character 5"],
    ["app.yaml", "Put -f before each file"],
  ])("%s is an error, and nothing is written", async (words, message) => {
    const run = await inProcess(["repair", ...words.split(" "), ...source, "--yes"]);
    expect(run).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
    expect((await cluster.get(editable(namespace, "web"))).spec.minReadySeconds).toBe(9);
  });

  test("a clean object has nothing to repair, -n chooses among namesakes, and the rest stays", async () => {
    const before = await findingsOf(source);
    const clean = await inProcess(["repair", "cm/quiet", "--path", "data.a", ...source, "--yes"]);
    expect(clean).toMatchObject({ code: 0, stdout: "1 object: 1 clean. Nothing to repair.\n" });
    expect(await inProcess(["repair", "cm/twin", "-n", other, ...source, "--yes"])).toMatchObject({ code: 0 });
    expect(await inProcess(["repair", "cm", "gone", ...source, "--yes"])).toMatchObject({ code: 0 });
    expect((await cluster.get(configMap(other, "twin"))).data).toEqual({ a: "1" });
    expect(await findingsOf(source)).toEqual([...new Set(before)].filter((it) => !it.includes("/gone")));
  });
});

test("an edit elsewhere after the plan stays, and one at a selected place stops the repair", async () => {
  const { maps, source } = await editedMaps("raced");
  const racing = (key: string, data: object) =>
    inProcess(["repair", "--path", `data.${key}`, ...source], async () => {
      return Boolean(await cluster.patch(maps[0], { data }, { fieldManager: "k9s" }));
    });
  expect(await racing("a", { c: "3" })).toMatchObject({ code: 0 });
  expect(await racing("b", { b: "3" })).toMatchObject({ code: 1, text: expect.stringContaining("after the plan") });
  expect(await findingsOf(source)).toEqual(["b", "c"].map((key) => `ConfigMap/raced data.${key} changed by k9s`));
});

describe("an edit in the same atomic list", () => {
  const ARGS = "spec.template.spec.containers[name=app].args";
  let proxy: FaultProxy;
  beforeAll(async () => void (proxy = await FaultProxy.start(cluster.kubeconfig)));
  afterAll(() => proxy.stop());
  beforeEach(() => proxy.clear());

  async function withArgs(name: string, ...added: string[]) {
    const object = editable(namespace, name);
    const source = await deployed(object);
    const args = ["--a", "--b", "--c", ...added];
    await cluster.patch(
      object,
      [{ op: "replace", path: "/spec/template/spec/containers/0/args", value: args }],
      byHand,
    );
    const repair = () =>
      inProcess(["repair", "--path", `${ARGS}[3]`, ...source, "-y", "--kubeconfig", proxy.kubeconfig()]);
    return { source, repair };
  }

  test("is not undone in the selected one's place when the answer to the write is lost", async () => {
    const { source, repair } = await withArgs("lost", "--x", "--x");
    proxy.inject(/^PATCH (?!.*dryRun)/, loseAnswer, 1);
    expect([(await repair()).code, proxy.injected]).toEqual([0, 1]);
    expect(await findingsOf(source)).toEqual([`Deployment/lost ${ARGS}[3] added by kubectl-edit`]);
  });

  test("is still drift when the run gets no further than the write", async () => {
    const { source, repair } = await withArgs("cut", "--x", "--y");
    proxy.inject(/^PATCH (?!.*dryRun).*fieldManager=pulumi-kubernetes/, status(403, "Forbidden"));
    expect((await repair()).code).toBe(2);
    const staying = [`Deployment/cut ${ARGS}[3] added by plumbline-repair`];
    expect(await findingsOf(source)).toEqual(staying);
    await cluster.patch(editable(namespace, "cut"), { spec: { minReadySeconds: 9 } }, byHand);
    expect(await inProcess(["repair", "--path", "spec.minReadySeconds", ...source, "-y"])).toMatchObject({ code: 0 });
    expect(await findingsOf(source)).toEqual(staying);
  });

  test("is still drift when the whole list was removed, and so had no owner", async () => {
    const { source } = await withArgs("emptied");
    const removal = [{ op: "remove", path: "/spec/template/spec/containers/0/args" }];
    await cluster.patch(editable(namespace, "emptied"), removal, byHand);
    expect(await inProcess(["repair", "--path", `${ARGS}[1]`, ...source, "-y"])).toMatchObject({ code: 0 });
    expect(await findingsOf(source)).toEqual([0, 2].map((at) => `Deployment/emptied ${ARGS}[${at}] removed by nobody`));
  });

  test("that a rule hides keeps its writer too", async () => {
    const { source } = await withArgs("ruled", "--x", "--y");
    const rules = `ignore: [{path: "${ARGS}[3]", manager: kubectl-edit}]`;
    const config = ["--config", path.join(tempDirectory({ "p.yaml": rules }), "p.yaml")];
    expect(await inProcess(["repair", ...source, ...config, "-y"])).toMatchObject({ code: 0 });
    expect(await findingsOf([...source, ...config])).toEqual([]);
    expect(await findingsOf(source)).toEqual([`Deployment/ruled ${ARGS}[3] added by kubectl-edit`]);
  });
});

test("a repair that would take another edit along is refused", async () => {
  const frozen = { ...configMap(namespace, "frozen", { a: "1", b: "1" }), immutable: true };
  await cluster.create({ ...frozen, data: { a: "2", b: "2" } }, { fieldManager: "kubectl-create" });
  const spec = { type: "ClusterIP", ports: [{ port: 80 }] };
  const service = { apiVersion: "v1", kind: "Service", metadata: { name: "open", namespace }, spec };
  await deployed(service);
  await cluster.patch(service, { spec: { type: "NodePort", externalTrafficPolicy: "Local" } }, byHand);
  const source = ["-f", manifestFile(frozen, service)];
  const before = await findingsOf(source);
  const flags = ["--allow-replace=ConfigMap", "--backup-dir", tempDirectory(), "-y"];
  const { code, text } = await inProcess(["repair", "--path", "data.a", "--path", "spec.type", ...source, ...flags]);
  expect(text).toContain("it needs replacing, which would also undo data.b.");
  expect(text).toContain("the server would also undo spec.externalTrafficPolicy.");
  expect([code, await findingsOf(source)]).toEqual([1, before]);
});

test("--interactive needs a terminal, and does not go with --yes", async () => {
  expect((await inProcess(["repair", "-i", "-f", "a.yaml"])).text).toContain("needs a terminal");
  expect((await inProcess(["repair", "-iy", "-f", "a.yaml"], () => true)).text).toContain("not both");
});

test("--interactive asks before it creates, and writes nothing if all is declined", async () => {
  const source = ["-f", manifestFile(configMap(namespace, "asked"))];
  const declined = await inProcess(["repair", "-i", ...source], () => false);
  expect(declined).toMatchObject({ code: 1, text: expect.stringMatching(/Create it\?.*Nothing was changed/s) });
  expect(await findingsOf(source)).toEqual(["ConfigMap/asked missing"]);
  expect(await inProcess(["repair", "-i", ...source], () => true)).toMatchObject({ code: 0 });
  expect(await findingsOf(source)).toEqual([]);
});

// util-linux's `script` gives the command a pseudo-terminal.
(process.platform === "linux" ? test : test.skip)(
  "--interactive asks for each finding on a real terminal",
  async () => {
    const { source } = await editedMaps("pty-a", "pty-b");
    const words = [process.execPath, cliPath(), "repair", "-i", ...source, "--kubeconfig", cluster.kubeconfig];
    const child = spawn("script", ["-qec", words.map((it) => `'${it}'`).join(" "), "/dev/null"], {
      cwd: tempDirectory(),
    });
    // The second and third are typed at once.
    const answers = ["y\n", "n\n\n", "", "yes\n", "y\n"];
    let [shown, asked] = ["", 0];
    child.stdout.on("data", (data) => {
      shown += data;
      while (asked < shown.split("[y/N]").length - 1) child.stdin.write(answers[asked++] ?? "n\n");
    });
    const [code] = await once(child, "close");
    expect([code, asked, shown]).toEqual([1, 5, expect.stringContaining("2 repairs: 2 repaired.")]);
    const staying = ["pty-a data.b", "pty-b data.a"].map((it) => `ConfigMap/${it} changed by kubectl-edit`);
    expect(await findingsOf(source)).toEqual(staying);
  },
);

import { readFileSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { run } from "../../../sdk/cli/run";
import { testCluster } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { claim } from "../../support/objects";
import { startWebhooks } from "../../support/webhook";
import { asAdmin, configMap, deployment, manifestFile, pod, reportOf } from "./support";

const cluster = testCluster();
const deployer = { fieldManager: "pulumi-kubernetes-1a2b3c4d" };
let namespace: string;

beforeAll(async () => {
  namespace = await cluster.namespace("repair");
});

/** Runs `repair` as on a terminal, where `answer` is the user. */
async function interactively(file: string, answer: () => Promise<boolean>) {
  let text = "";
  const write = (more: string) => void (text += more);
  const terminal = { print: write, tell: write, progress() {}, input: () => Readable.from([]), color: false };
  const code = await run(["repair", "-f", file, "--kubeconfig", cluster.kubeconfig], { ...terminal, confirm: answer });
  return { code, text };
}

async function driftedConfigMap(name: string) {
  const declared = configMap(namespace, name);
  await cluster.apply(declared, deployer);
  return { declared, file: manifestFile(declared), edited: await cluster.patch(declared, { data: { a: "edited" } }) };
}

test("nothing is written without consent", async () => {
  const { declared, file, edited } = await driftedConfigMap("consent");
  const runs = [
    await asAdmin(["repair", "-f", file, "--dry-run", "--yes"]),
    await asAdmin(["repair", "-f", file], { input: "y\n" }),
    await interactively(file, async () => false),
  ];
  expect(runs.map(({ code }) => code)).toEqual([0, 2, 1]);
  for (const { text } of runs) expect(text).toContain('data.a: changed from "1" to "edited"');
  expect(runs[1]!.text).toContain("--yes");
  expect(await cluster.get(declared)).toEqual(edited);
});

test("an edit made after the plan was shown is not overwritten", async () => {
  const { declared, file } = await driftedConfigMap("race");
  const { code, text } = await interactively(file, async () =>
    Boolean(await cluster.patch(declared, { data: { a: "hot fix" } })),
  );
  expect([code, (await cluster.get(declared)).data]).toEqual([1, { a: "hot fix" }]);
  expect(text).toContain("changed after the plan");
});

test("a write that is no drift does not stop the repair", async () => {
  const { declared, file } = await driftedConfigMap("busy");
  const note = () =>
    cluster.patch(declared, { metadata: { annotations: { seen: "1" } } }, { fieldManager: "a-controller" });
  const { code } = await interactively(file, async () => Boolean(await note()));
  expect(await cluster.get(declared)).toMatchObject({ metadata: { annotations: { seen: "1" } }, data: { a: "1" } });
  expect(code).toBe(0);
});

test("only drift is undone: what is ignored stays, and what is pending is not deployed", async () => {
  const deployed = configMap(namespace, "narrow", { a: "1", b: "1", c: "1" });
  const { metadata } = await cluster.apply(deployed, deployer);
  await cluster.patch(deployed, { data: { a: "edited", added: "x" } }, { fieldManager: "a-script" });
  await cluster.patch(deployed, { data: { b: "tuned" } }, { fieldManager: "tuner" });
  const cwd = tempDirectory({ "plumbline.yaml": "ignore: [{manager: tuner}]" });
  const file = manifestFile({ ...deployed, data: { a: "1", b: "1", c: "2" } });
  expect(await asAdmin(["repair", "-f", file, "--yes"], { cwd })).toMatchObject({ code: 0 });
  const repaired = await cluster.get(deployed);
  expect([repaired.metadata.uid, repaired.data]).toEqual([metadata.uid, { a: "1", b: "tuned", c: "1" }]);
});

test("a Deployment is repaired in one rollout, and its deployer can then apply a change without a conflict", async () => {
  const declared = deployment(namespace, "owned");
  await cluster.apply(declared, deployer);
  await cluster.kubectl(["set", "image", "deployment/owned", "app=app:edited"], { namespace });
  await cluster.kubectl(["set", "env", "deployment/owned", "DEBUG=1"], { namespace });
  const before = await cluster.get(declared);
  expect(await asAdmin(["repair", "-f", manifestFile(declared), "--yes"])).toMatchObject({ code: 0 });
  expect((await cluster.get(declared)).metadata.generation).toBe(before.metadata.generation + 1);
  declared.spec.template.spec.containers[0].image = "app:2";
  await cluster.kubectl(["apply", "--server-side", `--field-manager=${deployer.fieldManager}`, "-f", "-"], {
    input: declared,
  });
});

describe("replacement", () => {
  const frozen = (name: string, data: object) => ({ ...configMap(namespace, name, data), immutable: true });
  const uids = (...objects: any[]) => Promise.all(objects.map(async (it) => (await cluster.get(it)).metadata.uid));
  const byHand = { fieldManager: "kubectl-create" };

  test("says that a claim's data would go with it, before and after its kind is named", async () => {
    const declared = claim(namespace, "data");
    await cluster.create({ ...declared, spec: { ...declared.spec, accessModes: ["ReadWriteMany"] } }, byHand);
    for (const flags of [[], ["--allow-replace=PersistentVolumeClaim"]]) {
      const { text } = await asAdmin(["repair", "-f", manifestFile(declared), "--dry-run", ...flags]);
      expect(text).toContain("That can delete the volume's data.");
    }
  });

  test("takes the flag for a Pod, the kind's name for anything else, and saves the old object first", async () => {
    const declared = [frozen("frozen", { a: "1" }), pod(namespace, "debug")];
    await cluster.create(frozen("frozen", { a: "only copy" }), byHand);
    await cluster.create(pod(namespace, "debug", { args: ["--debug"] }), byHand);
    const [mapUid, podUid] = await uids(...declared);
    const backups = path.join(tempDirectory(), "backups");
    const repair = async (...flags: string[]) => {
      const { code, objects } = await reportOf([
        "repair",
        "-f",
        manifestFile(...declared),
        "--yes",
        "--backup-dir",
        backups,
        ...flags,
      ]);
      return [code, ...objects.map((it) => it.repair?.outcome)];
    };

    expect(await repair()).toEqual([1, "refused", "refused"]);
    expect(await repair("--allow-replace=ConfigMap", "--dry-run")).toEqual([0, "planned", "planned"]);
    expect(await uids(...declared)).toEqual([mapUid, podUid]);
    expect(await repair("--allow-replace")).toEqual([1, "refused", "repaired"]);
    expect(await repair("--allow-replace=ConfigMap")).toEqual([0, "repaired", undefined]);

    const files = readdirSync(backups).map((name) => path.join(backups, name));
    expect(files.map((file) => statSync(file).mode & 0o777)).toEqual([0o600, 0o600]);
    expect(JSON.parse(readFileSync(files[0]!, "utf8"))).toMatchObject({
      metadata: { uid: mapUid },
      data: { a: "only copy" },
    });
    expect((await cluster.get(declared[0])).data).toEqual({ a: "1" });
  });

  test("deletes nothing if the server rejects the new object, or the old one cannot be saved", async () => {
    const live = await cluster.create(pod(namespace, "kept", { args: ["--debug"] }), byHand);
    const invalid = manifestFile(pod(namespace, "kept", { ports: [{ containerPort: 99999 }] }));
    const valid = manifestFile(pod(namespace, "kept"));
    const rejected = await asAdmin([
      "repair",
      "-f",
      invalid,
      "--yes",
      "--allow-replace",
      "--backup-dir",
      tempDirectory(),
    ]);
    const unsaved = await asAdmin([
      "repair",
      "-f",
      valid,
      "--yes",
      "--allow-replace",
      "--backup-dir",
      path.join(valid, "x"),
    ]);
    expect([rejected.code, unsaved.code]).toEqual([2, 2]);
    expect(rejected.text).toContain("99999");
    expect(unsaved.text).toContain("Cannot save");
    expect(await uids(live)).toEqual([live.metadata.uid]);
  });
});

test("a Secret's value is not printed when the server quotes it", async () => {
  const value = "hunter2-in-an-error";
  const mutate = ({ data: { password } }: any) => {
    throw new Error(`too weak: ${password} is ${Buffer.from(password, "base64")}`);
  };
  const webhooks = await startWebhooks(cluster, [{ apiVersion: "v1", kind: "Secret", namespace, mutate }]);
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "a", namespace },
    stringData: { password: value },
  };
  const { code, text } = await asAdmin(["repair", "-f", manifestFile(secret), "--yes"]).finally(webhooks.stop);
  expect([code, text]).toEqual([2, expect.stringContaining("too weak")]);
  expect(text).not.toContain(value);
  expect(text).not.toContain(Buffer.from(value).toString("base64"));
});

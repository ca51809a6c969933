import { plumbline } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { uniqueName } from "../../support/files";
import { GuardedStack } from "../../support/guarded-stack";
import { succeeded } from "../../support/stack";
import { startWebhooks, type Webhooks } from "../../support/webhook";

const cluster = testCluster();
const group = `${uniqueName("immutable")}.example.com`;
const kind = { apiVersion: `${group}/v1`, kind: "Widget" };

/** How each Widget's change of size is refused, and whether that calls for a replacement. */
const WIDGETS = {
  "by-rule": { replaced: true },
  "by-webhook": { replaced: true, denial: "spec.size is immutable" },
  "immutable-by-name": { replaced: false, denial: "no changes during the freeze" },
};
let guarded: GuardedStack;
let webhooks: Webhooks;

beforeAll(async () => {
  const namespace = await cluster.namespace("immutable");
  const crd: any = schemalessCrd(`widgets.${group}`, "Widget", ["v1"]);
  const rule = { rule: "self == oldSelf", message: "size cannot be modified" };
  const size = { type: "integer", "x-kubernetes-validations": [rule] };
  crd.spec.versions[0].schema.openAPIV3Schema.properties = { spec: { type: "object", properties: { size } } };
  await installCrd(cluster, crd);
  const widget = (name: string, size: number) => ({ ...kind, metadata: { namespace, name }, spec: { size } });
  // The command line knows the cluster by an object that still has its UID.
  const resources = [...Object.keys(WIDGETS), "untouched"].map((name) => [name, { object: widget(name, 1) }]);
  guarded = await GuardedStack.create({ guard: {}, resources: Object.fromEntries(resources) });
  succeeded(await guarded.run("up"));

  for (const name of Object.keys(WIDGETS)) {
    await cluster.delete(widget(name, 1));
    await cluster.create(widget(name, 2), { fieldManager: "kubectl-create" });
  }
  const deny = (object: any) => {
    const { denial } = WIDGETS[object.metadata.name] ?? {};
    if (denial) throw new Error(denial);
    return undefined;
  };
  webhooks = await startWebhooks(cluster, [{ ...kind, namespace, operations: ["UPDATE"], mutate: deny }]);
});

afterAll(() => webhooks?.stop());

const expected = Object.keys(WIDGETS).filter((name) => WIDGETS[name].replaced);

test("the command line replaces what the server or a webhook calls immutable, and nothing else", async () => {
  const { directory: cwd, env } = guarded.stack;
  const args = ["repair", "--stack", "test", "--dry-run", "--allow-replace=Widget", "-o", "json"];
  const { objects } = JSON.parse((await plumbline(args, { cwd, env })).stdout);
  const repairs = Object.fromEntries(objects.map(({ name, repair }: any) => [name, repair]));
  expect(Object.keys(repairs).filter((name) => repairs[name]?.action === "replace")).toEqual(expected);
  expect(repairs["immutable-by-name"]).toMatchObject({ outcome: "failed", detail: expect.stringContaining("freeze") });
});

test("and so does the guard", async () => {
  const { text } = await guarded.run("preview");
  const needing = Object.keys(WIDGETS).filter((name) =>
    text.includes(`/${name} has drifted where the server allows no update`),
  );
  expect(needing).toEqual(expected);
});

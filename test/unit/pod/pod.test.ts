import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { splitOptions } from "../../../sdk/components/pod/options";
import { Pod } from "../../../sdk/components/pod/pod";
import { underMocks, valueOf } from "../../support/mocks";

const containers = [{ image: "app" }];
/** The child's first container as it is registered. The mocks would see one secret spec. */
const firstContainer = async (pod: Pod) => (await specs.get(pod)).containers.then((list: any[]) => list[0]);
const specs = new Map<unknown, any>();
const record: pulumi.ResourceTransformation = ({ props, opts }) => void specs.set(opts.parent, props.spec);
const unknown = () => pulumi.output((pulumi as any).unknown) as pulumi.Output<any>;

test("the child has the component's name, in the state and in the cluster", async () => {
  const { resources, object, value } = await underMocks(
    () => new Pod("web", { namespace: "shop", labels: { a: "b" }, containers }),
  );
  expect(resources.map(({ type, name }) => `${type} ${name}`)).toEqual([
    "plumbline:index:Pod web",
    "kubernetes:core/v1:Pod web",
  ]);
  expect(object("Pod")).toEqual({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "web", namespace: "shop", labels: { a: "b" } },
    spec: { containers: [{ name: "main", image: "app" }] },
  });
  expect(await valueOf([value.name, value.namespace, value.injected])).toEqual(["web", "shop", []]);
});

test("a secret or unknown variable leaves the rest plain and known", async () => {
  const env = { TOKEN: pulumi.secret("hunter2"), LATER: unknown(), MODE: "fast" };
  const args = {
    annotations: { key: pulumi.secret("s") },
    containers: [{ image: "app", env, resources: { limits: { cpu: "1" } } }],
  };
  const { value } = await underMocks(() => new Pod("web", args, { transformations: [record] }), { preview: true });
  const { image, env: rendered } = await firstContainer(value);
  expect(image).toBe("app");
  expect(rendered.map((it: any) => it.name)).toEqual(["TOKEN", "LATER", "MODE"]);
  expect(await pulumi.isSecret(rendered[0].value)).toBe(true);
  expect(rendered[2].value).toBe("fast");
  expect((await valueOf(value.effectiveResources)).qosClass).toBe("Burstable");
  expect(await Promise.all([value.name, value.effectiveResources].map((it: any) => pulumi.isSecret(it)))).toEqual([
    false,
    false,
  ]);
});

test("all that comes from a secret map stays secret", async () => {
  const env = pulumi.secret({ NAME: "hunter2", PIN: 1234 });
  const resources = { limits: { cpu: pulumi.secret("3") } };
  const { value } = await underMocks(
    () => new Pod("web", { containers: [{ image: "app", env, resources }] }, { transformations: [record] }),
  );
  const leaves = (await firstContainer(value)).env.flatMap(Object.values);
  expect(await Promise.all(leaves.map(pulumi.isSecret))).toEqual([true, true, true, true]);
  expect(await pulumi.isSecret(value.effectiveResources)).toBe(true);
});

test("an unknown quantity makes the prediction unknown", async () => {
  const resources = { limits: { cpu: unknown() } };
  const { value } = await underMocks(() => new Pod("web", { containers: [{ image: "app", resources }] }), {
    preview: true,
  });
  expect(await (value.effectiveResources as any).isKnown).toBe(false);
});

test("limitRanges takes resources and manifests, and skips another namespace's", async () => {
  const spec = (defaults: Record<string, string>) => ({ limits: [{ type: "Container", default: defaults }] });
  const { value } = await underMocks(() => {
    const cpu = new k8s.core.v1.LimitRange("cpu", {
      metadata: { name: "cpu", namespace: "shop" },
      spec: spec({ cpu: "1" }),
    });
    const elsewhere = { metadata: { name: "other", namespace: "other" }, spec: spec({ cpu: "9" }) };
    return new Pod("web", {
      namespace: "shop",
      containers,
      limitRanges: [cpu, { spec: spec({ memory: "1Gi" }) }, elsewhere],
    });
  });
  expect(await valueOf(value.effectiveResources)).toMatchObject({
    containers: { main: { limits: { cpu: { value: "1", limitRange: "cpu" }, memory: { value: "1Gi" } } } },
    qosClass: "Guaranteed",
    determined: true,
  });
});

test("options that mean nothing to a component go to the child", () => {
  const type = "kubernetes:core/v1:Pod";
  const urn = `urn:pulumi:dev::shop::my:index:App$${type}::web`;
  const { component, child } = splitOptions({
    import: "shop/web",
    protect: true,
    ignoreChanges: ["metadata.labels"],
    aliases: [{ name: "old" }, { type }, urn],
    childOptions: { ignoreChanges: ["metadata.annotations"] },
  });
  expect(component).toEqual({ protect: true, aliases: [{ name: "old" }] });
  expect(child).toMatchObject({
    import: "shop/web",
    ignoreChanges: ["metadata.labels", "metadata.annotations"],
    aliases: [{ type, parent: pulumi.rootStackResource }, urn],
    deleteBeforeReplace: true,
  });
  expect(Object.hasOwn(child.aliases![0] as object, "parent")).toBe(true);
});

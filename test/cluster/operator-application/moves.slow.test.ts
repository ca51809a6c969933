import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { testCluster } from "../../support/cluster";
import { installCrds } from "../../support/crds";
import { plainCreateKubeconfig } from "../../support/plain-create";
import { Stack, succeeded, type Outcome } from "../../support/stack";
import { claim, component, inNamespace, operatorIn, program, uidsOf } from "./ownership";

const cluster = testCluster();
const NO_CHANGES = { args: ["--expect-no-changes"] };

const raw = (type: string, name: string, object: object, options = "{}") =>
  `new k8s.${type}(${JSON.stringify(name)}, ${JSON.stringify(object)}, ${options})`;
const configFile = `new k8s.yaml.v2.ConfigFile("file", { file: "objects.yaml" })`;
const fileOf = (...objects: object[]) => ({ "objects.yaml": objects.map(formatYaml).join("---\n") });

function refused({ code, text }: Outcome): string {
  expect(code).not.toBe(0);
  return text;
}

/** Deploys a first program, and puts someone else's Secret into the operator's Namespace. */
async function deployed(it: ReturnType<typeof operatorIn>, statements: string[], files = {}) {
  const stack = await Stack.create({ program: program(...statements), files });
  succeeded(await stack.up());
  await cluster.create(it.theirs);
  const before = await uidsOf([...it.all, it.theirs]);
  expect(before).not.toContain("gone");
  const become = (...next: string[]) => (stack.setProgram(program(...next)), stack);
  const expectAllKept = async () => expect(await uidsOf([...it.all, it.theirs])).toEqual(before);
  return { stack, become, expectAllKept };
}

test("renames with and without an alias keep the Application, and the component stays the creator", async () => {
  await installCrds(cluster, ["applications.app.k8s.io"]);
  const it = operatorIn("alias");
  const args = { ...it.args, name: "fixed", application: {}, keepData: false };
  const application = { apiVersion: "app.k8s.io/v1beta1", kind: "Application", namespace: it.namespace, name: "fixed" };
  const { stack, become, expectAllKept } = await deployed(it, [component("one", args)]);
  const { uid } = (await cluster.get(application)).metadata;

  for (const next of [component("two", args, `{ aliases: [{ name: "one" }] }`), component("three", args)]) {
    expect(succeeded(await become(next).up()).diagnostics).toEqual([]);
    await expectAllKept();
    expect(await cluster.get(application)).toMatchObject({ metadata: { uid }, spec: { assemblyPhase: "Succeeded" } });
  }
  expect(succeeded(await stack.preview(NO_CHANGES)).diagnostics).toEqual([]);

  // keepData: false is the user's word.
  succeeded(await stack.destroy());
  expect(await uidsOf([it.home, it.theirs])).toEqual(["gone", "gone"]);
});

test("objects move to another component, which may also share them", async () => {
  const it = operatorIn("split");
  const { namespace, home, crd, data, workload, dial } = it;
  const { stack, become, expectAllKept } = await deployed(it, [component("a", { ...it.args, deleteCrds: true })]);
  const rest = component("a", { namespace, operator: [workload, dial], deleteCrds: true });
  const base = component("b", { namespace, operator: [home, crd, data] });
  expect(succeeded(await become(base, rest).up()).diagnostics).toEqual([]);
  await expectAllKept();

  const sharing = component("a", { namespace, operator: [home, crd, workload, dial], deleteCrds: true });
  expect(succeeded(await become(sharing, base).up()).diagnostics).toEqual([]);
  const { urn } = (await stack.export()).deployment.resources.find((each: any) => each.urn.endsWith("::a"));
  succeeded(await stack.destroy({ args: ["--run-program", "--target", urn, "--target-dependents"] }));
  expect(await uidsOf([home, crd, data, it.theirs])).not.toContain("gone");
  expect(await uidsOf([workload])).toEqual(["gone"]);
});

test("a Namespace and a CRD move to a ConfigFile and back, and to plain resources and back", async () => {
  const it = operatorIn("file");
  const { namespace, home, crd, data, workload, dial } = it;
  const whole = component("app", it.args);
  const rest = component("app", { namespace, operator: [data, workload, dial] });
  const plain = [raw("core.v1.Namespace", "home", home), raw("apiextensions.v1.CustomResourceDefinition", "crd", crd)];
  const { stack, become, expectAllKept } = await deployed(it, [whole], fileOf(home, crd));
  for (const statements of [[rest, configFile], [whole], [rest, ...plain], [whole]]) {
    succeeded(await become(...statements).up());
    await expectAllKept();
  }
  succeeded(await stack.preview(NO_CHANGES));
});

test("a ConfigFile that stays may share a Namespace with the component, and may not take it along", async () => {
  const it = operatorIn("twin");
  const { namespace, home, crd, data, workload, dial } = it;
  const file = `const file = ${configFile}`;
  const rest = component("app", { namespace, operator: [crd, data, workload, dial] }, "{ dependsOn: file }");
  const { stack, become, expectAllKept } = await deployed(it, [file, rest], fileOf(home));
  succeeded(await become(file, component("app", it.args)).up());
  succeeded(await stack.preview(NO_CHANGES));

  become(component("app", it.args));
  expect(refused(await stack.preview({ args: ["--refresh"] }))).toContain(
    `Namespace ${namespace} would be deleted with its old resource`,
  );
  const [, urn = ""] = /pulumi state delete '(.*?)'/.exec(refused(await stack.up())) ?? [];
  await expectAllKept();
  succeeded(await stack.pulumi(["state", "delete", "--yes", urn]));
  succeeded(await stack.up());
  await expectAllKept();
});

test("a claim or a workload that moves out of the component needs an alias", async () => {
  const it = operatorIn("claim");
  const { namespace, home, crd, data, workload, dial } = it;
  const { stack, become, expectAllKept } = await deployed(it, [component("app", it.args)], fileOf(workload));
  const without = (...operator: object[]) => component("app", { namespace, operator: [home, crd, dial, ...operator] });

  expect(refused(await become(without(data), configFile).preview())).toContain(
    `Deployment ${namespace}/operator would be deleted with its old resource`,
  );
  const moved = (options?: string) => raw("core.v1.PersistentVolumeClaim", "data", data, options);
  const [aliases] = /aliases: \[.*?\]/.exec(refused(await become(without(workload), moved()).preview())) ?? [];
  become(without(workload), moved(`{ ${aliases} }`));
  succeeded(await stack.up());
  await expectAllKept();
});

test("a bundle with Helm hooks is renamed only with an alias, since they would run again", async () => {
  const it = operatorIn("hooked");
  const spec = { template: { spec: { restartPolicy: "Never", containers: [{ name: "main", image: "tools:1" }] } } };
  const metadata = { name: "set-up", namespace: it.namespace, annotations: { "helm.sh/hook": "post-install" } };
  const job = { apiVersion: "batch/v1", kind: "Job", metadata, spec };
  const args = { ...it.args, operator: [...it.all, job] };
  const { become, expectAllKept } = await deployed(it, [component("old", args)]);
  const run = await uidsOf([job]);
  const preview = await become(component("new", args)).preview();
  const text = refused(preview);
  expect(preview.diagnostics).toEqual([
    expect.objectContaining({ message: expect.stringContaining("objects of old") }),
  ]);
  succeeded(await become(component("new", args, `{ ${/aliases: \[.*?\]/.exec(text)?.[0]} }`)).up());
  await expectAllKept();
  expect(await uidsOf([job])).toEqual(run);
});

test("keys that change places are refused", async () => {
  const it = operatorIn("keys");
  const spare = inNamespace(it.namespace, claim("spare"));
  const withKeys = (first: string, second: string) => {
    const claims = [
      { manifest: it.data, key: first },
      { manifest: spare, key: second },
    ];
    return component("app", { ...it.args, operator: [it.home, it.crd, it.workload, it.dial, ...claims] });
  };
  const { become, expectAllKept } = await deployed(it, [withKeys("a", "b")]);
  expect(refused(await become(withKeys("b", "a")).up())).toContain("a key passes from one object to another");
  await expectAllKept();
});

describe("another provider for the same cluster", () => {
  const provider = (name: string, kubeconfig: string, more = {}) =>
    `{ provider: new k8s.Provider("${name}", ${JSON.stringify({ kubeconfig, ...more })}) }`;

  test("keeps everything, or is refused", async () => {
    const it = operatorIn("provider");
    const { become, expectAllKept } = await deployed(it, [component("app", it.args)]);
    succeeded(await become(component("app", it.args, provider("first", cluster.kubeconfig))).up());
    await expectAllKept();
    refused(await become(component("app", it.args, provider("second", await plainCreateKubeconfig()))).up());
    await expectAllKept();
  });

  test("is refused for a bundle with no Namespace too, until both have a clusterIdentifier", async () => {
    const it = operatorIn("identifier");
    await cluster.create(it.home);
    const args = { namespace: it.namespace, operator: [it.workload] };
    const stack = await Stack.create({ program: "" });
    const upWith = (name: string, kubeconfig: string, more?: object) => {
      stack.setProgram(program(component("app", args, provider(name, kubeconfig, more))));
      return stack.up();
    };
    succeeded(await upWith("first", cluster.kubeconfig));
    const before = await uidsOf([it.workload]);
    const elsewhere = await plainCreateKubeconfig();
    expect(refused(await upWith("second", elsewhere))).toContain("would be replaced by itself, and then deleted");
    succeeded(await upWith("first", cluster.kubeconfig, { clusterIdentifier: "one" }));
    succeeded(await upWith("second", elsewhere, { clusterIdentifier: "one" }));
    expect(await uidsOf([it.workload])).toEqual(before);
  });
});

describe("a Namespace with someone else's Secret", () => {
  test.each([
    ["destroy", {}, []],
    ["destroy --run-program", {}, ["--run-program"]],
    ["destroy --run-program under deleteCrds", { deleteCrds: true }, ["--run-program"]],
  ])("outlasts %s", async (_, more, args) => {
    const it = operatorIn("destroyed");
    const { stack } = await deployed(it, [component("app", { ...it.args, ...more })]);
    const { text } = succeeded(await stack.destroy({ args }));
    expect(await uidsOf([it.home, it.theirs])).not.toContain("gone");
    expect(await uidsOf([it.workload, it.data])).toEqual(["gone", "gone"]);
    expect(text.includes(`is kept, since it holds Secret ${it.namespace}/theirs.`)).toBe("deleteCrds" in more);
  });

  test("outlasts its place in the list, as a CRD does, under deleteCrds too", async () => {
    const it = operatorIn("unlisted");
    const { become, expectAllKept } = await deployed(it, [component("app", { ...it.args, deleteCrds: true })]);
    const operator = [it.data, it.workload, it.dial];
    succeeded(await become(component("app", { ...it.args, operator, deleteCrds: true })).up());
    await expectAllKept();
  });
});

test("in a YAML program, a second component may share a Namespace, and a renamed one keeps its objects", async () => {
  const it = operatorIn("yaml");
  const filesOf = (components: Record<string, string>) => {
    const type = "plumbline:OperatorApplication";
    const resources = Object.fromEntries(
      Object.entries(components).map(([name, file]) => [
        name,
        { type, properties: { namespace: it.namespace, operator: [{ file }], keepData: false } },
      ]),
    );
    const packages = { plumbline: "./node_modules/pulumi-plumbline/plugin" };
    return { "Pulumi.yaml": JSON.stringify({ name: "test", runtime: "yaml", packages, resources }) };
  };
  const files = { ...fileOf(...it.all), "home.yaml": formatYaml(it.home), ...filesOf({ one: "objects.yaml" }) };
  const stack = await Stack.create({ files });
  succeeded(await stack.up());
  const before = await uidsOf(it.all);
  stack.write(filesOf({ two: "objects.yaml" }));
  // After a refresh the engine answers for every stored resource as if the program had it.
  succeeded(await stack.up({ args: ["--refresh"] }));
  stack.write(filesOf({ sharing: "home.yaml", two: "objects.yaml" }));
  succeeded(await stack.up());
  expect(await uidsOf(it.all)).toEqual(before);
});

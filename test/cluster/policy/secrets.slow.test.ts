import { run } from "../../../dev/process";
import { testCluster } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { succeeded } from "../../support/stack";
import { reply, useFakeEngine } from "../../unit/policy/fake-engine";
import { expectDenied, PASSWORD, restrictedStack, sidecar, useRestrictedStack } from "./secrets-program";

const fixture = useRestrictedStack();

const foreign = 'app({ image: "evil.test/app:1", env: { PW: pw } })';
const group = `new k8s.yaml.v2.ConfigGroup("group", { yaml: pw.apply((value) => JSON.stringify({
  apiVersion: "v1", kind: "Pod", metadata: metadata("group"), spec: { containers: [{ ...withPassword(value), ...privileged }] } })) });`;
const flag = `const cfg = pulumi.secret({ debug: true });
  pod("flag", { containers: [app({ securityContext: { privileged: cfg.debug } })] });`;

describe("a decision that could depend on a mask", () => {
  test.each([
    ["YAML text that has a secret in it", group, "could depend on metadata.annotations, spec, which are secret"],
    ["a secret boolean", flag, "could depend on spec.containers[0].securityContext.privileged"],
    [
      "an image among a chart's secret values",
      `new k8s.helm.v4.Chart("chart", { chart: "./chart", values: pw.apply((password) => ({ password, image: "evil.test/app:1" })) });`,
      "could depend on spec.containers[0].image",
    ],
    [
      "a flag among a chart's secret values",
      `new k8s.helm.v4.Chart("chart", { chart: "./chart", values: pw.apply((password) => ({ password, privileged: true })) });`,
      "reason(s): container app is privileged",
    ],
    ["a secret marker", `pci("pay", pulumi.secret("true"));`, "could depend on metadata.annotations.requires-pci"],
    [
      "a secret name",
      `new k8s.core.v1.Secret("db", { metadata: { name: pw }, stringData: { password: "x" } });`,
      "could depend on metadata.name",
    ],
  ])("is denied in preview and in up: %s", async (_, program, reason) => {
    fixture.setProgram(`enforce(); ${program}`);
    expectDenied(await fixture.stack.preview(), reason);
    expectDenied(await fixture.stack.up(), reason);
    expect(await fixture.list("v1", "Pod")).toEqual([]);
    expect(JSON.stringify(await fixture.list("v1", "Event"))).not.toContain(PASSWORD);
  });

  test('only warns with secrets: "warn"', async () => {
    fixture.setProgram(
      `enforce(); ${group} new k8s.core.v1.Secret("db", { metadata: { name: pw }, stringData: { password: "x" } });`,
    );
    const { text } = succeeded(await fixture.stack.preview({ config: { secrets: "warn" } }));
    expect(text).toContain("cannot look inside metadata.annotations, spec, which are secret as a whole");
    expect(text).toContain("cannot look at the secret in metadata.name");
  });
});

describe("a component with a secret variable shows the policy all else", () => {
  const deployment = 'spec: workload("c", { ...withPassword(), image: "evil.test/app:1" })';
  test.each([
    ["Pod", `new plumbline.Pod("c", { containers: [${foreign}] });`],
    ["podSpec", `new k8s.core.v1.Pod("c", { spec: plumbline.podSpec({ containers: [${foreign}] }) });`],
    [
      "PlacedDeployment",
      `new plumbline.PlacedDeployment("c", { clusters: clusters("c"), deployment: { metadata: { namespace }, ${deployment} } });`,
    ],
    [
      "OperatorApplication",
      `new plumbline.OperatorApplication("c", { namespace, operator: [{ apiVersion: "apps/v1", kind: "Deployment", metadata: { name: "c" }, ${deployment} }] });`,
    ],
  ])("%s", async (_, program) => {
    fixture.setProgram(`enforce(); ${program}`);
    const outcome = await fixture.stack.preview();
    expectDenied(outcome, "reason(s): evil.test/app:1 is from a foreign registry");
    expect(outcome.text).not.toContain("could depend");
  });

  test("and so does the drift report, for a PlacedDeployment of Promises and for a PolicyEngine", async () => {
    const { stack, namespace } = await restrictedStack(
      fixture.opa.url,
      `const annotations = Promise.resolve({ key: pw, team: "shop", "pulumi.com/skipAwait": "true" });
      new plumbline.PlacedDeployment("web", { clusters: { east: clusters("web").east },
        deployment: { metadata: Promise.resolve({ annotations }), spec: Promise.resolve(workload("web", withPassword())) } });
      new plumbline.PolicyEngine("opa", { token: pw, data: { pw }, policies: { p: pulumi.secret("package p") } });`,
    );
    succeeded(await stack.up());
    const kubectl = (...args: string[]) => testCluster().kubectl(args, { namespace });
    await kubectl("set", "image", "deployment/web", "app=edited:web");
    await kubectl("set", "image", "deployment/opa", "opa=edited:opa");
    await kubectl("annotate", "--overwrite", "deployment/web", "team=edited-team");
    const warnings = succeeded(await stack.preview()).diagnostics.map(({ message }) => message);
    for (const shown of ["edited:web", "edited:opa", "edited-team"]) expect(warnings.join("\n")).toContain(shown);
    expect(warnings.join("\n")).not.toContain(PASSWORD);
  });
});

describe('with secrets: "send"', () => {
  const config = { secrets: "send" };

  test("a denial that repeats a secret is masked, in the output and in its Event", async () => {
    const { stack, list } = await restrictedStack(
      fixture.opa.url,
      `enforce(); pod("echo", { containers: [app({ image: pw })] });`,
    );
    const message = "reason(s): [secret] is from a foreign registry";
    expectDenied(await stack.up({ config }), message);
    expect(await list("v1", "Event")).toMatchObject([{ message }]);
  });

  test("an annotation that repeats one is refused", async () => {
    fixture.setProgram(
      `enforce(); new k8s.core.v1.Secret("db", { metadata: { name: "echoed" }, stringData: { password: pw } });`,
    );
    expectDenied(await fixture.stack.up({ config }), 'annotation "copy" would reveal a secret');
  });

  test("a secret marker places the workload, and a secret spec is judged", async () => {
    const { stack, list, setProgram } = await restrictedStack(
      fixture.opa.url,
      `enforce(); pci("pay", pulumi.secret("true")); pod("whole", pw.apply((value) => ({ containers: [withPassword(value)] })));`,
    );
    succeeded(await stack.up({ config }));
    expect(await list("apps/v1", "Deployment")).toMatchObject([{ spec: { replicas: 4 } }]);
    setProgram(`enforce(); ${group}`);
    expectDenied(await stack.preview({ config }), "is privileged");
  });
});

describe("an engine that does not show its rules", () => {
  const engine = useFakeEngine();

  test("lets variables and Secrets through with one warning, and no other secret", async () => {
    engine.script = [(response, request) => reply(request.method === "GET" ? 401 : 200, {})(response, request)];
    const config = { url: `${engine.origin}/v0/data/kubernetes/placement` };
    const usual = `enforce(); pod("a", { containers: [withPassword()] }); new k8s.core.v1.Secret("db", { stringData: { pw } });`;
    fixture.setProgram(usual);
    const { diagnostics } = succeeded(await fixture.stack.preview({ config }));
    expect(diagnostics.filter(({ message }) => message.includes("allow GET /v1/policies"))).toHaveLength(1);
    fixture.setProgram(usual + flag);
    expectDenied(await fixture.stack.preview({ config }), "the engine does not show its rules (HTTP 401");
  });
});

test("the rules are read through a configuration file's kubeconfig too", async () => {
  const kubeconfig = {
    "current-context": "opa",
    contexts: [{ name: "opa", context: { cluster: "opa" } }],
    clusters: [{ name: "opa", cluster: { server: fixture.opa.url } }],
  };
  const directory = tempDirectory({ "config.yaml": "kubeconfig: opa.json", "opa.json": JSON.stringify(kubeconfig) });
  fixture.setProgram(`plumbline.enforceSchedulingPolicy({ configFile: "${directory}/config.yaml" });
    new k8s.core.v1.ConfigMap("settings", { data: { pw } });`);
  expect(succeeded(await fixture.stack.preview()).text).not.toContain("scheduling policy");
});

describe("a transform that adds a privileged sidecar", () => {
  const transform = sidecar("app(privileged)");
  const register = `pulumi.runtime.registerResourceTransform(${transform});`;
  const plain = `pod("web", { containers: [app()] });`;

  test.each([
    ["just after the call", `enforce(); ${register} ${plain}`, 10],
    ["just before it", `${register} enforce(); ${plain}`, 10],
    ["between guard() and the call", `plumbline.guard(); ${register} enforce(); ${plain}`, 2],
    ["before a component", `enforce(); ${register} new plumbline.Pod("web", { containers: [app()] });`, 1],
    [
      "before a chart",
      `enforce(); ${register} new k8s.helm.v4.Chart("chart", { chart: "./chart", values: { password: "x" } });`,
      1,
    ],
    ["as a later transformation", `enforce(); pulumi.runtime.registerStackTransformation(${transform}); ${plain}`, 1],
    ["on the resource", `enforce(); pod("web", { containers: [app()] }, { transforms: [${transform}] });`, 1],
    [
      "on its parent",
      `enforce(); pod("web", { containers: [app()] }, { parent: new pulumi.ComponentResource("a:b:C", "c", {}, { transforms: [${transform}] }) });`,
      1,
    ],
  ])("is judged on every run, when registered %s", async (_, program, runs) => {
    fixture.setProgram(program);
    for (let run = 0; run < runs; run++) expectDenied(await fixture.stack.up(), "container sidecar is privileged");
    expect(await fixture.list("v1", "Pod")).toEqual([]);
  });
});

test("what a later transformation adds beside a secret variable is no secret", async () => {
  fixture.setProgram(`enforce(); pulumi.runtime.registerStackTransformation(${sidecar("app()")});
    pod("web", { containers: [withPassword()] });`);
  succeeded(await fixture.stack.preview());
});

test("a harmless later transform is deployed, is no drift, and may fail the run itself", async () => {
  const program = (transform: string) => `plumbline.guard(); enforce();
    pulumi.runtime.registerResourceTransform(${transform}); pod("web", { containers: [app()] });`;
  const { stack, list, setProgram } = await restrictedStack(fixture.opa.url, program(sidecar("app()")));
  succeeded(await stack.up());
  expect(await list("v1", "Pod")).toMatchObject([{ spec: { containers: [{ name: "app" }, { name: "sidecar" }] } }]);
  succeeded(await stack.preview({ args: ["--expect-no-changes"] }));
  setProgram(program(`() => { throw new Error("my own fault"); }`));
  expect((await stack.preview()).text).toContain("transform failed: Error: my own fault");
});

test("an inline program's later transform is judged, and is gone in the process's next run", async () => {
  fixture.stack.write({
    "inline.js": `
      const pulumi = require("@pulumi/pulumi");
      const app = (more) => ({ name: "app", image: "registry.test/app:1", ...more });
      let runs = 0;
      const program = async () => {
        require("pulumi-plumbline").enforceSchedulingPolicy({ url: "${fixture.opa.url}" });
        await new Promise((resolve) => setImmediate(resolve));
        if (++runs === 2) pulumi.runtime.registerResourceTransform(${sidecar("app({ securityContext: { privileged: true } })")});
        new (require("@pulumi/kubernetes").core.v1.Pod)("web", { spec: { containers: [app()] } });
      };
      process.on("unhandledRejection", () => {});
      pulumi.automation.LocalWorkspace.selectStack({ stackName: "test", projectName: "test", program }, { workDir: "." })
        .then(async (stack) => {
          const preview = () => stack.preview().then(() => "admitted", (error) => /sidecar is privileged/.test(error) ? "denied" : String(error));
          console.log("=>", await preview(), await preview(), await preview());
          process.exit(0);
        });`,
  });
  const { text } = await run(process.execPath, ["inline.js"], { cwd: fixture.stack.directory, env: fixture.stack.env });
  expect(text).toContain("=> admitted denied admitted");
});

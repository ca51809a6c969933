import { succeeded } from "../../support/stack";
import { expectDenied, PASSWORD, sidecar, useRestrictedStack } from "./secrets-program";

const fixture = useRestrictedStack();

test("a secret spec is denied, with its place and the ways out", async () => {
  fixture.setProgram(
    `enforce(); pod("whole", pw.apply((value) => ({ containers: [{ ...withPassword(value), ...privileged }] })));`,
  );
  const outcome = await fixture.stack.up();
  expectDenied(outcome, "the decision could depend on spec, which is secret");
  expect(outcome.text).toMatch(/pulumi\.unsecret.*secrets: "send".*secrets: "warn"/);
  expect(await fixture.list("v1", "Pod")).toEqual([]);
});

test("a Spark server's secret variable does not hide its image", async () => {
  fixture.setProgram(`enforce(); spark("elsewhere.test/spark:4");`);
  expectDenied(await fixture.stack.preview(), "reason(s): elsewhere.test/spark:4 is from a foreign registry");
});

test("a secret marker does not let a workload go everywhere, even where masks only warn", async () => {
  fixture.setProgram(`enforce(); pci("pay", pulumi.secret("true"));`);
  const outcome = await fixture.stack.up({ config: { secrets: "warn" } });
  expectDenied(outcome, "could depend on metadata.annotations.requires-pci, which is secret");
  expect([await fixture.list("apps/v1", "Deployment"), fixture.isInWest()]).toEqual([[], false]);
});

test("the work of a stack transform that is registered later is judged", async () => {
  fixture.setProgram(`enforce();
    export const done = new Promise((resolve) => setTimeout(resolve, 300)).then(() => {
      pulumi.runtime.registerResourceTransform(${sidecar("app(privileged)")});
      pod("late", { containers: [app()] });
    });`);
  expectDenied(await fixture.stack.up(), "reason(s): container sidecar is privileged");
  expect(await fixture.list("v1", "Pod")).toEqual([]);
});

test("secrets that the policy does not read deploy with no warning, and a later transform may satisfy it", async () => {
  fixture.setProgram(`plumbline.guard(); enforce();
    pulumi.runtime.registerResourceTransform(({ name, props, opts }) => name !== "owned" ? undefined
      : { opts: { ...opts, retainOnDelete: true }, props: { ...props, metadata: { ...props.metadata, labels: { owned: "yes", owner: "shop" } } } });
    new k8s.core.v1.ConfigMap("owned", { metadata: { name: "owned", labels: { owned: "yes" } }, data: { pw } });
    new k8s.core.v1.Secret("db", { stringData: { password: pw } });
    pod("plain", { containers: [withPassword()] });
    new plumbline.Pod("component", { containers: [app({ env: { PW: pw } })] });
    new k8s.helm.v4.Chart("chart", { chart: "./chart", values: pw.apply((password) => ({ password })) });
    spark("registry.test/spark:4");
    pci("pay", "true");`);
  const { text } = succeeded(await fixture.stack.up());
  expect(text).not.toContain("scheduling policy");
  expect((await fixture.list("v1", "ConfigMap")).find(({ data }) => data.pw)).toMatchObject({
    metadata: { labels: { owner: "shop" } },
  });
  expect(await fixture.list("apps/v1", "Deployment")).toMatchObject([
    { spec: { replicas: 4 } },
    { spec: { replicas: 1 } },
  ]);
  const { resources } = (await fixture.stack.export()).deployment;
  expect(resources.find(({ urn }: any) => urn.endsWith("::owned")).retainOnDelete).toBe(true);
  expect(JSON.stringify(resources.filter(({ urn }: any) => !urn.includes("Chart")))).not.toContain(PASSWORD);
});

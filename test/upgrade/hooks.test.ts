import { symlinkSync, unlinkSync } from "node:fs";
import path from "node:path";
import { RELEASES } from "../../dev/releases/list";
import { core, during, hooked, job } from "../cluster/operator-application/hook-fixtures";
import { deployment, programOf } from "../cluster/operator-application/manifests";
import { testCluster } from "../support/cluster";
import { Stack, succeeded } from "../support/stack";
import { released, type Version, workingTree } from "./versions";

const cluster = testCluster();

const bundle = (version: string) => [
  deployment("operator", { VERSION: version }),
  job("expiring", { spec: { ttlSecondsAfterFinished: 3600 } }),
  hooked(job("seed", { args: [version] }), "pre-install"),
  hooked(job("migrate"), "pre-upgrade"),
  hooked(job("twice"), "pre-upgrade,post-upgrade"),
  hooked(job("cleanup"), "pre-delete"),
  hooked(core("ServiceAccount", "hooks"), "pre-install,pre-upgrade"),
  hooked(core("ConfigMap", "needed"), "no-such-event"),
  hooked(core("Pod", "probe", { spec: { containers: [{ name: "main", image: "probe:1" }] } }), "post-install"),
];

describe.each(RELEASES)("manifests with Helm's hooks, deployed with $version", ({ commit }) => {
  let namespace: string;
  let stack: Stack;

  function install({ directory }: Version): void {
    const link = path.join(stack.directory, "node_modules", "pulumi-plumbline");
    unlinkSync(link);
    symlinkSync(directory, link);
  }

  beforeAll(async () => {
    namespace = await cluster.namespace("upgrade-hooks");
    stack = await Stack.create({ program: programOf({ namespace, operator: bundle("1") }) });
    install(await released(commit));
    succeeded(await stack.up());
    await cluster.kubectl(["delete", "job", "expiring", "migrate"], { namespace });
    install(await workingTree());
  });

  it("keep every object, and run no hook again", async () => {
    const { result, events } = await during(namespace, () => stack.up());
    expect([succeeded(result).changes, events]).toEqual([{}, []]);
    succeeded(await stack.preview({ args: ["--expect-no-changes"] }));
  });

  it("run the upgrade hooks alone at the next change", async () => {
    stack.setProgram(programOf({ namespace, operator: bundle("2") }));
    expect(succeeded(await stack.up()).changes).toEqual({
      "Job app-migrate": "replace",
      "Job app-twice": "replace",
      "Deployment app-operator": "update",
      "Job app-twice-2": "create",
    });
  });
});

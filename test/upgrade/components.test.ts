import { symlinkSync, unlinkSync } from "node:fs";
import path from "node:path";
import { RELEASES } from "../../dev/releases/list";
import { component, operatorIn, program, uidsOf } from "../cluster/operator-application/ownership";
import { testCluster } from "../support/cluster";
import { installCrd, installCrds, schemalessCrd } from "../support/crds";
import { type Outcome, Stack, succeeded } from "../support/stack";
import { hooksIn, liveOf, markOf, upgradeStory } from "./story";
import { released, type Version, workingTree } from "./versions";

const cluster = testCluster();

beforeAll(() =>
  Promise.all([
    installCrds(cluster, [
      "virtualservices.networking.istio.io",
      "envoyfilters.networking.istio.io",
      "destinationrules.networking.istio.io",
      "httproutes.gateway.networking.k8s.io",
      "machinedeployments.cluster.x-k8s.io",
      "machines.cluster.x-k8s.io",
      "awsmachinetemplates.infrastructure.cluster.x-k8s.io",
    ]),
    installCrd(cluster, schemalessCrd("awsmachines.infrastructure.cluster.x-k8s.io", "AWSMachine", ["v1beta2"])),
    installCrd(cluster, schemalessCrd("machinesets.machine.openshift.io", "MachineSet", ["v1beta1"])),
  ]),
);

describe.each(RELEASES)("the components, deployed with $version", ({ commit }) => {
  let namespace: string;
  let crd: any;
  let first: Outcome, second: Outcome;
  let inPlaceUid: string;

  const kubectl = (...args: string[]) => cluster.kubectl(args, { namespace });
  const core = (kind: string, name: string) => ({ apiVersion: "v1", kind, metadata: { namespace, name } });

  const story = upgradeStory(commit, {
    async create() {
      namespace = await cluster.namespace("upgrade-components");
      const other = await cluster.namespace("upgrade-other");
      const limits = [{ type: "Container", default: { cpu: "2" }, defaultRequest: { cpu: "100m" } }];
      await cluster.create({ ...core("LimitRange", "limits"), spec: { limits } });
      await cluster.create(core("ServiceAccount", "default-editor"));
      // The operator's CRD is there already, as after an earlier installation, so it is imported.
      crd = schemalessCrd(`backups.${namespace}.example.com`, "Backup", ["v1"]);
      await installCrd(cluster, crd);
      return Stack.create({
        file: "test/upgrade/programs/components.ts",
        files: { "backups.json": JSON.stringify(crd) },
        config: { namespace, other, revision: 2 },
      });
    },

    async deploy(stack) {
      first = succeeded(await stack.up({ config: { revision: 1 } }));
      inPlaceUid = (await cluster.get(core("Pod", "in-place"))).metadata.uid;
      await Promise.all([
        kubectl(
          "label",
          "pod/web",
          "service/history",
          `${crd.metadata.name}/nightly`,
          "machines.cluster.x-k8s.io/single",
          "debug=1",
        ),
        kubectl("set", "env", "deployment/opa", "deployment/api", "DEBUG=1"),
      ]);
      second = succeeded(await stack.up());
    },

    async edit() {
      await kubectl("set", "image", "pod/in-place", "app=app:1");
    },
  });

  describe("the release", () => {
    it("deployed every component that it has, each with children", async () => {
      const { resources } = (await released(commit)).json("schema/schema.json");
      const parents = story.deployed.resources.filter(({ urn }) =>
        story.deployed.resources.some(({ parent, custom }) => custom && parent === urn),
      );
      expect(parents.map(({ type }) => type)).toEqual(expect.arrayContaining(Object.keys(resources)));
    });

    it("imported a CRD, and stored the name of the hook that deletes it", () => {
      const { urn, importID } = story.deployed.resources.find(({ id }) => id === crd.metadata.name);
      expect(importID).toBe(crd.metadata.name);
      expect(first.steps[urn]!.op).not.toBe("create");
      expect(story.deployed.resources.flatMap(({ resourceHooks }) => resourceHooks?.BeforeDelete ?? [])).toHaveLength(
        1,
      );
    });

    it("repaired children", () => {
      const repaired = Object.values(story.deployed.live).filter((it) => markOf(it, "token")?.startsWith("repair-"));
      expect(repaired.map(({ kind, metadata }) => `${kind} ${metadata.name}`).sort()).toEqual([
        "Backup nightly",
        "Deployment api",
        "Deployment opa",
        "Machine single",
        "Pod web",
        "Service history",
      ]);
    });

    it("changed an image in place, while the state kept the old one", () => {
      const pod = liveOf(story.deployed, "Pod", "in-place");
      expect(second.changes["Pod in-place"]).toBe("update");
      expect(pod).toMatchObject({ metadata: { uid: inPlaceUid }, spec: { containers: [{ image: "app:2" }] } });
      expect(markOf(pod, "images")).toContain("app:2");
      const { inputs } = story.deployed.resources.find(({ id }) => id === `${namespace}/in-place`);
      expect(inputs.spec.containers[0].image).toBe("app:1");
    });
  });

  it("keeps each hook's name in the state", () => {
    const [was, now] = [hooksIn(story.reference), hooksIn(story.upgraded)];
    expect(was).not.toEqual([]);
    expect(was.filter((hook) => !now.includes(hook))).toEqual([]);
  });

  it("puts back the image that the release changed in place", () => {
    expect(liveOf(story.repaired, "Pod", "in-place").spec.containers[0].image).toBe("app:2");
  });

  it("runs the release's delete hook, which removes the CRD", async () => {
    expect(await cluster.get(crd)).toBeUndefined();
  });
});

// The release stored a Namespace without retainOnDelete, and nothing can change that but an update that still lists it.
describe.each(RELEASES)("an operator with its Namespace, deployed with $version", ({ commit }) => {
  const { args, all, home, theirs, namespace } = operatorIn("upgrade-operator");
  let stack: Stack;
  let before: string[];

  function use({ directory }: Version): void {
    const link = path.join(stack.directory, "node_modules", "pulumi-plumbline");
    unlinkSync(link);
    symlinkSync(directory, link);
  }

  beforeAll(async () => {
    stack = await Stack.create({ program: program(component("old", { ...args, application: {}, deleteCrds: true })) });
    await installCrds(cluster, ["applications.app.k8s.io"]);
    use(await released(commit));
    succeeded(await stack.up());
    await cluster.create(theirs);
    before = await uidsOf([...all, theirs]);
    use(workingTree());
  });

  it("plans nothing", async () => {
    expect(succeeded(await stack.preview({ args: ["--expect-no-changes"] })).diagnostics).toEqual([]);
  });

  it("refuses to take the Namespace out of the list in the first run, with someone else's Secret in it", async () => {
    stack.setProgram(program(component("old", { namespace, operator: all.filter((object) => object !== home) })));
    const { code, text } = await stack.preview();
    expect(code).not.toBe(0);
    expect(text).toMatch(new RegExp(`may be deleted with its old resource, and it holds .*Secret ${namespace}/theirs`));
  });

  it("keeps every object through a rename with no alias in the first run, and the Namespace on removal", async () => {
    stack.setProgram(program(component("new", { ...args, application: {} })));
    succeeded(await stack.up());
    expect(await uidsOf([...all, theirs])).toEqual(before);
    succeeded(await stack.destroy());
    expect(await uidsOf([home, theirs])).not.toContain("gone");
  });
});

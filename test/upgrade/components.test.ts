import { RELEASES } from "../../dev/releases/list";
import { testCluster } from "../support/cluster";
import { installCrd, installCrds, schemalessCrd } from "../support/crds";
import { type Outcome, Stack, succeeded } from "../support/stack";
import { hooksIn, liveOf, markOf, upgradeStory } from "./story";
import { released } from "./versions";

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
        kubectl("label", "pod/web", "service/history", "backup/nightly", "machines.cluster.x-k8s.io/single", "debug=1"),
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

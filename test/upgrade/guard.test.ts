import { RELEASES } from "../../dev/releases/list";
import { testCluster } from "../support/cluster";
import { type Outcome, Stack, succeeded } from "../support/stack";
import { hooksIn, liveOf, markOf, type Snapshot, upgradeStory, warningsIn } from "./story";

const cluster = testCluster();

const settings = (mode: string) => `
mode: ${mode}
ignore:
  # By its manager, which is then known only by the name under which the release kept it.
  - { kind: Deployment, name: kept, manager: kubectl-set, reason: tracing is on, until: 2999-12-31 }
  - { kind: Deployment.apps, name: overruled, path: "spec.template.spec.containers[*].image" }
repairWriters: [ops-script]
personTools: [acme-console]
`;

const containerOf = (object: any) => (object.spec.template ?? object).spec.containers[0];
const managersOf = (object: any) => object.metadata.managedFields.map(({ manager }: any) => manager);
const twins = ({ live }: Snapshot) => Object.keys(live).flatMap((urn) => (urn.endsWith("::twin") ? live[urn] : []));

describe.each(RELEASES)("a program with guard(), deployed with $version", ({ commit }) => {
  let namespace: string;
  let first: Outcome, second: Outcome, inWarnMode: Outcome, programChange: Outcome;
  let replacedUid: string;

  const kubectl = (...args: string[]) => cluster.kubectl(args, { namespace });
  const core = (kind: string, name: string) => ({ apiVersion: "v1", kind, metadata: { namespace, name } });

  const story = upgradeStory(commit, {
    async create() {
      namespace = await cluster.namespace("upgrade-guard");
      const limits = [{ type: "Container", default: { cpu: "500m" }, defaultRequest: { cpu: "100m" } }];
      await cluster.create({ ...core("LimitRange", "limits"), spec: { limits } });
      const spec = { containers: [{ name: "app", image: "app:1" }], terminationGracePeriodSeconds: 1 };
      const existing = [
        { ...core("Pod", "imported"), spec },
        { ...core("Pod", "imported-repaired"), spec },
        { ...core("Service", "imported"), spec: { type: "ExternalName", externalName: "example.com" } },
        { ...core("ConfigMap", "foreign"), data: { own: "1" } },
      ];
      for (const object of existing) await cluster.create(object, { fieldManager: "kubectl-create" });
      return Stack.create({
        file: "test/upgrade/programs/guard.ts",
        files: { "plumbline.yaml": settings("repair") },
        config: { namespace, revision: 2 },
      });
    },

    async deploy(stack) {
      first = succeeded(await stack.up({ config: { revision: 1 } }));
      replacedUid = (await cluster.get(core("Pod", "replaced"))).metadata.uid;
      await Promise.all([
        kubectl("set", "env", "deployment/repaired", "DEBUG=1"),
        kubectl("set", "env", "deployment/kept", "TRACE=1"),
        kubectl("set", "image", "deployment/overruled", "app=app:hotfix"),
        kubectl("scale", "deployment/ignoring", "--replicas=2"),
        kubectl("label", "pod/imported-repaired", "debug=1"),
        cluster.patch(core("Pod", "replaced"), { spec: { activeDeadlineSeconds: 9000 } }),
      ]);
      second = succeeded(await stack.up());
    },

    async edit() {
      await Promise.all([
        kubectl("set", "env", "deployment/repaired", "MODE-"),
        kubectl("set", "image", "pod/imported", "app=app:hotfix", "--field-manager=script-in-code"),
        cluster.patch(core("ConfigMap", "named"), { data: { mode: "test" } }, { fieldManager: "ops-script" }),
        cluster.patch(core("Secret", "secret"), { stringData: { key: "guessed" } }, { fieldManager: "acme-console" }),
        kubectl("label", "--overwrite", "configmap/foreign", "patched=no"),
      ]);
    },

    async whileEdited(stack) {
      stack.write({ "plumbline.yaml": settings("warn") });
      inWarnMode = await stack.preview();
      programChange = await stack.preview({ config: { overruledImage: "app:2" } });
      stack.write({ "plumbline.yaml": settings("repair") });
    },
  });

  describe("the release", () => {
    it("imported, repaired, replaced and updated objects", () => {
      expect(first.changes).toMatchObject({
        "Pod imported": "import",
        "Pod imported-repaired": "import",
        "Service imported": "import",
        "ConfigMapPatch patch": "create",
      });
      expect(second.changes).toEqual({
        "Deployment repaired": "update",
        "Deployment kept": "update",
        "Deployment ignoring": "update",
        "Pod imported-repaired": "update",
        "Pod replaced": "replace",
      });
      expect(liveOf(story.deployed, "Pod", "replaced").metadata.uid).not.toBe(replacedUid);
    });

    it("left its annotations", () => {
      const live = (kind: string, name: string) => liveOf(story.deployed, kind, name);
      expect(markOf(live("ConfigMap", "named"), "declared")).toBeDefined();
      expect(markOf(live("Deployment", "repaired"), "token")).toMatch(/^repair-/);
      expect(markOf(live("Pod", "imported-repaired"), "token")).toMatch(/^repair-adopted-/);
      expect(markOf(live("Pod", "replaced"), "token")).toMatch(/^replace-/);
      expect(markOf(live("Pod", "auto"), "resource")).toBeDefined();
      expect(new Set(twins(story.deployed).map((twin) => markOf(twin, "resource"))).size).toBe(2);
      expect(Object.keys(live("ConfigMapPatch", "patch").metadata.annotations)).toContainEqual(
        expect.stringMatching(/^guard\.plumbline\/declared-/),
      );
    });

    it("kept an ignored edit through an update, under a field manager of its own", () => {
      const kept = liveOf(story.deployed, "Deployment", "kept");
      expect(containerOf(kept)).toMatchObject({ image: "app:2", env: [{ name: "MODE" }, { name: "TRACE" }] });
      expect(managersOf(kept)).toContain("plumbline-kept:kubectl-set");
      expect(managersOf(kept)).not.toContain("kubectl-set");
    });
  });

  it("keeps each hook's name in the state", () => {
    const [was, now] = [hooksIn(story.reference), hooksIn(story.upgraded)];
    expect(was).not.toEqual([]);
    expect(was.filter((hook) => !now.includes(hook))).toEqual([]);
  });

  it("puts back the edited fields, also those of the writers that guard() and plumbline.yaml name", () => {
    const fields = (snapshot: Snapshot) => ({
      removed: containerOf(liveOf(snapshot, "Deployment", "repaired")).env,
      imported: containerOf(liveOf(snapshot, "Pod", "imported")).image,
      repairWriters: liveOf(snapshot, "ConfigMap", "named").data,
      personTools: liveOf(snapshot, "Secret", "secret").data,
      patched: liveOf(snapshot, "ConfigMapPatch", "patch").metadata.labels,
      twins: twins(snapshot)
        .map(({ metadata, data }) => [metadata.name, data.side])
        .sort(),
    });
    expect(fields(story.repaired)).toEqual(fields(story.deployed));
  });

  it("keeps what a rule or ignoreChanges covers through the repair", () => {
    const live = (kind: string, name: string) => liveOf(story.repaired, kind, name);
    expect(containerOf(live("Deployment", "kept")).env).toContainEqual({ name: "TRACE", value: "1" });
    expect(containerOf(live("Deployment", "overruled")).image).toBe("app:hotfix");
    expect(live("Deployment", "ignoring").spec.replicas).toBe(2);
  });

  it("obeys the mode in plumbline.yaml", () => {
    expect(succeeded(inWarnMode).changes).toEqual({});
    expect(warningsIn(inWarnMode).map(({ message }) => message)).toContainEqual(expect.stringContaining("data.mode"));
  });

  // Without a fingerprint that it can read, the guard takes the difference for the ignored edit, and plans nothing.
  it("tells by the release's fingerprint that the program has changed an ignored field", () => {
    expect(succeeded(programChange).changes).toEqual({ "Deployment overruled": "update" });
  });
});

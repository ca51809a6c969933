import * as pulumi from "@pulumi/pulumi";
import fc from "fast-check";
import { RECORDS } from "../../../sdk/components/operator-application/history";
import { selectHooks } from "../../../sdk/components/operator-application/hook-members";
import { decide, standingOf, type History, type Run } from "../../../sdk/components/operator-application/revision";
import { helmHookOf, phasesOf } from "../../../sdk/kube/helm-hooks";
import { hooked, job } from "../../cluster/operator-application/hook-fixtures";
import { underMocks, valueOf } from "../../support/mocks";
import { OperatorApplication } from "../../../sdk/components/operator-application/operator-application";
import { crd, deployment, object, render, widget } from "./fixtures";

const RBAC = "rbac.authorization.k8s.io/v1";
const configuration = (name: string, webhook: object = {}) =>
  object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", name, { webhooks: [webhook] });
const core = (kind: string, name: string, rest?: object) => object("v1", kind, name, rest);

/** The children of an install, in the order in which they are constructed, and what each waits for. */
async function install(args: object | (() => object)) {
  const labels = new Map<unknown, string>();
  const waits: Record<string, string[]> = {};
  const note: pulumi.ResourceTransformation = ({ type, name, opts, resource }) => {
    const label = `${type.split(":").at(-1)} ${name.replace(/^app-/, "")}`;
    labels.set(resource, label);
    if (opts.parent) waits[label] = [opts.dependsOn ?? []].flat().map((each) => labels.get(each)!);
    return undefined;
  };
  await underMocks(async () => {
    const given = typeof args === "function" ? args() : args;
    const { crds } = new OperatorApplication("app", { namespace: "ops", ...given }, { transformations: [note] });
    await (crds as any).promise();
  });
  return { order: Object.keys(waits).filter((label) => !label.includes("revision")), waits };
}

describe("Helm's annotations", () => {
  test.each([
    ["pre-install", ["pre"], []],
    [" post-upgrade ,PRE-INSTALL,post-install", ["pre", "post"], ["post"]],
    ["test-success,pre-upgrade", [], ["pre"]],
    ...["pre-install,", "pre-install,crd-install", "", "pre-delete", "post-rollback"].map((it) => [it, [], []]),
  ] as [string, string[], string[]][])("%j runs in %j of an install and %j of an upgrade", (events, ...phases) => {
    const hook = helmHookOf({ "helm.sh/hook": events })!;
    expect([phasesOf(hook, "install"), phasesOf(hook, "upgrade")]).toEqual(phases);
  });

  test.each([["-5", -5], ["+07", 7], ...[" 5", "1.5", "1e3", "0x10", "five", "", undefined].map((it) => [it, 0])])(
    "the weight %j is %j",
    (weight, number) => {
      expect(helmHookOf({ "helm.sh/hook": "test", "helm.sh/hook-weight": weight })!.weight).toBe(number);
    },
  );
});

describe("an install", () => {
  test("runs each hook after all before it, whatever the order of the list", () => {
    const ordered = [
      core("Namespace", "ops"),
      hooked(job("z"), "pre-install", "-1"),
      hooked(core("ConfigMap", "a"), "pre-install"),
      hooked(job("a"), "pre-install"),
      hooked(job("b"), "pre-install"),
      core("ServiceAccount", "s"),
      deployment(),
      configuration("v"),
      hooked(job("c"), "post-install", "-9"),
    ];
    const labels = ordered.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
    return fc.assert(
      fc.asyncProperty(fc.shuffledSubarray(ordered, { minLength: ordered.length }), async (operator) => {
        const { order, waits } = await install({ operator, resources: [widget()] });
        expect(order).toEqual([...labels, "Stash crds", "Widget w"]);
        for (const [index, label] of labels.entries()) {
          expect(waits[label]).toEqual(expect.arrayContaining(labels.slice(0, index)));
        }
      }),
      { seed: 3, numRuns: 5 },
    );
  });

  const pod = { serviceAccountName: "z", imagePullSecrets: [{ name: "pull" }] };
  test.each<[string, object[], string[]]>([
    [
      "leaves out the hooks of other events",
      ["pre-upgrade", "pre-delete", "test", "post-rollback"].map((event) => hooked(job(event), event)),
      [],
    ],
    [
      "first creates what a hook's Pod needs",
      [
        hooked(job("a", { pod }), "pre-install"),
        hooked(core("ServiceAccount", "z"), "pre-install"),
        object(RBAC, "RoleBinding", "r"),
        object(RBAC, "Role", "r"),
        core("Secret", "pull"),
        core("Secret", "other"),
      ],
      ["ServiceAccount z", "Role r", "Secret pull", "RoleBinding r", "Job a", "Secret other"],
    ],
    [
      "gives an ordinary object the turn of the hook with its name",
      [core("ConfigMap", "c"), hooked(core("ConfigMap", "c"), "pre-install", "-1"), hooked(job("a"), "pre-install")],
      ["ConfigMap c", "Job a"],
    ],
    [
      "numbers the runs of one name",
      [job("a"), hooked(job("a"), "pre-install,post-install"), hooked(job("a"), "pre-delete")],
      ["Job a-2", "Job a", "Job a-3"],
    ],
    [
      "takes a CRD that is a hook for a CRD, once",
      [hooked(crd("as", "A"), "crd-install"), hooked(crd("bs", "B"), "post-install"), crd("bs", "B")],
      ["CustomResourceDefinition as.example.com", "CustomResourceDefinition bs.example.com"],
    ],
    [
      "runs the last hooks after the bundle's objects of the operator's kinds",
      [
        crd("widgets", "Widget"),
        hooked(job("a"), "post-install"),
        widget("plain"),
        hooked(widget("early"), "pre-install", "-1"),
      ],
      ["CustomResourceDefinition widgets.example.com", "Widget plain", "Widget early", "Job a"],
    ],
  ])("%s", async (_, operator, expected) => {
    expect((await install({ operator })).order.filter((label) => label !== "Stash crds")).toEqual(expected);
  });

  test("does not wait for a hook's claim before the Pods that use it exist", async () => {
    const operator = [hooked(core("PersistentVolumeClaim", "c"), "pre-install"), deployment()];
    const { waits } = await install({ operator });
    expect(waits["Deployment manager"]).not.toContain("PersistentVolumeClaim c");
    expect(waits["Stash crds"]).toContain("PersistentVolumeClaim c");
  });

  test("runs the hooks of the resources around the resources", async () => {
    const resources = [hooked(job("b"), "post-install"), widget(), hooked(job("a"), "pre-install")];
    const { order } = await install({ operator: [deployment()], resources });
    expect(order).toEqual(["Deployment manager", "Stash crds", "Job a", "Widget w", "Job b"]);
  });

  test("reads annotations that are an Output", async () => {
    const annotations = () => pulumi.output({ "helm.sh/hook": "pre-delete" }) as any;
    const { order } = await install(() => ({
      operator: [object("batch/v1", "Job", "a", { metadata: { annotations: annotations() } })],
    }));
    expect(order).toEqual(["Stash crds"]);
  });

  test("waits for the end of a hook's Pod", async () => {
    const { objects } = await render({ operator: [hooked(core("Pod", "p"), "pre-install")] });
    expect(objects[0].metadata.annotations["pulumi.com/waitFor"]).toBe("jsonpath={.status.phase}=Succeeded");
  });

  test("leaves an ordinary object that is listed twice for the plan to refuse", () => {
    const twins = ["a", "b"].map((source) => ({ manifest: deployment(), list: "operator" as const, source }));
    expect(selectHooks(twins, "install", "ops").members).toEqual(twins);
  });
});

describe("a Job with no annotations", () => {
  const mounting = deployment("manager", { volumes: [{ name: "tls", secret: { secretName: "admission" } }] });
  const mountingIfThere = deployment("manager", { volumes: [{ secret: { secretName: "admission", optional: true } }] });
  const create = job("create", { args: ["create", "--secret-name=admission"] });
  const patch = job("patch", { args: ["patch", "--webhook-name=admission", "--secret-name=admission"] });
  const onPods = { rules: [{ resources: ["pods"] }] };
  const check = job("check", { args: ["check", "api", "--wait=1m"] });

  test.each<[string, object[], string[]]>([
    [
      "patches the configuration with another Job's Secret",
      [mounting, create, patch, configuration("admission")],
      ["patch"],
    ],
    ["names the configuration", [deployment(), job("a", { args: ["-n", "hook"] }), configuration("hook")], ["a"]],
    ["checks the API", [mounting, check, configuration("v", onPods)], ["check"]],
    ["says nothing", [deployment(), job("a"), configuration("v")], []],
    ["alone can make the operator's Secret", [mounting, patch, configuration("admission")], []],
    ["alone can make a Secret that is optional", [mountingIfThere, patch, configuration("admission")], []],
    ["would have its own Pod refused", [mounting, create, patch, configuration("admission", onPods)], []],
    [
      "would be let through",
      [mounting, create, patch, configuration("admission", { ...onPods, failurePolicy: "Ignore" })],
      ["patch"],
    ],
  ])("that %s", async (_, operator, late) => {
    const { order, waits } = await install({ operator });
    const jobs = order.filter((label) => label.startsWith("Job"));
    const webhook = order.find((label) => label.startsWith("Validating"))!;
    expect(jobs.filter((label) => waits[label]!.includes(webhook))).toEqual(late.map((name) => `Job ${name}`));
    expect(waits[webhook]).toEqual(["Deployment manager"]);
    expect(waits["Deployment manager"]).toEqual([]);
    expect(waits["Stash crds"]).toEqual(expect.arrayContaining(jobs));
  });
});

test("over any changes and failures, an install hook succeeds once, and an upgrade hook once for each change", () => {
  const attempt = fc.record({
    version: fc.constantFrom("a", "b", "c"),
    failsAt: fc.constantFrom("hook", "later", "none"),
  });
  fc.assert(
    fc.property(fc.array(attempt, { maxLength: 12 }), fc.constantFrom("install", "upgrade"), (attempts, event) => {
      const history: History = { isInstalled: false };
      let [run, hasFailed, hasSucceeded, previous] = [undefined as Run | undefined, false, false, ""];
      for (const { version, failsAt } of attempts) {
        const isUpgrade = history.isInstalled;
        if (event === "upgrade" && version !== previous) hasSucceeded = false;
        const standing = standingOf(history, version);
        const call = standing.operation === event ? "called" : "not called";
        const candidate = { call, runsOnce: true, digest: "", last: run, isStored: !!run, isLost: hasFailed } as const;
        const decision = decide(candidate, standing);
        const runs = decision.action === "apply" && decision.run?.count !== run?.count;

        const isItsTime = event === "install" ? !isUpgrade : isUpgrade && (version !== previous || hasFailed);
        expect(runs).toBe(isItsTime && !hasSucceeded);
        if (runs) [hasFailed, hasSucceeded] = [failsAt === "hook", failsAt !== "hook"];
        [run, previous, history.last] = [decision.run, version, { ...standing, runs: {} }];
        if (failsAt === "none" && !hasFailed) Object.assign(history, { finished: standing.number, isInstalled: true });
      }
    }),
    { seed: 11, numRuns: 500 },
  );
});

// These are in users' stacks. A change here needs a migration, and not a new expected value.
test("the records of a revision keep their names and their fields", async () => {
  const { resources } = await render({ operator: [hooked(job("a"), "pre-install")] });
  const inputOf = (name: string) => resources.find((it) => it.name === name)!.inputs.input;
  const { number, operation, digest, runs } = inputOf("app-revision").value;
  expect([number, operation, inputOf("app-revision-finished")]).toEqual([1, "install", { number: 1 }]);
  expect([digest, runs]).toMatchInlineSnapshot(`
   [
     "18f5300939b39defae3e73e238d022c0cece2298bd143282f541895f1600e588",
     {
       "Job.batch a": {
         "count": 1,
         "digest": "1e6e7b485dbef74043720036fcd5a1f2a285f7a56f0ac07f08aea8f95b071f04",
         "revision": 1,
       },
     },
   ]
  `);
  expect(RECORDS.resources).toEqual({ begun: "resources-revision", finished: "resources-revision-finished" });
});

test("the Application's kinds leave out the Jobs that may be gone by the next run", async () => {
  const job = (name: string, rest: object) => object("batch/v1", "Job", name, rest);
  const operator = [
    core("ConfigMap", "settings"),
    job("hook", { metadata: { annotations: { "helm.sh/hook": "post-install" } } }),
    job("expiring", { spec: { ttlSecondsAfterFinished: 1 } }),
  ];
  const rendered = await underMocks(() =>
    valueOf(new OperatorApplication("app", { namespace: "ops", operator, application: {} } as any).crds),
  );
  expect(rendered.object("Application").spec.componentKinds.map(({ kind }: any) => kind)).toEqual(["ConfigMap"]);
});

import { readdirSync } from "node:fs";
import { testCluster } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { plainCreateKubeconfig } from "../../support/plain-create";
import { Stack, succeeded } from "../../support/stack";
import { asComponent, KINDS, manifest, said, schedule, stepsOf, workload, workloadStack } from "./workloads";

const cluster = testCluster();
const sized = (cpu: string, image = "app:1") => ({ containers: [{ image, resources: { limits: { cpu } } }] });
const atMost = (cpu: string) => ({ limits: [{ type: "Container", max: { cpu } }] });
const urn = (kind: string, name: string) => `**kubernetes:*/v1:${kind}::${name}`;

test.each(["applies", "posts"])(
  "what cannot be updated is replaced, where the provider %s new objects",
  async (how) => {
    const stack = await workloadStack(how === "posts" ? { kubeconfig: await plainCreateKubeconfig() } : {});
    const declare = (isChanged: boolean) =>
      stack.declare([
        workload("Job", "image", { containers: [{ image: isChanged ? "app:2" : "app:1" }] }),
        workload("Job", "mode", { completions: 1, completionMode: isChanged ? "Indexed" : undefined }),
        workload("Job", "annotated", { annotations: { a: String(isChanged) } }),
        workload("Deployment", "selector", { selector: isChanged ? undefined : { matchLabels: { app: "a" } } }),
        workload("Deployment", "trigger", {}, { replacementTrigger: String(isChanged) }),
        workload("Deployment", "forced"),
        workload("Deployment", "renamed", { name: isChanged ? "new" : "old" }),
        workload("CronJob", "cron", { containers: [{ image: isChanged ? "app:2" : "app:1" }] }),
      ]);
    declare(false);
    succeeded(await stack.up());
    declare(true);
    const args = ["--replace", urn("Deployment", "forced")];
    const preview = succeeded(await stack.preview({ args }));
    expect(said(preview, "warning")).toContainEqual(
      expect.stringContaining('give selector: {"matchLabels":{"app":"a"}}'),
    );
    const up = succeeded(await stack.up({ args }));
    const replaced = [
      "Job image",
      "Job mode",
      ...["selector", "trigger", "forced", "renamed"].map((it) => `Deployment ${it}`),
    ];
    const expected = {
      ...Object.fromEntries(replaced.map((it) => [it, "replace"])),
      "Job annotated": "update",
      "CronJob cron": "update",
    };
    expect([stepsOf(preview), stepsOf(up)]).toEqual([expected, expected]);
    const names = (await stack.list("jobs,deployments")).map(({ metadata }) => metadata.name);
    expect(names.sort()).toEqual(["annotated", "forced", "image", "mode", "new", "selector", "trigger"]);
    expect(succeeded(await stack.preview({ args: ["--refresh"] })).changes).toEqual({});
  },
);

test("replicas that are left out stay an autoscaler's, after an import too", async () => {
  const stack = await workloadStack({ kubeconfig: await plainCreateKubeconfig() });
  await stack.kubectl(["apply", "--filename=-"], manifest("Deployment", "imported"));
  await stack.kubectl(["autoscale", "deployment/imported", "--min=3", "--max=3"]);
  await stack.kubectl(["wait", "deployment/imported", "--for=jsonpath={.spec.replicas}=3", "--timeout=90s"]);
  const declare = (image: string, opts?: object) =>
    stack.declare([
      workload(
        "Deployment",
        "imported",
        { selector: { matchLabels: { app: "imported" } }, containers: [{ name: "app", image }] },
        opts,
      ),
      workload("StatefulSet", "created", { containers: [{ image }] }),
    ]);
  declare("app:1", { import: `${stack.namespace}/imported` });
  succeeded(await stack.up());
  await stack.kubectl(["autoscale", "statefulset/created", "--min=2", "--max=2"]);
  await stack.kubectl(["wait", "statefulset/created", "--for=jsonpath={.spec.replicas}=2", "--timeout=90s"]);
  for (const [image, args] of [
    ["app:2", []],
    ["app:3", ["--refresh"]],
  ] as [string, string[]][]) {
    declare(image);
    expect(said(succeeded(await stack.up({ args })), "warning").join()).not.toContain("replicas");
    const specs = (await stack.list("deployments,statefulsets")).map(({ spec }) => [
      spec.replicas,
      spec.template.spec.containers[0].image,
    ]);
    expect(specs).toEqual([
      [3, image],
      [2, image],
    ]);
  }
  // A fall to one replica and back would have left an event.
  expect(
    await stack.kubectl([
      "get",
      "events",
      "--field-selector=reason=SuccessfulRescale",
      "--output=jsonpath={.items[*].count}",
    ]),
  ).toBe("1 1");
});

test("a refusal writes and deletes nothing, and holds up no run that passes it by or destroys it", async () => {
  const stack = await workloadStack({ files: { "plumbline.yaml": "limitCheck: fail\n" } });
  const range = await stack.add("LimitRange", "limits", atMost("2"));
  const declared = (image: string) => [
    workload("Job", "job", sized("2", image)),
    workload("Deployment", "web", sized("2", image)),
    { raw: manifest("DaemonSet", "plain", {}, sized("2", image).containers[0]) },
  ];
  stack.declare(declared("app:1"), {});
  succeeded(await stack.up());
  await cluster.patch(range, { spec: atMost("1") });
  const before = await stack.identities();
  expect(succeeded(await stack.up()).changes).toEqual({});
  expect((await stack.preview({ args: ["--replace", urn("Deployment", "web")] })).code).not.toBe(0);

  const added = [
    workload("StatefulSet", "added", sized("2")),
    { raw: manifest("Job", "plain-added", {}, sized("2").containers[0]) },
  ];
  stack.declare([...declared("app:2"), ...added], {});
  const refused = await stack.up({ args: ["--continue-on-error"] });
  expect(said(refused, "error").filter((it) => it.includes("will reject its Pods"))).toHaveLength(5);
  expect(await stack.identities()).toEqual(before);
  expect((await stack.preview({ env: { PLUMBLINE_MODE: "warn" } })).code).not.toBe(0);
  succeeded(await stack.preview({ env: { PLUMBLINE_MODE: "off" } }));

  stack.declare([...declared("app:2"), ...added, workload("Deployment", "fits", sized("1"))], {});
  expect(stepsOf(succeeded(await stack.up({ args: ["--target", "**::fits"] })))).toMatchObject({
    "Deployment fits": "create",
  });
  succeeded(await stack.pulumi(["destroy", "--run-program", "--yes"]));
  expect(await stack.list(KINDS.join())).toEqual([]);
});

test("a repair that would bring refused Pods back stops, and an ignored edit that fits lets an update through", async () => {
  const stack = await workloadStack();
  const range = await stack.add("LimitRange", "limits", atMost("2"));
  stack.declare([workload("Deployment", "web", sized("2"))]);
  succeeded(await stack.up());
  await cluster.patch(range, { spec: atMost("1") });
  await stack.kubectl(["set", "resources", "deployment/web", "--limits=cpu=1"]);
  expect(said(await stack.preview(), "error")).toContainEqual(expect.stringContaining("will reject its Pods"));

  stack.declare([workload("Deployment", "web", sized("2", "app:2"))]);
  succeeded(await stack.up({ env: { PLUMBLINE_MODE: "warn" } }));
  expect((await stack.live("Deployment", "web")).spec.template.spec.containers).toMatchObject(
    sized("1", "app:2").containers,
  );
});

test("a workload is adopted although its Pods could not be created again", async () => {
  const stack = await workloadStack();
  const made = ["Deployment", "CronJob"].map((kind) => manifest(kind, "web", {}, sized("2").containers[0]));
  await stack.kubectl(["create", "--filename=-"], { apiVersion: "v1", kind: "List", items: made });
  await stack.kubectl(["rollout", "status", "deployment/web"]);
  await stack.add("LimitRange", "limits", atMost("1"));
  const before = await stack.identities();
  stack.declare(made.map((it) => asComponent(it, { import: `${stack.namespace}/web` })));
  succeeded(await stack.preview());
  expect(said(succeeded(await stack.up()), "warning")).toEqual(made.map(() => expect.stringContaining("will reject")));
  expect(await stack.identities()).toEqual(before);
});

test("a secret variable hides nothing else from the drift report, and is stored as a secret", async () => {
  const stack = await workloadStack();
  stack.declare([workload("CronJob", "web", { containers: [{ image: "app:1", env: { TOKEN: "secret:hunter2" } }] })]);
  succeeded(await stack.up());
  await stack.kubectl(["set", "image", "cronjob/web", "main=app:hotfix"]);
  const { text } = succeeded(await stack.up({ args: ["--diff"] }));
  expect(text).toContain('changed from "app:1" to "app:hotfix"');
  expect(text + JSON.stringify(await stack.export())).not.toContain("hunter2");
});

test("a user who may read only workloads can preview them, and secrets stay masked", async () => {
  const stack = await workloadStack();
  await stack.add("ResourceQuota", "q", { hard: { "limits.cpu": "1" } });
  const containers = [{ image: "app:1", env: { TOKEN: "secret:hunter2" }, resources: { limits: { cpu: "secret:7" } } }];
  stack.declare(KINDS.map((kind) => workload(kind, "web", { containers })));
  const warnings = said(succeeded(await stack.preview()), "warning");
  expect(warnings).toEqual(KINDS.map(() => expect.stringMatching(/^\D* has room for \[secret\] of \D*$/)));

  const rules = [{ apiGroups: ["apps", "batch"], resources: ["*"], verbs: ["get", "create", "patch"] }];
  const kubeconfig = await cluster.kubeconfigFor({ namespace: stack.namespace, rules });
  const { text } = succeeded(await stack.preview({ env: { KUBECONFIG: kubeconfig } }));
  expect(text).toContain("needs `list` on `limitranges`");
  expect(text).not.toContain("hunter2");
});

test("a quota that the program raises or creates is judged as it will be", async () => {
  const stack = await workloadStack();
  const declare = (pods: string, replicas: number) =>
    stack.declare([
      workload("StatefulSet", "db", { replicas }),
      { raw: { apiVersion: "v1", kind: "ResourceQuota", metadata: { name: "q" }, spec: { hard: { pods } } } },
    ]);
  declare("1", 2);
  expect(said(succeeded(await stack.preview()), "warning")).toEqual([
    expect.stringContaining("room for 1 of its 2 Pods"),
  ]);
  declare("1", 1);
  succeeded(await stack.up());
  declare("2", 2);
  expect(said(succeeded(await stack.preview()), "warning")).toEqual([]);
});

test("a provider that renders files gets the manifests, checked against the program's LimitRanges", async () => {
  const directory = tempDirectory();
  const stack = await workloadStack({ config: { "kubernetes:renderYamlToDirectory": directory } });
  stack.declare(KINDS.map((kind) => workload(kind, "web")));
  succeeded(await stack.up());
  expect(readdirSync(`${directory}/1-manifest`)).toHaveLength(KINDS.length);
  expect(await stack.list(KINDS.join())).toEqual([]);

  stack.declare([workload("Deployment", "web", { ...sized("2"), limitRanges: [{ spec: atMost("1") }] })]);
  const refused = await stack.preview();
  expect(said(refused, "error")).toEqual([expect.stringContaining("above the max of 1")]);
});

test("a YAML program has the five kinds, their outputs, their guard and their stop", async () => {
  const namespace = await cluster.namespace("yaml");
  const range = { apiVersion: "v1", kind: "LimitRange", metadata: { name: "limits", namespace }, spec: atMost("1") };
  await cluster.create(range);
  const project = (cpu: string) => {
    const properties = (kind: string) => ({ namespace, ...sized(cpu), ...(kind === "CronJob" && { schedule }) });
    const resources = KINDS.map((kind) => [
      kind.toLowerCase(),
      { type: `plumbline:${kind}`, properties: properties(kind) },
    ]);
    const outputs = { labels: "${deployment.selector.matchLabels}", qos: "${cronjob.effectiveResources.qosClass}" };
    const packages = { plumbline: "./node_modules/pulumi-plumbline/plugin" };
    return {
      "Pulumi.yaml": JSON.stringify({
        name: "test",
        runtime: "yaml",
        packages,
        resources: Object.fromEntries(resources),
        outputs,
      }),
    };
  };
  const stack = await Stack.create({ files: project("2") });
  const refused = await stack.preview();
  expect(refused.code).not.toBe(0);
  expect(refused.text).toContain("will reject its Pods");

  stack.write(project("1"));
  succeeded(await stack.up());
  expect(await stack.outputs()).toEqual({ labels: { "plumbline/deployment": "deployment" }, qos: "Burstable" });
  await cluster.kubectl(["label", "statefulset/statefulset", "debug=true"], { namespace });
  expect(succeeded(await stack.preview()).changes).toEqual({ "StatefulSet statefulset": "update" });
});

test("the first change to the program after an import is no drift, and an edit still is, even after a refresh", async () => {
  const stack = await workloadStack();
  const imported = (name: string, image: string) =>
    asComponent(manifest("Deployment", name, {}, { image }), { import: `${stack.namespace}/${name}` });
  await stack.kubectl(["apply", "--filename=-"], manifest("Deployment", "applied"));
  await stack.kubectl(["create", "--filename=-"], manifest("Deployment", "created"));
  await stack.kubectl(["apply", "--server-side", "--filename=-"], manifest("Deployment", "server-side"));
  await stack.kubectl(["apply", "--filename=-"], manifest("Deployment", "edited"));
  await stack.kubectl(["create", "--field-manager=helm", "--filename=-"], manifest("Deployment", "helm"));
  const asFlux = ["apply", "--server-side", "--field-manager=kustomize-controller", "--filename=-"];
  await stack.kubectl(asFlux, manifest("Deployment", "flux"));
  await stack.kubectl(["create", "--field-manager=node-fetch", "--filename=-"], manifest("Deployment", "script"));
  const changed = ["applied", "created", "server-side", "helm", "flux", "script"];
  const declare = (image: string) =>
    stack.declare([...changed.map((name) => imported(name, image)), imported("edited", "app:1")], { mode: "fail" });
  declare("app:1");
  succeeded(await stack.up());

  declare("app:2");
  expect(said(succeeded(await stack.preview()), "warning")).toEqual([]);
  const update = succeeded(await stack.up());
  expect(stepsOf(update)).toEqual(Object.fromEntries(changed.map((name) => [`Deployment ${name}`, "update"])));
  expect(said(update, "warning")).toEqual([]);
  for (const name of changed)
    expect((await stack.live("Deployment", name)).spec.template.spec.containers[0].image).toBe("app:2");

  await stack.kubectl(["set", "image", "deployment/edited", "app=app:hotfix"]);
  succeeded(await stack.refresh());
  const stopped = await stack.preview();
  expect(stopped.code).not.toBe(0);
  expect(said(stopped, "warning")).toEqual([expect.stringMatching(/edited: .*"app:hotfix" by kubectl-set/)]);
});

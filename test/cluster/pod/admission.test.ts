import { podSpec } from "pulumi-plumbline";
import { testCluster } from "../../support/cluster";
import { Stack, succeeded } from "../../support/stack";
import { app, podStack } from "./pods";

const cluster = testCluster();

test("the restricted preset passes the restricted level, which the same Pod fails without it", async () => {
  const namespace = await cluster.namespace("restricted", { "pod-security.kubernetes.io/enforce": "restricted" });
  const args = {
    containers: [{ image: "app", mounts: { "/tmp": { emptyDir: {} } } }],
    initContainers: [{ name: "init", image: "app" }],
    sidecars: [{ name: "proxy", image: "app", securityContext: { capabilities: { add: ["NET_BIND_SERVICE"] } } }],
  };
  const create = (spec: object) =>
    cluster.create({ apiVersion: "v1", kind: "Pod", metadata: { name: "web", namespace }, spec }, { dryRun: true });
  await expect(create(podSpec(args))).rejects.toThrow("violates PodSecurity");
  await expect(create(podSpec({ ...args, securityPreset: "restricted" }))).resolves.toMatchObject({ kind: "Pod" });
});

test("a first preview predicts from a LimitRange that does not exist yet, and secrets stay apart", async () => {
  const namespace = `${await cluster.namespace("first")}-new`;
  const program = `
    import * as k8s from "@pulumi/kubernetes";
    import * as pulumi from "@pulumi/pulumi";
    import * as plumbline from "pulumi-plumbline";
    const home = new k8s.core.v1.Namespace("home", { metadata: { name: "${namespace}" } });
    const metadata = { namespace: home.metadata.name };
    const limits = new k8s.core.v1.LimitRange("limits", {
      metadata, spec: { limits: [{ type: "Container", default: { cpu: "0.5", memory: "1Gi" } }] },
    });
    const account = new k8s.core.v1.ServiceAccount("account", { metadata });
    const settings = new k8s.core.v1.ConfigMap("settings", { metadata });
    const spec = {
      serviceAccountName: account.metadata.name,
      containers: [{
        image: "app:1",
        env: { TOKEN: new pulumi.Config().requireSecret("token"), UID: settings.metadata.uid },
        mounts: { "/a": { configMap: settings.metadata.name }, "/b": { configMap: settings.metadata.name } },
      }],
    };
    const web = new plumbline.Pod("web", { ...metadata, ...spec, limitRanges: [limits] });
    const labels = { app: "many" };
    new k8s.apps.v1.Deployment("many", {
      metadata, spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: plumbline.podSpec(spec) } },
    });
    export const summary = web.effectiveResources.apply((it) => it.qosClass + " at " + it.containers.main.limits.cpu.value);
    export const injected = web.injected;
  `;
  const stack = await Stack.create({ program, secrets: { token: "hunter2-token" } });
  expect(succeeded(await stack.preview()).text).toContain("Guaranteed at 500m");

  const up = succeeded(await stack.up());
  const { spec, status } = await cluster.get({ apiVersion: "v1", kind: "Pod", namespace, name: "web" });
  expect(status.qosClass).toBe("Guaranteed");
  expect(spec.containers[0].env[0]).toEqual({ name: "TOKEN", value: "hunter2-token" });
  expect(spec.volumes.filter((volume: any) => volume.configMap)).toHaveLength(1);

  const state = await stack.export();
  const child = state.deployment.resources.find((it: any) => it.type === "kubernetes:core/v1:Pod");
  // The provider makes the whole of a list secret, but nothing beside it.
  expect(child.inputs.spec.volumes).toHaveLength(1);
  expect(child.dependencies.map((urn: string) => urn.split("::").at(-1))).toEqual(
    expect.arrayContaining(["limits", "account", "settings"]),
  );
  expect(JSON.stringify(state) + up.text).not.toContain("hunter2-token");
  expect(up.text).toContain("LimitRange");
  expect(succeeded(await stack.preview()).changes).toEqual({});
});

test("a Pod that the cluster would reject fails the preview, unless it runs already and stays", async () => {
  const stack = await podStack();
  const sized = (resources: object, more = {}) => ({ args: { containers: [{ ...app, resources }], ...more } });
  const large = { limits: { cpu: "2" } };

  stack.declare({ web: sized({ requests: { cpu: "1" } }) });
  const refused = await stack.preview();
  expect(refused.code).not.toBe(0);
  expect(refused.text).toContain('a cpu request of 1, above a cpu limit of 500m (the default of LimitRange "limits")');
  expect(refused.diagnostics.filter(({ severity }) => severity === "error")).toHaveLength(1);

  stack.declare({ web: sized(large, { hostname: "web" }) });
  succeeded(await stack.up());
  const before = await stack.uids(["web"]);
  await cluster.patch(stack.limitRange, { spec: { limits: [{ type: "Container", max: { cpu: "1" } }] } });
  const kept = succeeded(await stack.preview());
  expect(kept.changes).toEqual({});
  expect(kept.text).toContain("keeps running, but could not be created again");

  // Each of these would delete the Pod and then fail to create it.
  stack.declare({ web: sized(large) });
  const removed = await stack.preview();
  expect(removed.code).not.toBe(0);
  expect(removed.text).toContain("above the max of 1 per Container");
  stack.declare({ web: sized(large, { hostname: "other" }) });
  expect((await stack.up()).code).not.toBe(0);
  expect(await stack.uids(["web"])).toEqual(before);
});

test("guard() warns about each workload whose Pods the cluster would reject", async () => {
  const stack = await podStack();
  stack.setProgram(`
    import * as k8s from "@pulumi/kubernetes";
    import * as plumbline from "pulumi-plumbline";
    plumbline.guard();
    const labels = { app: "a" };
    const metadata = (name) => ({ name, namespace: "${stack.namespace}" });
    const template = (cpu, restartPolicy) => ({
      metadata: { labels },
      spec: plumbline.podSpec({ restartPolicy, containers: [{ image: "app", resources: { limits: { cpu } } }] }),
    });
    const spec = (cpu) => ({ selector: { matchLabels: labels }, template: template(cpu) });
    const job = { template: template("3", "Never") };
    new k8s.apps.v1.Deployment("fits", { metadata: metadata("fits"), spec: spec("2") });
    new k8s.apps.v1.Deployment("deployment", { metadata: metadata("deployment"), spec: spec("3") });
    new k8s.apps.v1.StatefulSet("stateful", { metadata: metadata("stateful"), spec: { ...spec("3"), serviceName: "s" } });
    new k8s.apps.v1.DaemonSet("daemon", { metadata: metadata("daemon"), spec: spec("3") });
    new k8s.batch.v1.Job("job", { metadata: metadata("job"), spec: job });
    new k8s.batch.v1.CronJob("cron", { metadata: metadata("cron"), spec: { schedule: "0 0 * * *", jobTemplate: { spec: job } } });
  `);
  const { diagnostics } = succeeded(await stack.preview());
  const warnings = diagnostics.filter(({ message }) => message.includes("a cpu limit of 3, above the max of 2"));
  const warned = warnings.map(({ message }) => new RegExp(`${stack.namespace}/(\\w+)`).exec(message)?.[1]);
  expect(warned.sort()).toEqual(["cron", "daemon", "deployment", "job", "stateful"]);
});

test("a user who may not list LimitRanges is told so, and can still preview a Pod", async () => {
  const stack = await podStack();
  const rules = [{ apiGroups: [""], resources: ["pods"], verbs: ["get", "list", "watch", "create", "patch"] }];
  const kubeconfig = await cluster.kubeconfigFor({ namespace: stack.namespace, rules });
  stack.declare({ web: { args: { containers: [app] } } });
  const preview = succeeded(await stack.preview({ env: { KUBECONFIG: kubeconfig } }));
  expect(preview.text).toContain("needs `list` on `limitranges`");
  expect(preview.text).toMatch(/determined\s*: false/);
});

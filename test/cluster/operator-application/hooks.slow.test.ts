import { createServer, type Server } from "node:http";
import { readFileSync } from "node:fs";
import path from "node:path";
import { testCluster } from "../../support/cluster";
import { awaitCollector, installCrds, schemalessCrd } from "../../support/crds";
import { tempDirectory } from "../../support/files";
import { below, HELM_VERSIONS, helmIn } from "../../support/helm";
import { plainCreateKubeconfig } from "../../support/plain-create";
import { Stack, succeeded } from "../../support/stack";
import { chartOf, core, during, hooked, job } from "./hook-fixtures";
import { deployment, programOf } from "./manifests";

const cluster = testCluster();
const NO_CHANGES = ["--expect-no-changes"];
const created = (events: string[]) => events.flatMap((event) => /^(.*) created/.exec(event)?.[1] ?? []);
const operator = (version: string) => deployment("operator", { VERSION: version });

describe("beside Helm", () => {
  const bundle = (version: string) => [
    operator(version),
    hooked(job("b"), "pre-install , PRE-UPGRADE"),
    hooked(job("a"), "pre-install,pre-upgrade", "+0"),
    hooked(job("ten"), "pre-install", "10"),
    hooked(job("nine"), "pre-install", "9"),
    hooked(job("negative"), "pre-install", "-3"),
    hooked(job("c-spaced"), "pre-install", " 20"),
    hooked(job("d-fraction"), "pre-install", "-1.5"),
    hooked(core("ConfigMap", "b"), "pre-install"),
    hooked(core("ServiceAccount", "b"), "pre-install"),
    hooked(job("twice"), "pre-upgrade,post-upgrade", "7"),
    hooked(job("shared", { args: ["install"] }), "post-install"),
    hooked(job("shared", { args: ["upgrade"] }), "post-upgrade", "1"),
    hooked(job("unknown"), "pre-install,pre-instal"),
    hooked(job("old"), "crd-install"),
    ...["test", "test-success", "test-failure", "pre-delete", "post-delete", "pre-rollback"].map((it) =>
      hooked(job(it), it),
    ),
  ];
  let ours: string[][];

  beforeAll(async () => {
    const namespace = await cluster.namespace("hooks");
    const stack = await Stack.create({ program: "", kubeconfig: await plainCreateKubeconfig() });
    const deploy = async (version: string) => {
      stack.setProgram(programOf({ namespace, operator: bundle(version) }));
      return (await during(namespace, () => stack.up().then(succeeded))).events;
    };
    ours = [await deploy("1"), await deploy("2")];
  });

  test.each(HELM_VERSIONS)("%i, an install and an upgrade do the same in the same order", async (version) => {
    const namespace = await cluster.namespace("helm-hooks");
    const helm = await helmIn(namespace, version);
    const deploy = async (tag: string) =>
      (await during(namespace, () => helm("upgrade", "--install", "app", tempDirectory(chartOf(bundle(tag)))))).events;
    const theirs = [await deploy("1"), await deploy("2")];
    expect(theirs.map((events) => created(events).length)).toEqual([11, 5]);
    expect(ours.map((events) => events.map((event) => event.replace("twice-2", "twice")))).toEqual(theirs);
  });
});

describe("a failing hook", () => {
  let namespace: string;
  let stack: Stack;
  const run = async (version: string, fate?: string) => {
    const hooks = [
      hooked(job("first"), "pre-install,pre-upgrade"),
      hooked(job("second", { fate, spec: { backoffLimit: 0 } }), "pre-install,pre-upgrade", "1"),
      hooked(job("welcome"), "post-install"),
    ];
    stack.setProgram(programOf({ namespace, operator: [operator(version), ...hooks] }));
    const { result, events } = await during(namespace, () => stack.up());
    return [result.code === 0, ...events.filter((it) => !it.endsWith("completed"))];
  };

  beforeAll(async () => {
    namespace = await cluster.namespace("failing");
    stack = await Stack.create({ program: "" });
  });

  test("stops the install, runs again at the next up, and is mended within that install", async () => {
    expect(await run("1", "failed")).toEqual([false, "Job first created", "Job second created"]);
    expect(await run("1", "failed")).toEqual([false, "Job second created"]);
    expect(await run("1")).toEqual([true, "Job second created", "Deployment operator created", "Job welcome created"]);
  });

  test("stops an upgrade before the operator changes", async () => {
    expect(await run("2", "failed")).toEqual([false, "Job first created", "Job second created"]);
    expect(await run("2")).toEqual([true, "Job first created", "Job second created", "Deployment operator updated"]);
    expect(await run("2")).toEqual([true]);
  });
});

describe("hooks that have run", () => {
  let namespace: string;
  let stack: Stack;
  const keep = (manifest: any) => ({
    ...manifest,
    metadata: { ...manifest.metadata, annotations: { "helm.sh/resource-policy": "keep" } },
  });
  const program = (version: string, name = "app", options = "{}") => {
    const manifests = [
      operator(version),
      job("expiring", { spec: { ttlSecondsAfterFinished: 3600 } }),
      hooked(job("seed", { args: [version] }), "pre-install"),
      hooked(core("Secret", "once", { stringData: { version } }), "pre-install"),
      hooked(core("ServiceAccount", "hooks"), "pre-install,pre-upgrade", "-1", {
        "helm.sh/hook-delete-policy": "hook-succeeded",
      }),
      hooked(job("migrate", { pod: { serviceAccountName: "hooks" } }), "pre-install,pre-upgrade"),
      keep(core("ConfigMap", "kept", { data: { version } })),
    ];
    const text = programOf({ namespace, operator: manifests }, "", options);
    stack.setProgram(text.replace('Application("app"', `Application("${name}"`));
  };
  const up = async (...args: string[]) => (await during(namespace, () => stack.up({ args }).then(succeeded))).events;
  const read = (kind: string, name: string) => cluster.get({ apiVersion: "v1", kind, namespace, name });

  beforeAll(async () => {
    namespace = await cluster.namespace("ran");
    stack = await Stack.create({ program: "", kubeconfig: await plainCreateKubeconfig() });
    program("1");
    succeeded(await stack.up());
  });

  test("stay as they are at an upgrade if they are the install's, and a kept object takes its new data", async () => {
    await cluster.kubectl(["delete", "serviceaccount", "hooks"], { namespace });
    program("2");
    expect(created(await up())).toEqual(["ServiceAccount hooks", "Job migrate", "ConfigMap kept"]);
    expect(atob((await read("Secret", "once")).data.version)).toBe("1");
    expect((await read("ConfigMap", "kept")).data).toEqual({ version: "2" });
    expect(succeeded(await stack.preview({ args: NO_CHANGES })).diagnostics).toEqual([]);
  });

  test("do not run again when the component is renamed", async () => {
    program("2", "other", `{ aliases: [{ name: "app" }] }`);
    expect(await up()).toEqual([]);
    program("2", "app", `{ aliases: [{ name: "other" }] }`);
    expect(await up()).toEqual([]);
  });

  test("start no Pod once they are gone, after any kind of refresh", async () => {
    await cluster.kubectl(["delete", "job", "expiring", "migrate", "--cascade=foreground"], { namespace });
    succeeded(await stack.preview({ args: ["--refresh", ...NO_CHANGES] }));
    await up("--refresh", "--run-program");
    expect(await cluster.kubectl(["get", "pods", "-o", "name"], { namespace })).not.toMatch(/expiring|migrate/);
    await cluster.kubectl(["delete", "jobs", "--all"], { namespace });
    succeeded(await stack.refresh());
    expect(await up()).toEqual([]);
  });

  test("run again where a refresh finds the whole installation gone", async () => {
    await cluster.kubectl(["delete", "deployment/operator", "secret/once", "configmap/kept"], { namespace });
    await cluster.kubectl(["delete", "serviceaccount/hooks", "--ignore-not-found"], { namespace });
    expect(created(await up("--refresh"))).toEqual(expect.arrayContaining(["Job seed", "Job migrate", "Job expiring"]));
  });

  test("are removed with the rest, except what is kept", async () => {
    succeeded(await stack.destroy());
    const left = await cluster.kubectl(["get", "jobs,deployments,configmaps", "-o", "name"], { namespace });
    expect(left.split("\n").filter((it) => it && !it.includes("kube-root-ca"))).toEqual(["configmap/kept"]);
  });
});

describe("a chart", () => {
  const PASSWORD = "correct-horse-battery";
  const SETTINGS = `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}-settings}
data:
  role: {{ .Values.role | default "none" | quote }}
  password: {{ .Values.password | default "" | sha256sum | quote }}
  minor: {{ .Capabilities.KubeVersion.Minor | quote }}
  served: {{ .Capabilities.APIVersions.Has "app.k8s.io/v1beta1" | quote }}
{{- if .Values.refuse }}{{ fail (printf "cannot use %s" .Values.password) }}{{ end }}
{{- if .Values.strict }}{{ if not (regexMatch "^[0-9a-f-]{36}$" (toString .Values.role)) }}{{ fail "no role" }}{{ end }}{{ end }}
`;
  let server: Server;
  let repo: string;
  let files: Record<string, string>;
  let group: string;
  const settingsIn = (namespace: string, release = "app") =>
    cluster.get({ apiVersion: "v1", kind: "ConfigMap", namespace, name: `${release}-settings` });

  beforeAll(async () => {
    await installCrds(cluster, ["applications.app.k8s.io"]);
    await awaitCollector(cluster, { apiVersion: "app.k8s.io/v1beta1", kind: "Application" });
    const namespace = await cluster.namespace("repo");
    group = `${namespace}.example.com`;
    const widget = { apiVersion: `${group}/v1`, kind: "Widget", metadata: { name: "own" } };
    files = chartOf([operator("1"), widget, hooked(job("check"), "post-install,post-upgrade")], {
      "templates/settings.yaml": SETTINGS,
      "crds/widgets.yaml": JSON.stringify(schemalessCrd(`widgets.${group}`, "Widget", ["v1"])),
    });
    const served = tempDirectory();
    server = createServer((request, response) => response.end(readFileSync(path.join(served, request.url!))));
    await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
    repo = `http://127.0.0.1:${(server.address() as any).port}`;
    const helm = await helmIn(namespace, 3);
    await helm("package", tempDirectory(files), "-d", served);
    await helm("repo", "index", served, "--url", repo);
  });

  afterAll(() => void server.close());

  test("comes from a repository, sees the cluster, and works with the Application and the outputs", async () => {
    const namespace = await cluster.namespace("remote");
    const args = { namespace, chart: { repo, name: "app", version: "1.0.0", releaseName: "far" }, application: {} };
    const more = `
      export const crds = app.crds;
      new k8s.core.v1.ConfigMap("after", { metadata: { name: "after", namespace: "${namespace}" } }, { dependsOn: app.ready });`;
    const stack = await Stack.create({ program: programOf(args, more), env: { HELM_CACHE_HOME: tempDirectory() } });
    const { events } = await during(namespace, () => stack.pulumi(["up", "--yes"]).then(succeeded));
    expect(events.slice(-2)).toEqual(["Job check completed", "ConfigMap after created"]);
    expect(await settingsIn(namespace, "far")).toMatchObject({
      data: { minor: String(await cluster.minorVersion()), served: "true" },
      metadata: { ownerReferences: [{ kind: "Application" }] },
    });
    expect(await stack.outputs()).toEqual({ crds: [`widgets.${group}`] });
    succeeded(await stack.preview({ args: NO_CHANGES }));
    succeeded(await stack.destroy());
  });

  describe("with values that", () => {
    let namespace: string;
    let stack: Stack;
    const program = (values: string, options = "{}") =>
      stack.setProgram(`
        import * as k8s from "@pulumi/kubernetes";
        import * as pulumi from "@pulumi/pulumi";
        import { OperatorApplication } from "pulumi-plumbline";
        const unknown = () => new k8s.core.v1.ConfigMap("new", { metadata: { namespace: "${namespace}" } }).id;
        const args = { namespace: "${namespace}", chart: { path: "chart", values: ${values} }, watchNamespacesEnv: "W" };
        new OperatorApplication("app", args, ${options});`);

    beforeAll(async () => {
      namespace = await cluster.namespace("values");
      stack = await Stack.create({ program: "", files: below("chart", files) });
      program("{}");
      succeeded(await stack.up());
    });

    test("a preview does not know keeps its objects, and shows where they land", async () => {
      program("{ role: unknown() }");
      const { changes, text } = succeeded(await stack.preview());
      expect(changes).toEqual({
        "ConfigMap new": "create",
        "ConfigMap app-app-settings": "replace",
        "Job app-check": "replace",
      });
      expect(text).toContain("rendered with stand-ins");
    });

    test("it cannot be rendered without says what the preview lacks", async () => {
      program("{ role: unknown(), strict: true }");
      const { text } = succeeded(await stack.preview());
      expect(text).toMatch(
        /cannot be rendered without values that are not known yet.*no role[^]*shows those that are deployed as deleted/,
      );
    });

    test("wait for a provider that a preview does not know says so too", async () => {
      const kubeconfig = `unknown().apply(() => ${JSON.stringify(cluster.kubeconfig)})`;
      program("{}", `{ provider: new k8s.Provider("late", { kubeconfig: ${kubeconfig} }) }`);
      expect(succeeded(await stack.preview()).text).toContain("its provider is not known yet");
    });

    test("it refuses fails the update, deletes nothing and prints no secret", async () => {
      program(`{ refuse: true, password: pulumi.secret("${PASSWORD}") }`);
      const { code, text, changes } = await stack.up();
      expect([code === 0, changes]).toEqual([false, {}]);
      expect(text).toMatch(/OperatorApplication "app": chart: cannot be rendered: .*cannot use \[secret\]/);
      expect(text).not.toContain(PASSWORD);
    });
  });

  test("that Helm has installed is adopted by an upgrade", async () => {
    const namespace = await cluster.namespace("adopted");
    const chart = chartOf([
      operator("1"),
      hooked(job("seed"), "pre-install", "0", { "helm.sh/hook-delete-policy": "hook-succeeded" }),
      hooked(job("migrate"), "pre-upgrade"),
    ]);
    const helm = await helmIn(namespace, 3);
    await helm("install", "app", tempDirectory(chart));
    const program = programOf({ namespace, chart: "chart", adopt: true });
    const stack = await Stack.create({
      program,
      files: below("chart", chart),
      kubeconfig: await plainCreateKubeconfig(),
    });
    const { events } = await during(namespace, () => stack.up().then(succeeded));
    expect(created(events)).toEqual(["Job migrate"]);
    succeeded(await stack.preview({ args: NO_CHANGES }));
  });

  test("is rendered to a directory with the capabilities that it is given", async () => {
    const directory = tempDirectory();
    const provider = `new k8s.Provider("files", { kubeconfig: "", renderYamlToDirectory: ${JSON.stringify(directory)} })`;
    const chart = { path: "chart", kubeVersion: "1.29.0" };
    const program = programOf({ namespace: "ops", chart }, "", `{ provider: ${provider} }`);
    const stack = await Stack.create({ program, files: below("chart", files) });
    succeeded(await stack.up());
    const read = (name: string) => readFileSync(path.join(directory, "1-manifest", name), "utf8");
    expect(read("v1-configmap-ops-app-settings.yaml")).toContain('minor: "29"');
    succeeded(await stack.up());
    expect(read("batch_v1-job-ops-check.yaml")).not.toContain("completions");
  });

  test("works in a YAML program", async () => {
    const namespace = await cluster.namespace("yaml");
    const project = (more = "") => `
name: test
runtime: yaml
packages:
  plumbline: ./node_modules/pulumi-plumbline/plugin
resources:
  app:
    type: plumbline:OperatorApplication
    properties:
      namespace: ${namespace}
      watchNamespacesEnv: W
      chart:
        path: chart
        values: { role: reader, password: { "fn::secret": ${PASSWORD} }${more} }
  after:
    type: kubernetes:core/v1:ConfigMap
    properties:
      apiVersion: v1
      kind: ConfigMap
      metadata: { name: after, namespace: ${namespace} }
    options: { dependsOn: ["\${app}"] }
`;
    const stack = await Stack.create({ files: { "Pulumi.yaml": project(), ...below("chart", files) } });
    const { events } = await during(namespace, () => stack.up().then(succeeded));
    expect(events.slice(-2)).toEqual(["Job check completed", "ConfigMap after created"]);
    const { data } = await settingsIn(namespace);
    expect(data.role).toBe("reader");
    expect(JSON.stringify(await stack.export())).not.toContain(data.password);
    succeeded(await stack.preview({ args: NO_CHANGES }));

    stack.write({ "Pulumi.yaml": project(", refuse: true") });
    const { code, text, changes } = await stack.up();
    expect([code === 0, changes]).toEqual([false, {}]);
    expect(text).toContain("cannot use [secret]");
  });
});

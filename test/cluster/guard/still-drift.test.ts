// A live value never becomes the declaration, and no object is passed over in silence.
import { testCluster } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { driftIn, GuardedStack, resourcesOf } from "../../support/guarded-stack";
import { configMap, deployment, podSpecOf } from "../../support/objects";
import { Stack, succeeded } from "../../support/stack";

const cluster = testCluster();

it("what warn or an ignore rule keeps through an update is drift to diff --stack, and to the next run", async () => {
  const namespace = await cluster.namespace("kept");
  const stack = await GuardedStack.create({
    guard: { ignore: [{ name: "ruled" }] },
    resources: resourcesOf({
      web: deployment(namespace, "web"),
      ruled: deployment(namespace, "ruled"),
      files: configMap(namespace, "files", { "app.conf": "declared", other: "1" }),
    }),
  });
  const images = async () => {
    const { web, ruled } = await stack.allLive();
    return [web, ruled].map((object) => podSpecOf(object).containers[0].image);
  };
  succeeded(await stack.run("up"));
  await cluster.kubectl(["set", "image", "deployment/web", "deployment/ruled", "app=nginx:hotfix"], { namespace });
  await cluster.patch(stack.object("files"), { data: { "app.conf": "hand" } });
  for (const name of ["web", "ruled"]) podSpecOf(stack.object(name)).containers[0].env[0].value = "changed";
  stack.object("files").data.other = "2";

  const warned = succeeded(await stack.run("up", { mode: "warn" }));
  expect(warned.changes).toEqual({
    "Deployment web": "update",
    "Deployment ruled": "update",
    "ConfigMap files": "replace",
  });
  expect(warned.text).toMatch(/drift in ConfigMap \S+files: data\["app.conf"\]/);
  expect((await stack.live("files")).data).toEqual({ "app.conf": "declared", other: "2" });
  expect(await images()).toEqual(["nginx:hotfix", "nginx:hotfix"]);
  const hotFix = { status: "drifted", drift: [{ live: "nginx:hotfix", declared: "nginx:1.27" }] };
  expect(await stack.diff()).toMatchObject({ web: hotFix, ruled: hotFix, files: { status: "clean" } });

  stack.program.guard = {};
  expect(driftIn(succeeded(await stack.run("up")))).toEqual(Array(2).fill(expect.stringContaining("nginx:hotfix")));
  expect(await images()).toEqual(["nginx:1.27", "nginx:1.27"]);
});

it.each([{ mode: "verbatim" }, { pattern: "${stack}-${hex(4)}-${name}" }])(
  "objects from before the guard are found under the autonaming %j",
  async (autonaming) => {
    const namespace = await cluster.namespace("naming");
    const stack = await GuardedStack.create(
      { guard: false, resources: resourcesOf({ cfg: configMap(namespace) }) },
      { config: { "pulumi:autonaming": autonaming } },
    );
    succeeded(await stack.run("up"));
    const { metadata } = await cluster.patch(await stack.live("cfg"), { data: { extra: "1" } });
    expect(metadata.name).toMatch(/^(test-\w{4}-)?cfg$/);
    stack.program.guard = {};
    expect(driftIn(succeeded(await stack.run("up")))).toEqual([expect.stringContaining("data.extra")]);
    expect((await cluster.get(configMap(namespace, metadata.name))).data).toEqual({ mode: "live" });
  },
);

it("a chart that keeps its password by lookup is told of the edit that it adopts", async () => {
  const namespace = await cluster.namespace("lookup");
  const stack = await Stack.create({
    program: `
      require("pulumi-plumbline").guard();
      new (require("@pulumi/kubernetes").helm.v4.Chart)("chart", { chart: "./chart", namespace: "${namespace}" });`,
    files: {
      "chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}",
      "chart/templates/login.yaml": `{{- $old := lookup "v1" "Secret" .Release.Namespace "login" }}
apiVersion: v1
kind: Secret
metadata: {name: login}
data:
  password: {{ if $old }}{{ $old.data.password }}{{ else }}{{ randAlpha 16 | b64enc }}{{ end }}`,
    },
  });
  succeeded(await stack.up());
  const password = btoa("set-by-hand");
  await cluster.patch({ apiVersion: "v1", kind: "Secret", namespace, name: "login" }, { data: { password } });
  const preview = succeeded(await stack.preview({ args: ["--diff"] }));
  expect(driftIn(preview)).toEqual([expect.stringMatching(/login: data.password.*kubectl-patch/)]);
  expect(preview.text).toContain("its chart now renders the edited value");
  expect([preview.text.includes(password), preview.text.includes("set-by-hand")]).toEqual([false, false]);
});

it("a rule that guard() gives after a component was made applies, or stops the preview", async () => {
  const namespace = await cluster.namespace("late");
  const stack = await Stack.create({
    program: `
      const plumbline = require("pulumi-plumbline");
      const web = new plumbline.Pod("web", { namespace: "${namespace}", containers: [{ image: "nginx:1.27" }] });
      module.exports = async () => {
        await new Promise((resolve) => (process.env.LATE ? web.name.apply(resolve) : setImmediate(resolve)));
        plumbline.guard({ ignore: [{ path: "metadata.labels.by" }] });
      };`,
  });
  succeeded(await stack.up());
  const web = { apiVersion: "v1", kind: "Pod", namespace, name: "web" };
  await cluster.patch(web, { metadata: { labels: { by: "hand" } } });
  expect(succeeded(await stack.up()).changes).toEqual({});
  const late = await stack.pulumi(["up", "--yes"], { env: { LATE: "true" } });
  expect(late.text).toContain(`guard() was called too late for its options to keep the edits of Pod ${namespace}/web`);
  expect([late.code === 0, (await cluster.get(web)).metadata.labels.by]).toEqual([false, "hand"]);
});

it("a custom resource whose type is an extension's is checked by diff --stack", async () => {
  const namespace = await cluster.namespace("extension");
  await installCrd(cluster, schemalessCrd(`gizmos.${namespace}.test`, "Gizmo", ["v1"]));
  const gizmo = {
    apiVersion: `${namespace}.test/v1`,
    kind: "Gizmo",
    metadata: { namespace, name: "a" },
    spec: { size: 1 },
  };
  const stack = await GuardedStack.create({ guard: {}, resources: resourcesOf({ gizmo }) });
  succeeded(await stack.run("up"));
  // The provider has extensions from 4.34, so the state is made by hand.
  const state = JSON.stringify(await stack.stack.export()).replaceAll(
    `kubernetes:${namespace}.test`,
    `gizmos:${namespace}.test`,
  );
  stack.stack.write({ "state.json": state });
  succeeded(await stack.stack.pulumi(["stack", "import", "--file", "state.json"]));
  await cluster.patch(gizmo, { spec: { size: 2 } });
  expect((await stack.diff()).gizmo).toMatchObject({
    urn: expect.stringContaining("::gizmos:"),
    drift: [{ path: "spec.size" }],
  });
});

it("a kept edit that --replace copies into the new object does not pass for admission's work", async () => {
  const namespace = await cluster.namespace("copied");
  const edits = {
    added: { args: ["a", "b", "--debug"] },
    removed: { args: ["a"] },
    changed: { image: "nginx:hotfix" },
  };
  const names = Object.keys(edits);
  const declared = { name: "app", image: "nginx:1.27", args: ["a", "b"] };
  const stack = await GuardedStack.create({ resources: {} });
  for (const name of names) {
    stack.program.resources[name] = { object: deployment(namespace, name), opts: { deleteBeforeReplace: true } };
    podSpecOf(stack.object(name)).containers = [declared];
  }
  succeeded(await stack.run("up"));
  for (const [name, edit] of Object.entries(edits)) {
    const patch = { spec: { template: { spec: { containers: [{ name: "app", ...edit }] } } } };
    await cluster.kubectl(["patch", "deployment", name, "--patch", JSON.stringify(patch)], { namespace });
    stack.object(name).metadata.labels = { release: "2" };
  }
  succeeded(await stack.run("up", { mode: "warn" }));
  succeeded(await stack.run("up", { mode: "warn", args: ["--replace", "**:Deployment::*"] }));

  succeeded(await stack.run("up"));
  const containers = Object.values(await stack.allLive()).map((object) => podSpecOf(object).containers[0]);
  expect(containers).toMatchObject(names.map(() => declared));
  expect(succeeded(await stack.run("preview")).changes).toEqual({});
});

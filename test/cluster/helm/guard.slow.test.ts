// The modes and the corners of a guarded Release. Each test has a stack of its own.
import { FATE_KEY, startTestCluster, testCluster } from "../../support/cluster";
import { below, shopChart, untouchablesOf } from "../../support/helm";
import { succeeded } from "../../support/stack";
import { asAdmin } from "../cli/support";
import { deployedShop, stepsOf, UNUSED, WORD } from "./support";

jest.setTimeout(600_000);
const QUIET = { args: ["--expect-no-changes"] };
const inMode = (mode: string) => ({ env: { PLUMBLINE_MODE: mode } });
const named = { inputs: { name: "web" } };
const imageOf = (kubectl: (...args: string[]) => Promise<string>) =>
  kubectl("get", "deployment", "web", "-o", "jsonpath={..image}");

test("warn and off keep an edit, fail stops the upgrade too, and a rule spares one field", async () => {
  const { stack, namespace, urn, kubectl } = await deployedShop({ ...named, file: "color: red" });
  const before = await untouchablesOf(namespace, "web");
  await kubectl("set", "image", "deployment/web", "app=app:hotfix");
  await kubectl("label", "deployment", "web", "touched=yes");

  const warned = succeeded(await stack.up({ ...inMode("warn"), ...QUIET }));
  expect(warned.text).toContain(`drift in Deployment ${namespace}/web (release ${namespace}/web)`);
  expect(succeeded(await stack.up({ ...inMode("off"), ...QUIET })).text).not.toContain("drift");
  const config = { file: "color: green" };
  expect(warned.text).not.toContain("resets");
  expect(succeeded(await stack.preview({ config, ...inMode("warn") })).text).toContain(
    "resets spec.template.spec.containers[name=app].image,",
  );
  const stopped = await stack.preview(inMode("fail"));
  expect([stopped.code === 0, stepsOf(stopped)]).toEqual([false, { Stash: "create" }]);
  for (const settings of [{}, { config }, { config, args: ["--target", urn] }])
    expect((await stack.up({ ...inMode("fail"), ...settings })).text).toContain('the mode is "fail"');
  expect([await imageOf(kubectl), await untouchablesOf(namespace, "web")]).toEqual(["app:hotfix", before]);

  const ignoring = { config: { guard: { ignore: [{ kind: "Deployment", path: "spec.template" }] } } };
  succeeded(await stack.up(ignoring));
  expect(await kubectl("get", "deployment", "web", "-o", "jsonpath={..image} {.metadata.labels.touched}")).toBe(
    "app:hotfix ",
  );
  for (const settings of [ignoring, inMode("warn"), inMode("off")])
    succeeded(await stack.preview({ ...settings, ...QUIET }));
});

test("an unknown writer stops the run until it is named", async () => {
  const { stack, kubectl } = await deployedShop(named);
  await kubectl("set", "image", "deployment/web", "app=app:other", "--field-manager=somebody");
  expect((await stack.up()).text).toContain('repairWriters: ["somebody"]');
  expect(await imageOf(kubectl)).toBe("app:other");
  succeeded(await stack.up({ config: { guard: { repairWriters: ["somebody"] } } }));
  expect(await imageOf(kubectl)).toBe("app:1");
});

test("only a Pod is replaced, not in a protected Release, and a claim is not created again", async () => {
  const pod = { metadata: { name: "tool" }, spec: { containers: [{ name: "app", image: "app:1" }] } };
  const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  const files = {
    "templates/pod.yaml": JSON.stringify({ apiVersion: "v1", kind: "Pod", ...pod }),
    "templates/claim.yaml": JSON.stringify({
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: "data" },
      spec: claim,
    }),
  };
  const { stack, kubectl, run } = await deployedShop({ inputs: { name: "web", skipAwait: true } }, files);
  await kubectl("patch", "pod", "tool", "-p", '{"spec": {"activeDeadlineSeconds": 9999}}');
  const uid = () => kubectl("get", "pod", "tool", "-o", "jsonpath={.metadata.uid}");
  const old = await uid();
  expect((await stack.up({ config: { options: { protect: true } } })).text).toContain("its Release is protected");
  expect(await uid()).toBe(old);
  expect(succeeded(await stack.preview({ args: ["--diff"] })).text).toContain("deleted, and created again");
  succeeded(await stack.up());
  expect(await uid()).not.toBe(old);

  await kubectl("delete", "pvc", "data");
  expect((await stack.up()).text).toContain("plumbline repair --release web");
  expect((await run("diff")).broken).toEqual({ PersistentVolumeClaim: "missing" });

  // The program drops the claim too, so the upgrade settles it.
  stack.write({ "chart/templates/claim.yaml": "" });
  const config = { inputs: { name: "web", skipAwait: true, values: { size: 2 } } };
  expect(succeeded(await stack.preview({ config })).text).toContain("Unless the upgrade settles this");
  succeeded(await stack.up({ config }));
  expect((await run("diff")).broken).toEqual({});
});

test("the Stash follows targets, plans, a rename and a refresh, and goes with the guard", async () => {
  const { stack, urn, kubectl } = await deployedShop({ ...named, other: "yes" });
  const edit = () => kubectl("set", "image", "deployment/web", "app=app:hotfix");
  await edit();
  succeeded(await stack.up({ args: ["--target", "**ConfigMap::other"] }));
  succeeded(await stack.up({ args: ["--exclude", urn, "--exclude-dependents"] }));
  succeeded(await stack.refresh({ args: ["--run-program"] }));
  expect(await imageOf(kubectl)).toBe("app:hotfix");
  succeeded(await stack.up({ args: ["--target", urn, "--target-dependents"] }));
  expect(await imageOf(kubectl)).toBe("app:1");

  await edit();
  const env = { PULUMI_EXPERIMENTAL: "true" };
  const preview = succeeded(await stack.preview({ env, args: ["--diff", "--save-plan", "plan.json"] }));
  expect(preview.text).toMatch(/drift-2[^]*app:hotfix/);
  expect(preview.text.match(/live *: "app:hotfix"/g)).toHaveLength(1);
  succeeded(await stack.up({ env, args: ["--plan", "plan.json"] }));
  expect(await imageOf(kubectl)).toBe("app:1");

  succeeded(await stack.up({ config: { resource: "shop", options: { aliases: [{ name: "web" }] } }, ...QUIET }));
  const config = { resource: "shop" };
  succeeded(await stack.preview({ config, args: ["--refresh", "--expect-no-changes"] }));
  await edit();
  succeeded(await stack.up({ config, args: ["--refresh"] }));
  expect(await imageOf(kubectl)).toBe("app:1");
  expect(stepsOf(succeeded(await stack.preview({ config: { ...config, guard: false } })))).toEqual({ Stash: "delete" });
  await edit();
  succeeded(await stack.destroy({ config, args: ["--run-program"] }));
});

test("an uninstall by hand is drift, and the command that it names installs the release again", async () => {
  const { stack, helm, run } = await deployedShop(named);
  await helm("uninstall", "web");
  expect(await run("diff")).toMatchObject({ code: 1, broken: { Release: "missing" } });
  const preview = await stack.preview(QUIET);
  expect([preview.code === 0, preview.text]).toEqual([false, expect.stringContaining("pulumi up --refresh")]);
  succeeded(await stack.up({ args: ["--refresh"] }));
  succeeded(await stack.preview(QUIET));
});

test("an upgrade by hand is settled by the program, by ignoreChanges, or by resetValues", async () => {
  const { stack, helm, chart, kubectl, run } = await deployedShop(named);
  await helm("upgrade", "web", chart, "--reuse-values");
  expect((await run("diff")).entry.drift).toMatchObject([{ path: "manifest", note: "in Secret web" }]);

  await helm("upgrade", "web", chart, "--reuse-values", "--set", "size=3");
  await kubectl("label", "deployment", "web", "touched=yes");
  const ignoring = { config: { options: { ignoreChanges: ["values.size"] } } };
  expect(succeeded(await stack.up()).text).toContain("values.size: changed");
  expect((await run("diff")).broken).toEqual({ Release: "drifted", Deployment: "drifted" });
  succeeded(await stack.up(ignoring));
  expect((await run("diff")).broken).toEqual({});

  // After a refresh the provider sees nothing to do, and its own copy of the inputs stays as it was.
  const config = { inputs: { name: "web", values: { size: 3 } } };
  succeeded(await stack.up({ config, args: ["--refresh"], ...inMode("fail") }));
  succeeded(await stack.preview({ config, ...QUIET }));
  expect((await run("diff")).broken).toEqual({});

  const bare = { name: "web", values: null };
  succeeded(await stack.up({ config: { inputs: bare } }));
  expect((await run("diff")).entry).toMatchObject({
    status: "drifted",
    notices: [expect.stringContaining("resetValues")],
  });
  succeeded(await stack.up({ config: { inputs: { ...bare, resetValues: true } } }));
  expect((await run("diff")).broken).toEqual({});
});

test("an upgrade that fails is reported as that, and does not block the next", async () => {
  const { stack, namespace, kubectl, run } = await deployedShop(named);
  await kubectl("label", "namespace", namespace, `${FATE_KEY}=failed`);
  const config = { inputs: { name: "web", timeout: 5, values: { color: "green", extra: false } } };
  expect((await stack.up({ config })).code).not.toBe(0);
  expect(await run("diff")).toMatchObject({ code: 0, broken: { Release: "pending", Service: "unchecked" } });

  await kubectl("label", "namespace", namespace, `${FATE_KEY}-`);
  await kubectl("label", "deployment", "web", "touched=yes");
  const up = succeeded(await stack.up({ config: { inputs: { ...config.inputs, timeout: 60 } } }));
  expect([stepsOf(up), up.text]).toEqual([
    { Release: "update", Stash: "create" },
    expect.stringContaining("2, which failed"),
  ]);
  expect((await run("diff")).broken).toEqual({});
});

test("records in ConfigMaps are found, and credentials that may not read them block nothing", async () => {
  const { stack, namespace, kubectl, run } = await deployedShop({
    ...named,
    "kubernetes:helmReleaseSettings": { driver: "configmap" },
  });
  await kubectl("set", "image", "deployment/web", "app=app:hotfix");
  expect(await kubectl("get", "configmaps", "-l", "owner=helm", "-o", "name")).toContain("web.v1");
  const rules = [{ apiGroups: ["apps"], resources: ["deployments"], verbs: ["get"] }];
  const kubeconfig = await testCluster().kubeconfigFor({ namespace, rules });
  expect(await run("diff", "--kubeconfig", kubeconfig)).toMatchObject({ code: 0, broken: { Release: "unchecked" } });
  const preview = succeeded(await stack.preview({ env: { KUBECONFIG: kubeconfig, PLUMBLINE_MODE: "fail" }, ...QUIET }));
  expect(preview.text).toContain("is not checked for drift");
  succeeded(await stack.up());
  expect(await imageOf(kubectl)).toBe("app:1");
});

test("a release that Helm installed is clean once it is imported, and is repaired for Helm 4", async () => {
  const { stack, namespace, group, helm, chart, kubectl, run } = await deployedShop(named);
  succeeded(await stack.destroy());
  await helm("install", "web", chart, "--set", `size=1,word=${WORD}`);
  // The import takes the chart's name for its path.
  stack.write(below("shop", shopChart(group)));
  const config = { options: { import: `${namespace}/web`, ignoreChanges: ["*"] } };
  succeeded(await stack.up({ config }));
  await kubectl("set", "image", "deployment/web", "app=app:hotfix");
  expect((await run("diff")).broken).toEqual({ Deployment: "drifted" });
  expect(stepsOf(succeeded(await stack.up({ config })))).toEqual({ Stash: "create" });
  await helm("upgrade", "web", chart, "--set", "image=app:2");
});

test("a release's secret is masked in a plain resource, and nothing is written to another cluster's release", async () => {
  const { stack, namespace, kubectl } = await deployedShop({ ...named, other: "yes" });
  const { password } = await untouchablesOf(namespace, "web");
  await kubectl("annotate", "configmap", "other", `note=${password}`);
  expect((await stack.preview({ args: ["--diff"] })).text).toMatch(/note: added "\[secret\]"/);

  const twin = await startTestCluster();
  try {
    await twin.kubectl(["create", "namespace", namespace]);
    const env = { KUBECONFIG: twin.kubeconfig };
    const records = JSON.parse(
      await kubectl("get", "secrets", "-l", "owner=helm", "-o", "json", "--show-managed-fields"),
    );
    for (const { metadata, ...rest } of records.items)
      await twin.create({ ...rest, metadata: { ...metadata, uid: undefined, resourceVersion: undefined } });
    expect(succeeded(await stack.up({ env })).text).toContain(`Release ${namespace}/web is not at ${twin.server}`);
    expect(await twin.kubectl(["get", "deployments", "-n", namespace, "-o", "name"])).toBe("");
  } finally {
    await twin.stop();
  }
});

test("a Release that was deployed under the guard has only its secret values masked, also one that is dropped", async () => {
  const { stack, kubectl, run } = await deployedShop(named);
  succeeded(await stack.up({ config: { inputs: { name: "web", values: { color: "turquoise" } } } }));
  await kubectl("patch", "configmap", "web", "-p", '{"data": {"color": "red"}}');
  await kubectl("set", "env", "deployment/web", "DSN=edited", `PASTED=${UNUSED}`);
  const config = { inputs: { name: "web", values: { color: "turquoise", word: "plain" } } };
  const { text } = succeeded(await stack.preview({ config, args: ["--diff"] }));
  expect(text).toContain('changed from "turquoise" to "red"');
  expect(text + (await run("diff")).text).not.toContain(WORD);
  succeeded(await stack.up({ config }));
  expect(JSON.stringify(await stack.export())).not.toContain(UNUSED);
});

test("a Patch on a release's object outlasts an edit, an upgrade and a deletion", async () => {
  const { stack, namespace, kubectl, run } = await deployedShop({ ...named, patch: "yes" });
  const patched = async () => {
    expect(await kubectl("get", "deployment", "web", "-o", "jsonpath={..image} {..env[*].name}")).toMatch(
      /^app:patched .*PATCHED/,
    );
    expect((await run("diff")).broken).toEqual({});
  };
  await patched();
  succeeded(await stack.preview(QUIET));

  await kubectl("set", "image", "deployment/web", "app=app:hotfix");
  expect(stepsOf(succeeded(await stack.up()))).toEqual({ DeploymentPatch: "update" });
  await patched();

  const config = { inputs: { name: "web", values: { color: "green" } } };
  const upgrade = succeeded(await stack.up({ config, ...inMode("fail") }));
  expect(stepsOf(upgrade)).toEqual({ Release: "update", DeploymentPatch: "update" });
  await patched();

  await kubectl("delete", "deployment", "web");
  const both = { Stash: "create", DeploymentPatch: "update" };
  expect(stepsOf(succeeded(await stack.preview({ config })))).toEqual(both);
  expect(stepsOf(succeeded(await stack.up({ config })))).toEqual(both);
  await patched();

  await kubectl("delete", "deployment", "web");
  await asAdmin(["repair", "--release", `${namespace}/web`, "--yes"]);
  expect((await run("diff")).broken).toEqual({ Deployment: "pending" });
  succeeded(await stack.up({ config }));
  await patched();
  succeeded(await stack.preview({ config, ...QUIET }));
});

test("an edit that makes an atomic upgrade fail is repaired before the next try", async () => {
  const { stack, kubectl, run } = await deployedShop(
    { inputs: { name: "web", atomic: true } },
    {
      "templates/ports.yaml": `{apiVersion: v1, kind: Service, metadata: {name: ports}, spec: {clusterIP: None, ports: [
      {name: http, port: 80} {{- if .Values.metrics }}, {name: metrics, port: 9090} {{- end }}]}}`,
    },
  );
  await kubectl("patch", "service", "ports", "-p", '{"spec": {"ports": [{"name": "metrics", "port": 9000}]}}');
  const config = { inputs: { name: "web", atomic: true, values: { metrics: true } } };
  expect((await stack.up({ config })).text).toContain("Duplicate value");
  expect((await run("diff")).broken).toEqual({ Release: "pending", Service: "drifted" });
  succeeded(await stack.up({ config }));
  expect((await run("diff")).broken).toEqual({});
});

test("the program's upgrade after one by hand is followed by the repair, in the same run", async () => {
  const { stack, helm, chart, kubectl, run } = await deployedShop(named);
  await helm("upgrade", "web", chart, "--reuse-values", "--set", "image=app:by-hand");
  await kubectl("label", "deployment", "web", "touched=yes");
  const up = succeeded(await stack.up({ config: { inputs: { name: "web", values: { size: 2 } } } }));
  expect(up.text).toContain("Do not roll back");
  expect((await run("diff")).broken).toEqual({});
});

test("a Release is checked in a preview that does not know its namespace yet", async () => {
  const { stack, kubectl } = await deployedShop(named);
  await kubectl("set", "image", "deployment/web", "app=app:hotfix");
  const config = { late: "yes" };
  expect(stepsOf(succeeded(await stack.preview({ config })))).toMatchObject({ Stash: "create" });
  expect(stepsOf(succeeded(await stack.up({ config })))).toEqual({ ConfigMap: "create", Stash: "create" });
  expect(await imageOf(kubectl)).toBe("app:1");
});

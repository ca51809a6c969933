import path from "node:path";
import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { plumbline } from "../../support/cli";
import { testCluster } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { driftIn, GuardedStack, resourcesOf } from "../../support/guarded-stack";
import { HELM_VERSIONS, helmIn } from "../../support/helm";
import { succeeded } from "../../support/stack";
import { editable, makeEdits, repairRest, repairSubset, rounds } from "./subsets";
import { configMap, manifestFile } from "./support";
import { findingsOf, inProcess } from "./terminal";

const cluster = testCluster();

test.each([
  ["an applier", "apply", "argocd-controller"],
  ["an updater", "create", "pulumi-kubernetes"],
  ["plain kubectl", "create", "kubectl-create"],
] as const)("subsets of edits to what %s deployed", async (_, verb, fieldManager) => {
  const namespace = await cluster.namespace("subsets");
  for (const [index, round] of rounds(3, 20).entries()) {
    const object = editable(namespace, `web-${index}`);
    await cluster[verb](object, { fieldManager });
    const source = ["-f", manifestFile(object)];
    await makeEdits(object, round);
    await repairSubset(object, source, round);
    await repairRest(source);
  }
});

test.each(HELM_VERSIONS)("subsets of edits to a release of Helm %i, and accepting one", async (version) => {
  const namespace = await cluster.namespace("subsets-helm");
  const helm = await helmIn(namespace, version);
  const object = editable(namespace, "web");
  const chart = tempDirectory({
    "Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "templates/web.yaml": formatYaml(object).replace("app:1", '{{ .Values.image | default "app:1" }}'),
  });
  await helm("install", "web", chart);
  const source = ["--release", "web", "-n", namespace];
  for (const round of rounds(version, 10)) {
    await makeEdits(object, round);
    await repairSubset(object, source, round);
    await repairRest(source);
  }
  await helm("upgrade", "web", chart, "--set", "image=app:2");

  await cluster.kubectl(["set", "env", "deployment/web", "DEBUG=1"], { namespace });
  source.push("--config", path.join(tempDirectory(), "plumbline.yaml"));
  expect(await inProcess(["accept", "deploy/web", "--reason", "r", ...source])).toMatchObject({ code: 0 });
  expect(await findingsOf(source)).toEqual([]);
  await helm("uninstall", "web", "--keep-history");
  expect(await findingsOf(source)).toEqual(["Release/web missing"]);
  expect(await inProcess(["accept", "release/web", "--reason", "r", ...source])).toMatchObject({ code: 0 });
  expect(await findingsOf(source)).toEqual([]);
});

test("under guard(), what a repair left is reported with its writer, and is quiet once accepted", async () => {
  const namespace = await cluster.namespace("subsets-stack");
  const [web, hidden] = [editable(namespace, "web"), configMap(namespace, "secret:private-name")];
  web.metadata.annotations = { "pulumi.com/skipAwait": "true" };
  const guarded = await GuardedStack.create({
    guard: { repairWriters: ["acme-console"], ignore: [{ kind: "Pod", until: "2001-01-01T00:00:00+01:00" }] },
    resources: resourcesOf({ web, hidden }),
  });
  const { stack } = guarded;
  succeeded(await guarded.run("up"));
  stack.write({ "plumbline.yaml": "# Ours\nignore:\n  - { kind: Deployment, path: spec.replcas }\n" });
  const cli = (...words: string[]) =>
    plumbline([...words, "--stack", stack.name], { cwd: stack.directory, env: stack.env });
  const state = JSON.stringify(await stack.export({ showSecrets: true }));
  const source = ["--state", path.join(tempDirectory({ "state.json": state }), "state.json")];

  for (const round of rounds(5, 3)) {
    await repairRest(source);
    await makeEdits(web, round);
    const left = await repairSubset(web, source, round);
    const reported = driftIn(await guarded.run("preview", { mode: "warn" }))
      .join("\n")
      .split("\n");
    for (const { path, by } of left)
      expect(reported.find((line) => line.includes(`${path}: `))).toMatch(by ? ` by ${by} ` : /^(?!.* by )/);
    expect(reported).toHaveLength(left.length);
  }

  await cluster.patch(configMap(namespace, "private-name"), { data: { a: "2" } }, { fieldManager: "kubectl-edit" });
  const accepted = await cli("accept", "deploy/web", "cm/private-name", "--reason", "sale", "--for", "4h");
  expect(accepted).toMatchObject({ code: 0, stderr: expect.stringContaining("its name is secret") });
  expect(accepted.text).not.toContain("private-name");
  const preview = succeeded(await guarded.run("preview"));
  expect([preview.changes, driftIn(preview)]).toEqual([{}, []]);
  expect(preview.diagnostics.map(({ message }) => message).filter((it) => it.includes("the ignore rule"))).toEqual([
    expect.stringMatching(/guard\(\): the ignore rule {kind: Pod} has expired/),
    expect.stringMatching(/plumbline.yaml:3: .*Did you mean "replicas"/),
  ]);

  // With only this object in view, a cluster that lacks it could pass for the wrong one.
  await cluster.delete(web);
  expect(await cli("repair", "deploy/web", "--yes")).toMatchObject({ code: 0 });
  await Promise.all([cluster.delete(web), cluster.delete(configMap(namespace, "private-name"))]);
  for (const words of [
    ["repair", "--yes"],
    ["accept", "--reason", "r"],
  ])
    expect(await cli(...words, "deploy/web")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/(wrong|right) cluster/),
    });
});

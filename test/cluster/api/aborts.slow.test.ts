// A rejection that nobody handles would end the host program, and only a process of its own shows one.
import { run } from "../../../dev/process";
import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { withHelmMarks } from "../../../sdk/kube/helm";
import { testCluster } from "../../support/cluster";
import { recordOf } from "../../support/helm";
import { Stack, succeeded } from "../../support/stack";
import { configMap, deployment } from "../cli/support";

const STEPS = 10;

const PROGRAM = `
  const { check, watch } = require("pulumi-plumbline/check");
  const calls = {
    check: (options) => check(options).catch((error) => { if (error !== options.signal.reason) throw error; }),
    watch: async (options) => { for await (const { event } of watch(options)) if (event === "drift") break; },
  };
  (async () => {
    for (const options of JSON.parse(process.argv[2])) {
      for (const call of Object.values(calls)) {
        const startedAt = performance.now();
        await call({ ...options, signal: new AbortController().signal });
        const whole = performance.now() - startedAt;
        for (let step = 0; step < ${STEPS}; step++)
          await call({ ...options, signal: AbortSignal.timeout(Math.round((whole * step) / ${STEPS})) });
      }
    }
    console.log("done");
  })();`;

test("an abort at any moment, with any source, leaves a program running and quiet, and then lets it end", async () => {
  const cluster = testCluster();
  const namespace = await cluster.namespace("aborts");
  const [web, chart] = [deployment(namespace, "web"), configMap(namespace, "chart")];
  const stack = await Stack.create({
    config: { "kubernetes:namespace": namespace },
    program: `new (require("@pulumi/kubernetes").core.v1.ConfigMap)("app", { metadata: { name: "app" } });`,
    files: { "main.js": PROGRAM, "app.yaml": formatYaml(web), "audit.log": "{}\n".repeat(20_000) },
  });
  succeeded(await stack.up());
  await cluster.create(web);
  await cluster.create(withHelmMarks(chart, { namespace, name: "chart" }), { fieldManager: "helm" });
  await cluster.create(recordOf(namespace, "chart", 1, { manifest: formatYaml(chart) }));
  await cluster.kubectl(["label", "configmap/app", "configmap/chart", "deployment/web", "team=blue"], { namespace });

  const options = [
    { filename: "app.yaml", auditLog: "audit.log" },
    { release: "*", namespace, undeclared: true },
    { stack: "*" },
  ];
  const { code, text } = await run(process.execPath, ["main.js", JSON.stringify(options)], {
    cwd: stack.directory,
    env: stack.env,
    signal: AbortSignal.timeout(400_000),
  });
  expect({ code, text }).toEqual({ code: 0, text: "done\n" });
});

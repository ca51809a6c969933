import { testCluster } from "../../support/cluster";
import { below, helmIn, shopChart } from "../../support/helm";
import { type Outcome, Stack, succeeded } from "../../support/stack";
import { reportOf } from "../cli/support";

/** The secret value that the chart puts into a variable. */
export const WORD = "quince-marmalade";
/** Secret configuration that no resource has. */
export const UNUSED = "medlar-jelly";

/** `inputs`, `options`, a values `file` and `guard` are configuration, and `guard: false` leaves the call out. */
const PROGRAM = `
const pulumi = require("@pulumi/pulumi");
const k8s = require("@pulumi/kubernetes");
const config = new pulumi.Config();
const [inputs = {}, options = {}, settings] = ["inputs", "options", "guard"].map((key) => config.getObject(key));
if (settings !== false) require("pulumi-plumbline").guard(settings);
const values = { size: 1, word: config.requireSecret("word"), ...inputs.values };
const namespace = config.require("namespace");
const valueYamlFiles = config.get("file") && [new pulumi.asset.StringAsset(config.get("file"))];
const args = { chart: "./chart", namespace, valueYamlFiles, ...inputs, values: inputs.values === null ? undefined : values };
if (config.get("late")) args.namespace = new k8s.core.v1.ConfigMap("late", { metadata: { namespace } }).id.apply(() => namespace);
const release = new k8s.helm.v3.Release(config.get("resource") ?? "web", args, options);
if (config.get("patch")) {
  const metadata = { name: "web", namespace, annotations: { "pulumi.com/patchForce": "true" } };
  const containers = [{ name: "app", image: "app:patched", env: [{ name: "PATCHED", value: "1" }] }];
  new k8s.apps.v1.DeploymentPatch("patch", { metadata, spec: { template: { spec: { containers } } } }, { dependsOn: release });
}
if (config.get("other")) new k8s.core.v1.ConfigMap("other", { metadata: { name: "other", namespace } });
`;

/** A stack with one Release of `shopChart`, deployed without the guard. */
export async function deployedShop(config: Record<string, unknown> = {}, files: Record<string, string> = {}) {
  const cluster = testCluster();
  const namespace = await cluster.namespace("release");
  const group = `${namespace}.example.com`;
  const stack = await Stack.create({
    program: PROGRAM,
    files: below("chart", { ...shopChart(group), ...files }),
    config: { namespace, ...config },
    secrets: { word: WORD, unused: UNUSED },
  });
  succeeded(await stack.up({ config: { guard: false } }));
  const helm = await helmIn(namespace, 4);
  const release = (await stack.export()).deployment.resources.find((it: any) => it.type.endsWith(":Release"));
  return {
    stack,
    namespace,
    group,
    helm,
    name: release.id.split("/")[1] as string,
    urn: release.urn as string,
    chart: `${stack.directory}/chart`,
    kubectl: (...args: string[]) => cluster.kubectl(args, { namespace }),
    /** The command line on the stack. `broken` has the kinds that are not clean. */
    async run(command: string, ...flags: string[]) {
      const report = await reportOf([command, "--stack", stack.name, ...flags], {
        cwd: stack.directory,
        env: stack.env,
      });
      const broken = report.objects.filter((it) => it.status !== "clean").map((it) => [it.kind, it.status]);
      return {
        ...report,
        broken: Object.fromEntries(broken),
        entry: report.objects.find((it) => it.kind === "Release"),
      };
    },
  };
}

/** The steps that change something, by type. */
export function stepsOf({ steps }: Outcome): Record<string, string> {
  const changing = Object.values(steps).filter(({ op, type }) => op !== "same" && !type.includes(":providers:"));
  return Object.fromEntries(changing.map(({ type, op }) => [type.split(":").at(-1), op]));
}

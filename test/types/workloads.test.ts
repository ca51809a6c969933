import path from "node:path";
import ts from "typescript";
import { repository } from "../../dev/process";
import { compile } from "../../dev/typescript";
import type { Kind } from "../../sdk/components/workloads/kinds";
import { renderWorkload } from "../../sdk/components/workloads/render";
import { valueAt } from "../../sdk/kube/object";
import { podSpecLocation } from "../../sdk/kube/kinds";

const KINDS: Kind[] = ["Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"];
const SAMPLE = path.join(repository, "sample.ts");
const calls = (containers: string) => [
  `plumbline.podSpec({ ${containers} });`,
  ...["Pod", ...KINDS].map(
    (kind) => `new plumbline.${kind}("a", { ${containers}${kind === "CronJob" ? ', schedule: "@daily"' : ""} });`,
  ),
];
const refused = [
  "containers: [{}]",
  'containers: [{ name: "a", env: { A: 1 } }]',
  'containers: [{ image: "a" }], initContainers: [{ name: "b" }]',
  'containers: [{ image: "a" }], sidecars: [{ name: "b" }]',
].flatMap(calls);
const taken = [
  'containers: [{ image: "a" }, { ...part, image: pulumi.output("b") }]',
  "containers: [part, native, pulumi.output(part), { image: perhaps }]",
].flatMap(calls);
const lines = [
  'import type * as k8s from "@pulumi/kubernetes";',
  'import * as pulumi from "@pulumi/pulumi";',
  'import * as plumbline from "pulumi-plumbline";',
  "const part: plumbline.ContainerArgs = { env: { A: 1 } };",
  "declare const native: k8s.types.input.core.v1.Container, perhaps: string | undefined;",
  "export type NativePod = k8s.types.input.core.v1.PodSpec;",
  ...KINDS.flatMap((kind) => [
    `export type Native${kind} = k8s.types.input.${/Job/.test(kind) ? "batch" : "apps"}.v1.${kind}Spec;`,
    `export type ${kind} = plumbline.${kind}Args;`,
  ]),
  ...refused,
  ...taken,
];
const program = compile([], new Map([[SAMPLE, lines.join("\n")]]));
const checker = program.getTypeChecker();
const file = program.getSourceFile(SAMPLE)!;

function keysOf(alias: string): string[] {
  const symbol = checker.getExportsOfModule(checker.getSymbolAtLocation(file)!).find(({ name }) => name === alias)!;
  return checker.getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol)).map(({ name }) => name);
}

test("a container with no image fails the type check, and one whose type may have it passes", () => {
  const lineOf = ({ start }: ts.Diagnostic) => lines[file.getLineAndCharacterOfPosition(start!).line];
  expect(program.getSemanticDiagnostics(file).map(lineOf)).toEqual(refused);
});

test.each(KINDS)("each native field of a %s, and of its Pod, has an argument that reaches it", (kind) => {
  const marked = keysOf(kind).filter((key) => !/^(name|containers|sidecars|securityPreset|\w+Metadata)$/.test(key));
  const containers = [{ name: "init", image: "a" }];
  const args = { ...Object.fromEntries(marked.map((key) => [key, { [key]: "given" }])), name: "a", containers };
  const object = renderWorkload(kind, { ...args, initContainers: containers });
  const keysAt = (at: readonly (string | number)[]) => Object.keys(valueAt(object, at) as object).sort();
  const without = (alias: string, ...refusedByServer: string[]) =>
    keysOf(alias)
      .filter((key) => !refusedByServer.includes(key))
      .sort();

  const isBatch = /Job/.test(kind);
  const podSpec = podSpecLocation({ apiVersion: isBatch ? "batch/v1" : "apps/v1", kind })!;
  expect(keysAt(["spec"])).toEqual(without(`Native${kind}`));
  expect(keysAt(podSpec)).toEqual(without("NativePod", isBatch ? "" : "activeDeadlineSeconds"));
  if (kind === "CronJob")
    expect(keysAt(["spec", "jobTemplate", "spec"])).toEqual(without("NativeJob", "selector", "manualSelector"));
});

import { readFileSync, rmSync } from "node:fs";
import path from "node:path";
import YAML from "js-yaml";
import ts from "typescript";
import { pathWith, repository, run } from "../../../dev/process";
import { kubernetesPrograms } from "../../../dev/toolchain/conda";
import { compile } from "../../../dev/typescript";
import { parseManifests } from "../../../sdk/input/manifests";
import { describeRef, refOf, type ObjectRef } from "../../../sdk/kube/object";
import { testCluster } from "../../support/cluster";
import { Stack, succeeded } from "../../support/stack";
import { asAdmin, reportOf } from "../cli/support";

/** The objects of an export as YAML. */
export function refsIn(yaml: string): ObjectRef[] {
  return parseManifests(yaml, "export").map(({ object }) => refOf(object));
}

export function compileErrors(program: string): string[] {
  const name = path.join(repository, "exported.ts");
  const compiled = compile([], new Map([[name, program]]));
  const file = compiled.getSourceFile(name)!;
  return [...compiled.getSyntacticDiagnostics(file), ...compiled.getSemanticDiagnostics(file)].map((error) => {
    const { line } = file.getLineAndCharacterOfPosition(error.start ?? 0);
    return `${line + 1}: ${ts.flattenDiagnosticMessageText(error.messageText, " ").slice(-400)}`;
  });
}

/** Runs the command that an export has told its user to run. `config` is what the stack then has. */
export async function runAdvice(stack: Stack, { stdout, stderr }: { stdout: string; stderr: string }) {
  const program = /Save it as (\S+),/.exec(stderr)?.[1] ?? "index.ts";
  stack.write({ [program]: stdout });
  const command = /^ {2}(sed .*)$/m.exec(stderr)?.[1] ?? "true";
  const PATH = `${stack.env.PATH}${path.delimiter}${pathWith(await kubernetesPrograms())}`;
  const env = { ...stack.env, PATH, KUBECACHEDIR: path.join(testCluster().directory, "kubectl-cache") };
  const finished = await run("sh", ["-c", command], { cwd: stack.directory, env });
  rmSync(path.join(stack.directory, program));
  const file = readFileSync(path.join(stack.directory, `Pulumi.${stack.name}.yaml`), "utf8");
  return { ...finished, config: (YAML.load(file) as { config: Record<string, unknown> }).config };
}

/** All that the objects have but their status and bookkeeping, and which Pods run beside them. */
async function configurationOf(refs: ObjectRef[]) {
  const cluster = testCluster();
  const objects = refs.map(async (ref) => {
    const { metadata, ...body } = await cluster.get(ref);
    const rest = { ...metadata, managedFields: undefined, resourceVersion: undefined };
    return [describeRef(ref), { ...body, metadata: rest, status: undefined }];
  });
  const pods = [...new Set(refs.flatMap(({ namespace }) => namespace ?? []))].map(async (namespace) => {
    const { items } = await cluster.request("GET", `/api/v1/namespaces/${namespace}/pods`);
    return [`Pods of ${namespace}`, items.map(({ metadata }: any) => metadata.uid)];
  });
  return Object.fromEntries(await Promise.all([...objects, ...pods]));
}

/** Exports a selection, and expects its program to import every object, change nothing, and leave nothing to report. */
export async function adopt(args: string[], diffArgs: string[] = []) {
  const [manifests, exported] = await Promise.all(
    ["yaml", "ts"].map(async (format) => succeeded(await asAdmin(["export", ...args, "-o", format]))),
  );
  const refs = refsIn(manifests.stdout);
  const stack = await Stack.create({ program: exported.stdout });
  const { config, text } = succeeded(await runAdvice(stack, exported));
  const before = await configurationOf(refs);
  // With its preview, whose dry runs can conflict where the update would not.
  const up = succeeded(await stack.up({ config, args: ["--skip-preview=false"] }));
  expect(await configurationOf(refs)).toEqual(before);
  const steps = Object.values(up.steps).filter(({ type }) => !type.startsWith("pulumi:"));
  expect(steps).toHaveLength(refs.length);

  const preview = succeeded(await stack.preview({ config }));
  expect([preview.changes, preview.diagnostics]).toEqual([{}, []]);
  const diff = ["diff", "--stack", stack.name, "--undeclared", ...diffArgs];
  const { objects } = await reportOf(diff, { cwd: stack.directory, env: stack.env });
  expect(objects.filter(({ status }) => status !== "clean")).toEqual([]);
  return { ...exported, refs, stack, config, up, printed: [manifests.text, exported.text, text].join("\n") };
}

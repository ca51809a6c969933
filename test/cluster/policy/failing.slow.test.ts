import { Stack } from "../../support/stack";
import { startOpa, type Opa } from "./opa";

let opa: Opa;
beforeAll(async () => {
  opa = await startOpa({ policies: { all: 'package kubernetes.placement\nerrors contains "closed"' } });
});
afterAll(() => opa?.stop());

async function errorsOf(statement: string): Promise<string[]> {
  const stack = await Stack.create({
    program: `
      import { Worker } from "node:worker_threads";
      import * as k8s from "@pulumi/kubernetes";
      import * as pulumi from "@pulumi/pulumi";
      import * as plumbline from "pulumi-plumbline";
      // A program that hangs runs no timer of its own, and would take all memory.
      new Worker('setTimeout(() => process.kill(process.pid, "SIGKILL"), 45_000)', { eval: true }).unref();
      ${statement};`,
  });
  const { code, diagnostics } = await stack.preview();
  expect(code).not.toBe(0);
  return diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);
}

const CHAIN = ".apply((it) => it)".repeat(8);

test.each([
  ["a resource", 'new k8s.core.v1.ConfigMap("app", {})'],
  ["a resource whose output is exported", 'export const it = new k8s.core.v1.ConfigMap("app", {}).metadata'],
  ["a workload", `export const it = new plumbline.Job("app", { containers: [{ image: "app:1" }] }).name${CHAIN}`],
])("the denial of %s is all that a program prints", async (_, statement) => {
  expect(await errorsOf(`plumbline.enforceSchedulingPolicy({ url: "${opa.url}" }); ${statement}`)).toEqual([
    expect.stringMatching(/^\w+ default\/app is denied by the scheduling policy: reason\(s\): closed$/),
  ]);
});

test("bad arguments inside an apply are printed too", async () => {
  const errors = await errorsOf(
    'export const it = pulumi.output(1).apply(() => new plumbline.Job("app", { containers: [] }).name)',
  );
  expect(errors).toEqual([expect.stringContaining('Job "app": containers')]);
});

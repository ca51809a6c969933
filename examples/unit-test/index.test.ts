// Under Pulumi's mocks the guard and the components read no cluster. Run this with: npm test -- examples/unit-test
import { beforeAll, expect, it } from "@jest/globals";
import type * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";

let spec: k8s.types.output.core.v1.PodSpec;

beforeAll(async () => {
  await pulumi.runtime.setMocks({
    newResource: ({ name, inputs }) => ({ id: name, state: inputs }),
    call: ({ inputs }) => inputs,
  });
  // The program runs when it is loaded, so the mocks come first.
  const { worker } = await import("./index.js");
  spec = await new Promise((resolve) => worker.pod.spec.apply(resolve));
});

it("does not run as root", () => {
  expect(spec.securityContext.runAsNonRoot).toBe(true);
});

it("reads the orders queue", () => {
  expect(spec.containers[0]?.env).toEqual([{ name: "QUEUE", value: "orders" }]);
});

import { waitForCrdStatus } from "../../../sdk/guard/hooks/wait-for-crd";

const names = { kind: "Gadget", plural: "gadgets" };
const crd = (resourceVersion: string, acceptedNames: object) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "gadgets.example.com", resourceVersion },
  spec: { names },
  status: { acceptedNames },
});

test("a repaired CRD is read until its names are accepted and it has stopped changing", async () => {
  const patched = crd("1", { ...names, shortNames: ["byhand"] });
  const answers = [patched, crd("2", names), crd("2", names), crd("3", names)];
  await waitForCrdStatus({ get: async () => answers.shift() } as any, patched);
  expect(answers).toEqual([crd("3", names)]);
});

import { FATE_KEY, testCluster, waitFor } from "../../support/cluster";
import { installCrd, schemalessCrd } from "../../support/crds";
import { Stack, succeeded } from "../../support/stack";
import { deployment, programOf } from "./manifests";

const cluster = testCluster();

test("a timeout names the CRD and shows the operator's state, and the next up carries on", async () => {
  const namespace = await cluster.namespace("late", { [FATE_KEY]: "pending" });
  const group = `${namespace}.example.com`;
  const crd = schemalessCrd(`gauges.${group}`, "Gauge", ["v1"]);
  const gauge = { apiVersion: `${group}/v1`, kind: "Gauge", metadata: { name: "main" } };
  const operator = deployment("stuck");
  const args = {
    namespace,
    operator: [{ ...operator, metadata: { ...operator.metadata, annotations: { "pulumi.com/skipAwait": "true" } } }],
    installsCrds: [crd.metadata.name],
    crdTimeoutSeconds: 2,
    resources: [gauge],
  };
  const stack = await Stack.create({ program: programOf(args) });

  // Two seconds may be too few for the controllers to make the Pod, so its state is read from a second run.
  expect((await stack.up()).text).toContain("did not install its CRDs");
  const pods = () => cluster.kubectl(["get", "pods"], { namespace });
  await waitFor("the operator's Pod", async () => (await pods()).includes("ImagePullBackOff"));
  const { code, text } = await stack.up();
  expect(code).not.toBe(0);
  expect(text).toContain(`did not install its CRDs within 2s: CRD gauges.${group} does not exist.`);
  expect(text).toContain(`Deployment ${namespace}/stuck: 0 of 1 ready`);
  expect(text).toMatch(/Pod stuck-\S+: Pending; container manager ImagePullBackOff/);
  expect(text).not.toMatch(/leak/);

  // Running the program for a destroy must not wait for a CRD that never came.
  const destroy = succeeded(await stack.pulumi(["destroy", "--run-program", "--preview-only"]));
  expect(destroy.text).not.toContain("Waiting");

  // Only the cluster can say that this kind has no namespace.
  await installCrd(cluster, { ...crd, spec: { ...(crd.spec as object), scope: "Cluster" } });
  expect(succeeded(await stack.up()).changes).toEqual({ "Gauge app-main": "create" });
  const stored = (await stack.export()).deployment.resources.find(({ type }: any) => type.endsWith(":Gauge"));
  expect(stored.inputs.metadata.namespace).toBeUndefined();
});

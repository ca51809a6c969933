import { FATE_KEY, testCluster } from "../../support/cluster";
import { installCrds } from "../../support/crds";
import { Stack, succeeded } from "../../support/stack";
import { deployment, programOf } from "./manifests";

const cluster = testCluster();

test("a workload's timeout and the CRDs' each make the phase Failed, from the first installation on", async () => {
  const [namespace] = await Promise.all([
    cluster.namespace("phase"),
    installCrds(cluster, ["applications.app.k8s.io"]),
  ]);
  const application = { apiVersion: "app.k8s.io/v1beta1", kind: "Application", namespace, name: "app" };
  const stuck: any = deployment("operator");
  stuck.spec.template.metadata.annotations = { [FATE_KEY]: "pending" };
  const stack = await Stack.create({ program: "" });
  const upWith = async (more: object) => {
    stack.setProgram(programOf({ namespace, operator: [deployment("operator")], application: {}, ...more }));
    const { code, text } = await stack.up();
    return { failed: code !== 0, text, phase: (await cluster.get(application)).spec.assemblyPhase };
  };
  const failure = (words: string) => ({ failed: true, phase: "Failed", text: expect.stringContaining(words) });
  const success = { failed: false, phase: "Succeeded", text: expect.not.stringContaining("drift") };
  const noCrd = { installsCrds: [`nevers.${namespace}.example.com`], crdTimeoutSeconds: 1 };

  expect(await upWith({ operator: [{ manifest: stuck, timeoutSeconds: 2 }] })).toEqual(failure("timed out waiting"));
  expect(await upWith({})).toEqual(success);
  for (let round = 0; round < 2; round++) {
    expect(await upWith(noCrd)).toEqual(failure("did not install its CRDs"));
    expect(await upWith({})).toEqual(success);
  }
  expect(succeeded(await stack.preview({ args: ["--expect-no-changes"] })).diagnostics).toEqual([]);

  // The error hooks in the state must not make a removal need the program.
  succeeded(await stack.destroy());
  expect(await cluster.get(application)).toBeUndefined();
});

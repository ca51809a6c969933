import { testCluster } from "../../support/cluster";
import { installCrds } from "../../support/crds";
import { Stack, succeeded } from "../../support/stack";
import { programOf } from "./manifests";

const cluster = testCluster();

test("the phase is Failed while an object is not ready, and Succeeded after a good run", async () => {
  const [namespace] = await Promise.all([
    cluster.namespace("phase"),
    installCrds(cluster, ["applications.app.k8s.io"]),
  ]);
  const application = { apiVersion: "app.k8s.io/v1beta1", kind: "Application", namespace, name: "app" };
  const phase = async () => (await cluster.get(application)).spec.assemblyPhase;
  const settings = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings" } };
  const programWith = (entry: object) =>
    programOf({ namespace, operator: [{ manifest: settings, ...entry }], application: {} });

  const stack = await Stack.create({ program: programWith({}) });
  succeeded(await stack.up());
  expect(await phase()).toBe("Succeeded");

  stack.setProgram(programWith({ waitFor: "Ready", timeoutSeconds: 1 }));
  const { code, text } = await stack.up();
  expect(code).not.toBe(0);
  expect(text).toContain("timed out waiting for the condition");
  expect(await phase()).toBe("Failed");

  // Were the phase taken for drift, this mode would stop the run.
  stack.setProgram(programWith({}));
  expect(succeeded(await stack.up({ env: { PLUMBLINE_MODE: "fail" } })).diagnostics).toEqual([]);
  expect(await phase()).toBe("Succeeded");
});

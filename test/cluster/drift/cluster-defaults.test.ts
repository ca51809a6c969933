import { Checker } from "../../../sdk/check/checker";
import { connect } from "../../../sdk/cluster/cluster";
import { startTestCluster, waitFor } from "../../support/cluster";
import { claim, pod } from "../../support/objects";

// Default classes reach every namespace, so this has a control plane of its own.
it("knows the default StorageClass, IngressClass and PriorityClass, and a new Node's taint, in a copy and with no dry run", async () => {
  const cluster = await startTestCluster();
  try {
    const namespace = await cluster.namespace("defaults");
    const marked = (name: string, type: string) => ({
      name,
      annotations: { [`${type}.kubernetes.io/is-default-class`]: String(name === "usual") },
    });
    for (const name of ["usual", "other"]) {
      await cluster.create({
        apiVersion: "storage.k8s.io/v1",
        kind: "StorageClass",
        metadata: marked(name, "storageclass"),
        provisioner: "example.com/none",
      });
      await cluster.create({
        apiVersion: "networking.k8s.io/v1",
        kind: "IngressClass",
        metadata: marked(name, "ingressclass"),
        spec: { controller: "example.com/none" },
      });
      await cluster.create({
        apiVersion: "scheduling.k8s.io/v1",
        kind: "PriorityClass",
        metadata: { name },
        value: 5,
        globalDefault: name === "usual",
      });
    }
    const backend = { service: { name: "app", port: { number: 80 } } };
    const declarations: [any, string][] = [
      [claim(namespace, "app"), "storageClassName"],
      [
        {
          apiVersion: "networking.k8s.io/v1",
          kind: "Ingress",
          metadata: { namespace, name: "app" },
          spec: { defaultBackend: backend },
        },
        "ingressClassName",
      ],
      [pod(namespace, "app"), "priorityClassName"],
    ];
    const kubeconfig = await cluster.kubeconfigFor({
      namespace,
      clusterRules: [{ apiGroups: ["*"], resources: ["*"], verbs: ["get", "list"] }],
    });
    const check = async (object: any) =>
      (
        await new Checker(await connect({ kubeconfig }), { policy: {}, today: "" }).check({
          object,
          origin: { kind: "manifest" },
        })
      ).result;

    for (const [object, key] of declarations) {
      await waitFor(`the default ${key}`, async () => (await cluster.create(object, { dryRun: true })).spec[key]);
      const outcomes = [];
      for (const name of ["usual", "other"]) {
        const declared = { ...object, metadata: { ...object.metadata, name } };
        await cluster.create(
          { ...declared, spec: { ...object.spec, [key]: name } },
          { fieldManager: "kubectl-create" },
        );
        outcomes.push((await check(declared)).drift.map(({ path }) => path));
      }
      expect(outcomes).toEqual([[], [`spec.${key}`]]);
    }

    const node = {
      apiVersion: "v1",
      kind: "Node",
      metadata: { name: "spare" },
      spec: { taints: [{ key: "spare", effect: "NoSchedule" }] },
    };
    await cluster.create(node, { fieldManager: "kubectl-create" });
    expect(await check(node)).toMatchObject({
      status: "clean",
      ignored: expect.arrayContaining([expect.objectContaining({ reason: "a new Node's taint" })]),
    });
  } finally {
    await cluster.stop();
  }
});

import { waitFor } from "../../support/cluster";
import { succeeded } from "../../support/stack";
import { apiVersionOf, asComponent, KINDS, manifest, said, stepsOf, workload, workloadStack } from "./workloads";

test("each kind is created, imported from kubectl and moved in from a plain resource, with no rollout", async () => {
  const stack = await workloadStack();
  const named = (prefix: string) => KINDS.map((kind) => manifest(kind, `${prefix}-${kind.toLowerCase()}`));
  const byExpression = manifest("Deployment", "expression", {
    selector: { matchExpressions: [{ key: "app", operator: "In", values: ["expression"] }] },
  });
  byExpression.spec.template.metadata.name = "template";
  const [applied, plain] = [[...named("applied"), byExpression], named("plain")];
  await stack.kubectl(["apply", "--filename=-"], { apiVersion: "v1", kind: "List", items: applied });
  const namesakes = (args = {}) => KINDS.map((kind) => workload(kind, "web", kind === "Deployment" ? args : {}));
  stack.declare([...plain.map((raw) => ({ raw })), ...namesakes()]);
  succeeded(await stack.up());

  const pods = await stack.list("pods");
  for (const kind of ["Deployment", "StatefulSet", "DaemonSet", "Job"]) {
    const wanted = Object.entries((await stack.live(kind, "web")).spec.selector.matchLabels);
    expect(pods.filter(({ metadata }) => wanted.every(([key, it]) => metadata.labels[key] === it))).toHaveLength(1);
  }
  // An autoscaler has no metrics here, so its write is made for it.
  await stack.kubectl(["autoscale", "deployment/web", "--max=5"]);
  await stack.kubectl(["scale", "deployment/web", "--replicas=3"]);
  await waitFor("the new replicas", async () => (await stack.live("Deployment", "web")).status.readyReplicas === 3);
  const before = await stack.identities();

  const adopted = [
    ...applied.map((it) => asComponent(it, { import: `${stack.namespace}/${it.metadata.name}` })),
    ...plain.map((it) => asComponent(it, { aliases: [{ type: `kubernetes:${apiVersionOf(it.kind)}:${it.kind}` }] })),
  ];
  stack.declare([...adopted, ...namesakes()]);
  const adoption = succeeded(await stack.up());
  expect(stepsOf(adoption)).toEqual(
    Object.fromEntries(applied.map((it) => [`${it.kind} ${it.metadata.name}`, "import"])),
  );
  expect(said(adoption, "warning")).toEqual([]);
  expect(await stack.identities()).toEqual(before);

  // A later update leaves the autoscaler's replicas, and undoes a hand edit although nothing calls guard().
  await stack.kubectl(["set", "env", "daemonset/web", "DEBUG=1"]);
  stack.declare([...adopted, ...namesakes({ containers: [{ image: "app:2" }] })]);
  expect(stepsOf(succeeded(await stack.up({ args: ["--refresh"] })))).toEqual({
    "Deployment web": "update",
    "DaemonSet web": "update",
  });
  expect((await stack.live("Deployment", "web")).spec.replicas).toBe(3);
  expect((await stack.live("DaemonSet", "web")).spec.template.spec.containers[0].env).toBeUndefined();
});

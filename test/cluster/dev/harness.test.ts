import { FATE_KEY, NODE_NAME, testCluster, waitFor } from "../../support/cluster";

const cluster = testCluster();
const spec = { restartPolicy: "Never", containers: [{ name: "app", image: "app:1" }] };
let namespace: string;

beforeAll(async () => {
  namespace = await cluster.namespace("node");
});

const createPod = (name: string, annotations = {}) =>
  cluster.create({ apiVersion: "v1", kind: "Pod", metadata: { name, namespace, annotations }, spec });

const started = (pod: any) =>
  waitFor("the Pod's status", async () => {
    const live = await cluster.get(pod);
    return live.status.startTime && live;
  });

describe("the simulated node", () => {
  it("binds a Pod, makes it ready and finishes its deletion", async () => {
    const pod = await started(await createPod("plain"));
    expect(pod.spec.nodeName).toBe(NODE_NAME);
    expect(pod.status.conditions).toContainEqual(expect.objectContaining({ type: "Ready", status: "True" }));
    await cluster.delete(pod);
    await waitFor("the deletion", async () => !(await cluster.get(pod)));
  });

  it("completes a Job", async () => {
    const metadata = { name: "once", namespace };
    const job = await cluster.create({ apiVersion: "batch/v1", kind: "Job", metadata, spec: { template: { spec } } });
    expect(await waitFor("the Job", async () => (await cluster.get(job)).status.succeeded)).toBe(1);
  });

  it("leaves a Pod unbound or pending when asked to", async () => {
    const unbound = await createPod("unbound", { [FATE_KEY]: "unbound" });
    const pending = await started(await createPod("pending", { [FATE_KEY]: "pending" }));
    expect(pending.status.containerStatuses[0].state.waiting.reason).toBe("ImagePullBackOff");
    expect((await cluster.get(unbound)).spec.nodeName).toBeUndefined();
  });
});

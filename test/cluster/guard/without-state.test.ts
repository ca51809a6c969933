import { testCluster } from "../../support/cluster";
import { driftIn, GuardedStack, resourcesOf, uidsOf } from "../../support/guarded-stack";
import { configMap, deployment, pod } from "../../support/objects";
import { succeeded } from "../../support/stack";

const cluster = testCluster();

// The engine then refuses the call, as one without the function would.
const UNREADABLE = `
  const monitor = pulumi.runtime.getMonitor();
  const send = monitor.makeUnaryRequest.bind(monitor);
  monitor.makeUnaryRequest = (method, serialize, deserialize, request, ...rest) => {
    if (request.getTok?.().endsWith(":readStackResourceOutputs")) request.setTok("pulumi:pulumi:absent");
    return send(method, serialize, deserialize, request, ...rest);
  };`;

it("where the state cannot be read, reports drift, writes nothing, and deploys the program", async () => {
  const namespace = await cluster.namespace("stateless");
  const resources = resourcesOf({
    cfg: configMap(namespace, "cfg"),
    auto: configMap(namespace),
    web: pod(namespace, "web"),
    api: deployment(namespace, "api"),
  });
  const stack = await GuardedStack.create({ guard: {}, resources });
  succeeded(await stack.run("up"));
  const edited = await cluster.patch(stack.object("cfg"), { data: { extra: "1" } });
  const before = await stack.allLive();

  stack.program.prelude = UNREADABLE;
  stack.object("api").spec.replicas = 0;
  const up = succeeded(await stack.run("up"));
  expect(up.text).toContain("The stack's state could not be read, so Plumbline writes and repairs nothing");
  expect([up.changes, driftIn(up)]).toEqual([{ "Deployment api": "update" }, [expect.stringContaining("data.extra")]]);
  const after = await stack.allLive();
  expect([after.cfg, after.api.spec.replicas, uidsOf(after)]).toEqual([edited, 0, uidsOf(before)]);

  stack.program.prelude = undefined;
  expect(succeeded(await stack.run("up")).changes).toEqual({ "ConfigMap cfg": "update" });
});

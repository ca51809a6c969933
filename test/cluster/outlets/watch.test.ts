import path from "node:path";
import { kubeconfigText } from "../../../dev/cluster/api";
import { testCluster } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { startReceiver } from "../../support/receiver";
import { documentedYaml } from "../cli/support";
import { deployDocumentedWatcher } from "./deployment";
import { startCommand, stoppedAfterTest } from "./support";

const cluster = testCluster();

test("the Deployment of docs/watch.md tells of an edit on every outlet, with its least role", async () => {
  const { shop, token, args, container } = await deployDocumentedWatcher();
  const receiver = stoppedAfterTest(await startReceiver());
  const kubeconfig = kubeconfigText({ server: cluster.server, ca: cluster.ca, token });
  const env = {
    KUBECONFIG: path.join(tempDirectory({ kubeconfig }), "kubeconfig"),
    PLUMBLINE_WEBHOOK_URL: receiver.url,
  };
  const watcher = startCommand([...args, "-o", "ndjson"], env);
  expect(await watcher.next()).toMatchObject({ event: "ready", summary: { clean: 3 } });
  for (const probe of [container.readinessProbe, container.livenessProbe])
    expect(await watcher.page(probe.httpGet.path)).toEqual({ status: 200, body: "ok\n" });

  await cluster.kubectl(["set", "env", "deployment/web", "NOTE=<!channel> @here"], { namespace: shop });
  const { event, object } = await watcher.next();
  expect([event, object.kind, object.drift[0].by]).toEqual(["drift", "Deployment", "kubectl-set"]);
  expect(JSON.parse((await watcher.page("/report")).body).objects).toContainEqual(object);
  const metrics = (await watcher.page("/metrics")).body;
  expect(metrics).toContain('plumbline_objects{source="prod-eu",status="drifted"} 1');
  for (const [name] of documentedYaml("alert:", "watch.md").matchAll(/plumbline_\w+/g))
    expect(metrics).toContain(`\n${name}{source="prod-eu"`);

  await cluster.kubectl(["set", "env", "deployment/web", "NOTE-"], { namespace: shop });
  expect(await watcher.next()).toMatchObject({ event: "resolved", object: { status: "clean" } });
  expect(await watcher.stop()).toBe(0);
  expect(watcher.events()).toHaveLength(3);
  expect(watcher.output.stderr).toMatch(/^note: Listening on http:\/\/127\.0\.0\.1:\d+\n$/);
  const messages = receiver.accepted.map(({ body }) => JSON.parse(body).text).join("\n");
  expect(messages).toMatch(/Watching 3 objects.*web: drifted.*&lt;!channel&gt; \\u0040here.*web: resolved/s);
});

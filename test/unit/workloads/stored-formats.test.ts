import { CronJob, DaemonSet, Deployment, Job, StatefulSet } from "../../../sdk";
import { underMocks } from "../../support/mocks";
// These texts are in users' stacks and in selectors, which cannot change. A new expected value would replace their workloads.

const containers = [{ image: "app" }];

test("tokens, child names and made selectors stay as they are", async () => {
  const { resources, object } = await underMocks(() => {
    for (const Workload of [Deployment, StatefulSet, DaemonSet, Job]) new Workload("web", { containers });
    new CronJob("web", { containers, schedule: "@daily" });
    new Deployment("long", { containers, name: "a".repeat(64) });
  });
  const web = resources.filter(({ name }) => name === "web").map(({ type }) => type);
  expect(web.sort()).toEqual([
    ...["DaemonSet", "Deployment", "StatefulSet"].map((kind) => `kubernetes:apps/v1:${kind}`),
    ...["CronJob", "Job"].map((kind) => `kubernetes:batch/v1:${kind}`),
    ...["CronJob", "DaemonSet", "Deployment", "Job", "StatefulSet"].map((kind) => `plumbline:index:${kind}`),
  ]);
  expect(["Deployment", "StatefulSet", "DaemonSet"].map((kind) => object(kind, "web").spec.selector)).toEqual([
    { matchLabels: { "plumbline/deployment": "web" } },
    { matchLabels: { "plumbline/statefulset": "web" } },
    { matchLabels: { "plumbline/daemonset": "web" } },
  ]);
  expect(object("Deployment", "long").spec.selector.matchLabels).toEqual({
    "plumbline/deployment": `${"a".repeat(52)}_659184ac81`,
  });
});

import { testCluster, waitFor } from "../../support/cluster";
import { succeeded } from "../../support/stack";
import { KINDS, manifest, said, workload, workloadStack } from "./workloads";

const limited = (cpu: string) => ({ resources: { limits: { cpu } } });
const sized = (cpu: string, image = "app:1") => ({ containers: [{ image, ...limited(cpu) }] });
const atMost = (cpu: string) => ({ limits: [{ type: "Container", max: { cpu } }] });
const named = (messages: string[]) =>
  messages.flatMap((it) => /^\w+ (?:"|[\w-]+\/)([\w-]+)/.exec(it)?.[1] ?? []).sort();

test("a LimitRange stops what needs new Pods, and only warns of the rest, once each", async () => {
  const stack = await workloadStack();
  const range = await stack.add("LimitRange", "limits", atMost("2"));
  const plain = (name: string, image: string) => ({
    raw: manifest("Deployment", name, {}, { image, ...limited("2") }),
  });
  const existing = (isChanged: boolean) => [
    workload("Deployment", "stays", sized("2")),
    workload("Deployment", "rolls", sized("2", isChanged ? "app:2" : "app:1")),
    workload("Deployment", "grows", { ...sized("2"), replicas: isChanged ? 2 : 1 }),
    workload("Deployment", "shrinks", { ...sized("2"), replicas: isChanged ? 1 : 2 }),
    workload("CronJob", "wakes", { ...sized("2"), suspend: !isChanged }),
    plain("plain-stays", "app:1"),
    plain("plain-rolls", isChanged ? "app:2" : "app:1"),
  ];
  stack.declare(existing(false), { limitCheck: "fail" });
  expect(said(succeeded(await stack.up()), "warning")).toEqual([]);
  await testCluster().patch(range, { spec: atMost("1") });

  stack.declare(
    [
      ...existing(true),
      ...KINDS.map((kind) => workload(kind, kind.toLowerCase(), sized("2"))),
      workload("Deployment", "fits", sized("1")),
      workload("Deployment", "none", { ...sized("2"), replicas: 0 }),
      workload("Job", "suspended", { ...sized("2"), suspend: true }),
      workload("Deployment", "warned", { ...sized("2"), limitCheck: "warn" }),
      plain("plain-new", "app:1"),
    ],
    { limitCheck: "fail" },
  );
  const preview = await stack.preview();
  expect(preview.code).not.toBe(0);
  expect(named(said(preview, "error"))).toEqual(
    [...KINDS.map((kind) => kind.toLowerCase()), "rolls", "grows", "wakes", "plain-rolls", "plain-new"].sort(),
  );
  expect(named(said(preview, "warning"))).toEqual(["none", "plain-stays", "shrinks", "stays", "suspended", "warned"]);
  expect(preview.text).toContain("a cpu limit of 2, above the max of 1 per Container");
});

test("a ResourceQuota warns of replicas and surges that do not fit, and not of Pods that it counts already", async () => {
  const stack = await workloadStack();
  await stack.add("LimitRange", "limits", { limits: [{ type: "Container", defaultRequest: { cpu: "500m" } }] });
  const quota = await stack.add("ResourceQuota", "compute", { hard: { "requests.cpu": "2" } });
  const used = async () => (await testCluster().get({ ...quota, ...quota.metadata })).status.used?.["requests.cpu"];
  await waitFor("the quota's status", used);
  const full = [workload("Deployment", "web", { replicas: 3 }), workload("StatefulSet", "db")];
  stack.declare([full[0]!]);
  succeeded(await stack.up());
  await waitFor("the quota's usage", async () => (await used()) === "1500m");

  stack.declare([
    ...full,
    workload("Job", "wide", { parallelism: 2 }),
    workload("Deployment", "surges"),
    workload("DaemonSet", "agent"),
  ]);
  const { effective } = await stack.outputs();
  expect(effective.web.containers.main.requests.cpu).toEqual({
    value: "500m",
    source: "LimitRange",
    limitRange: "limits",
  });
  expect(said(succeeded(await stack.preview()), "warning").sort()).toEqual([
    expect.stringMatching(/^Deployment "surges": ResourceQuota "compute" has no room for the surge .* never finish/),
    expect.stringMatching(/^Job "wide": ResourceQuota "compute" has room for 1 of its 2 Pods/),
  ]);
});

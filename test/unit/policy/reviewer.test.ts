import type { Cluster } from "../../../sdk/cluster/cluster";
import type { Decision } from "../../../sdk/policy/decision";
import { PolicyLookup } from "../../../sdk/policy/policy-namespace";
import { Reviewer, type Engine, type Review, type Surroundings } from "../../../sdk/policy/reviewer";

function fakeCluster(configMaps: string[] | Error = [], defaultNamespace = "shop") {
  return {
    server: "https://cluster.test",
    defaultNamespace,
    resolve: async ({ kind }: any) => (kind === "Widget" ? undefined : { namespaced: kind !== "Namespace" }),
    list: jest.fn(async () => {
      if (configMaps instanceof Error) throw configMaps;
      return configMaps.map((name) => ({ metadata: { name } }));
    }),
    create: jest.fn(async (event: any) => event),
  };
}

function setUp({
  decision = {} as Partial<Decision>,
  preview = false,
  known = true,
  engine = {} as Partial<Engine>,
  secrets = undefined as Surroundings["secrets"],
} = {}) {
  const ask = jest.fn(async (input: any) => (void input, { errors: [], annotations: {}, ...decision }));
  const warnings: string[] = [];
  const reviewer = new Reviewer({
    engine: async () => (known ? { ask, policy: async () => ({ why: "it shows no rules" }), ...engine } : undefined),
    preview,
    mocked: false,
    secrets,
    warn: (message) => warnings.push(message),
  });
  const review = (clusters: unknown[], rest: Partial<Review> = {}) =>
    reviewer.review({
      name: "resource",
      object: { apiVersion: "v1", kind: "Pod", metadata: { name: "web", namespace: "prod" } },
      secrets: [],
      hasUnknowns: false,
      clusters: async () => clusters as Cluster[],
      ...rest,
    });
  return { ask, warnings, review };
}

describe("a denial", () => {
  const decision = { errors: ["too big", "no owner"] };

  test("gives every reason and records a Warning Event", async () => {
    const cluster = fakeCluster();
    await expect(setUp({ decision }).review([cluster])).rejects.toThrow(
      "Pod prod/web is denied by the scheduling policy: reason(s): too big; no owner",
    );
    expect(cluster.create.mock.calls.map(([event]) => event)).toMatchObject([
      {
        kind: "Event",
        metadata: { namespace: "prod" },
        type: "Warning",
        source: { component: "schedulingpolicy" },
        involvedObject: { apiVersion: "v1", kind: "Pod", namespace: "prod", name: "web" },
        message: "reason(s): too big; no owner",
      },
    ]);
  });

  test("writes nothing in a preview", async () => {
    const cluster = fakeCluster();
    await expect(setUp({ decision, preview: true }).review([cluster])).rejects.toThrow("too big");
    expect(cluster.create).not.toHaveBeenCalled();
  });

  test("stands when its Event cannot be written", async () => {
    const cluster = { ...fakeCluster(), create: () => Promise.reject(new Error("forbidden")) };
    const { review, warnings } = setUp({ decision });
    await expect(review([cluster])).rejects.toThrow("too big");
    expect(warnings).toEqual(["Pod prod/web: the denial's Event was not recorded: forbidden"]);
  });

  test("shows neither a secret name nor a control character", async () => {
    const cluster = fakeCluster();
    const { review } = setUp({ decision: { errors: ["\u001b[2Jno"] } });
    await expect(review([cluster], { secrets: [["metadata", "name"]] })).rejects.toThrow(
      "Pod prod/resource is denied by the scheduling policy: reason(s): \\u001b[2Jno",
    );
    expect(JSON.stringify(cluster.create.mock.calls)).not.toContain("web");
  });
});

test("an admission records no Event, and an echoed mask does not replace a secret annotation", async () => {
  const cluster = fakeCluster();
  const { review } = setUp({ decision: { annotations: { key: "[secret]", tier: "gold" } }, secrets: "warn" });
  const object = {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "a", annotations: { key: "hunter2", tier: "tin" } },
  };
  expect(await review([cluster], { object, secrets: [["metadata", "annotations", "key"]] })).toEqual({ tier: "gold" });
  expect(cluster.create).not.toHaveBeenCalled();
});

describe("where the engine shows no rules", () => {
  const containers = [{ env: [{ name: "PW", value: "hunter2" }] }];
  const object = { apiVersion: "v1", kind: "Pod", metadata: { name: "a", labels: { pci: "1" } }, spec: { containers } };
  const whole = { object, secrets: [["spec", "containers"]] };
  const variable = { object, secrets: [["spec", "containers", 0, "env", 0, "value"]] };

  test("a part that is secret as a whole is denied, or on request announced", async () => {
    await expect(setUp().review([fakeCluster()], whole)).rejects.toThrow(
      "could depend on spec.containers, which is secret, and it shows no rules",
    );
    const { review, warnings } = setUp({ secrets: "warn" });
    await review([fakeCluster()], whole);
    expect(warnings).toEqual([expect.stringContaining("cannot look inside spec.containers")]);
  });

  test("a variable's value and a Secret's data pass, with one warning", async () => {
    const { review, warnings } = setUp();
    const secret = { apiVersion: "v1", kind: "Secret", metadata: { name: "a" }, stringData: { pw: "hunter2" } };
    await review([fakeCluster()], variable);
    await review([fakeCluster()], { object: secret, secrets: [["stringData"]] });
    expect(warnings).toEqual([expect.stringContaining("is taken to read no secret variable's value")]);
  });

  test("but not if that is for a failure that may pass", async () => {
    const policy = () => Promise.reject(new Error("HTTP 503"));
    await expect(setUp({ engine: { policy } }).review([fakeCluster()], variable)).rejects.toThrow("HTTP 503");
    expect(await setUp({ engine: { policy }, secrets: "warn" }).review([fakeCluster()], variable)).toEqual({});
  });

  test.each([[["metadata", "labels", "pci"]], [["spec"]]])("no placement passes over %j", async (place) => {
    const placed = { object: { ...object, spec: { template: {} } }, secrets: [place], isPlaced: true };
    await expect(setUp({ secrets: "warn" }).review([fakeCluster()], placed)).rejects.toThrow(/"send" to trust[^,]*$/);
  });
});

describe("with a trusted engine", () => {
  const object = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "shop-web", annotations: { pci: "true" } },
    data: { "key-of-acme": "hunter2", pin: "4711", of: "shop-web" },
  };
  const sent = { object, secrets: [["data"], ["metadata", "annotations", "pci"]] };

  test("its reasons and its failures are masked, with a secret map's keys", async () => {
    const [cluster, echo] = [fakeCluster(), `key-of-acme is ${btoa("hunter2")}, and 4711`];
    const { review, ask } = setUp({ secrets: "send", decision: { errors: [echo] } });
    await expect(review([cluster], sent)).rejects.toThrow("reason(s): [secret] is [secret], and [secret]");
    expect(ask.mock.calls[0]![0].data).toEqual(object.data);
    ask.mockRejectedValue(new Error(echo));
    await expect(review([cluster], sent)).rejects.toThrow("policy: [secret] is [secret], and [secret]");
    expect(JSON.stringify(cluster.create.mock.calls)).not.toMatch(/acme|aHVudGVy|4711/);
  });

  test.each<Record<string, string>>([{ copy: "it is hunter2" }, { copy: "4711" }, { hunter2: "x" }])(
    "the annotation %j is refused",
    async (annotations) => {
      const outcome = setUp({ secrets: "send", decision: { annotations } }).review([fakeCluster()], sent);
      await expect(outcome).rejects.toThrow(/annotation "(copy|\[secret\])" would reveal a secret/);
    },
  );

  test("an annotation may have a secret's text by chance", async () => {
    const annotations = { preferences: '{"rebalance":true}', app: "shop-web" };
    const { review } = setUp({ secrets: "send", decision: { annotations: { ...annotations, pci: "true" } } });
    expect(await review([fakeCluster()], sent)).toEqual(annotations);
  });
});

test.each([
  ["Pod", { name: "a" }, { name: "a", namespace: "shop" }],
  ["Widget", { name: "a" }, { name: "a", namespace: "shop" }],
  ["Namespace", { name: "a" }, { name: "a" }],
  ["Pod", {}, { generateName: "resource-", namespace: "shop" }],
])("the engine sees the %s with %j as %j", async (kind, metadata, seen) => {
  const { review, ask } = setUp();
  await review([fakeCluster()], { object: { apiVersion: "v1", kind, metadata } });
  expect(ask.mock.calls[0]![0].metadata).toEqual(seen);
});

test("clusters that disagree on the namespace deny", async () => {
  const object = { apiVersion: "v1", kind: "Pod", metadata: { name: "a" } };
  await expect(setUp().review([fakeCluster(), fakeCluster([], "prod")], { object })).rejects.toThrow(
    "Set metadata.namespace",
  );
});

describe.each([
  ["values", true, { hasUnknowns: true }],
  ["options", false, {}],
])("with unknown %s", (_name, known, rest) => {
  test("a preview defers, and says so", async () => {
    const { review, ask, warnings } = setUp({ preview: true, known });
    expect(await review([fakeCluster()], rest)).toBe("deferred");
    expect(warnings).toEqual([expect.stringMatching(/^Pod prod\/web: .* is deferred/)]);
    expect(ask).not.toHaveBeenCalled();
  });

  test("an update denies", async () => {
    await expect(setUp({ known }).review([fakeCluster()], rest)).rejects.toThrow("cannot be decided");
  });
});

describe("with a policy namespace", () => {
  const withLookup = (engine: Partial<Engine> = {}, preview = false) =>
    setUp({ decision: { errors: ["no"] }, preview, engine: { lookup: new PolicyLookup("opa"), ...engine } });

  test("the engine is skipped until a policy appears, with one warning", async () => {
    const names = ["kube-root-ca.crt", "istio-ca-root-cert"];
    const cluster = fakeCluster(names);
    const { review, warnings } = withLookup();
    expect([await review([cluster]), await review([cluster])]).toEqual([{}, {}]);
    expect(warnings).toEqual([expect.stringContaining("is skipped")]);
    names.push("placement");
    await expect(review([cluster])).rejects.toThrow("reason(s): no");
  });

  test("a failed look-up denies", async () => {
    const { review, ask } = withLookup();
    await expect(review([fakeCluster(new Error("forbidden"))])).rejects.toThrow("cannot be listed: forbidden");
    expect(ask).not.toHaveBeenCalled();
  });

  test("a policy in any of the object's clusters counts", async () => {
    await expect(withLookup().review([fakeCluster(), fakeCluster(["placement"])])).rejects.toThrow("reason(s): no");
  });

  test("policyProvider's cluster is looked at in place of the object's", async () => {
    const host = async () => fakeCluster(["placement"]) as unknown as Cluster;
    await expect(withLookup({ host }).review([fakeCluster()])).rejects.toThrow("reason(s): no");
  });

  test("with no cluster to look in, a preview defers and an update asks", async () => {
    expect(await withLookup({}, true).review([undefined])).toBe("deferred");
    await expect(withLookup().review([undefined])).rejects.toThrow("reason(s): no");
  });
});

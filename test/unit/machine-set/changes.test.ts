import { complaintsOf, whyUnavailable } from "../../../sdk/components/machine-set/availability";
import { capacityWarnings, type CapacityChange } from "../../../sdk/components/machine-set/capacity";
import { KINDS } from "../../../sdk/components/machine-set/manifests";
import { versionWarnings } from "../../../sdk/components/machine-set/versions";
import { shareOf } from "../../../sdk/components/machine-set/zones";

describe("a set's availability", () => {
  const done = { observedGeneration: 2, replicas: 3, upToDateReplicas: 3, availableReplicas: 3 };
  const template = (version: string) => ({ spec: { version } });
  const set = (status: object | undefined, spec: object = {}, metadata: object = {}) => ({
    ...KINDS.deployment,
    metadata: { generation: 2, ...metadata },
    spec: { replicas: 3, template: template("v2"), ...spec },
    status: status && { ...done, ...status },
  });
  const openShift = (status: object) => ({ ...set({ upToDateReplicas: undefined, ...status }), ...KINDS.openShiftSet });
  const onDelete = { rollout: { strategy: { type: "OnDelete" } } };
  const min = (size: string) => ({
    annotations: { "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size": size },
  });
  const paused = { conditions: [{ type: "Paused", status: "True" }] };

  test.each([
    ["a finished rollout", set({})],
    ["a paused set that has its machines", set(paused)],
    ["no machines and no status", set(undefined, { replicas: 0 })],
    ["an autoscaled set that starts empty", set(undefined, { replicas: undefined }, min("0"))],
    ["a set that is still draining a spare machine", set({}, { replicas: 2 })],
    ["old machines under OnDelete", set({ upToDateReplicas: 0 }, onDelete)],
    ["OpenShift, which counts nothing as up to date", openShift({})],
  ])("is reached by %s", (_, live) => expect(whyUnavailable(live)).toBeUndefined());

  test.each([
    [undefined, "does not exist"],
    [set({}, {}, { deletionTimestamp: "2026-01-01T00:00:00Z" }), "is being deleted"],
    [set(undefined, { replicas: undefined }, min("2")), "no status from its controller, with 2 machines wanted"],
    [set({ observedGeneration: 1 }), "the status of generation 1, and is at generation 2"],
    [set({ upToDateReplicas: 0 }), "0 of 3 machines up to date, 3 old, and 3 available"],
    [set({ replicas: 4 }), "3 of 3 machines up to date, 1 old"],
    [set({ availableReplicas: 2, readyReplicas: 3 }), "2 of 3 machines available"],
    [set({ upToDateReplicas: 0 }, { paused: true }), "is paused, and has 0 of 3"],
    [set({ observedGeneration: 1, ...paused }), "is paused, and has the status"],
    [set({ availableReplicas: 1 }, onDelete), "1 of 3 machines available"],
    [openShift({ availableReplicas: undefined }), "0 of 3 machines available"],
    [openShift({ observedGeneration: 1 }), "the status of generation 1"],
  ])("is not reached, case %#", (live, reason) => expect(whyUnavailable(live)).toContain(reason));

  test.each([
    ["v1", 3, 3, true],
    ["v1", 0, 1, true],
    ["v1", 0, 0, false],
    ["v2", 3, 3, false],
  ])("with a revision of %s that wants %d machines and has %d, is held up: %s", (version, wanted, has, isHeldUp) => {
    const spec = { replicas: wanted, template: template(version) };
    const revisions = [{ ...KINDS.revision, metadata: { name: "old" }, spec, status: { replicas: has } }];
    expect(whyUnavailable(set({}), revisions)).toBe(isHeldUp ? "still has old machines in MachineSet old" : undefined);
    expect(whyUnavailable(set({}, onDelete), revisions)).toBeUndefined();
  });

  test("is explained by the conditions that mean trouble", () => {
    const conditions = [
      { type: "Available", status: "False", message: "1 of 3" },
      { type: "MachinesReady", status: "True", message: "fine" },
      { type: "ScalingUp", status: "True", message: "blocked" },
      { type: "Paused", status: "False", message: "fine" },
    ];
    expect(complaintsOf(set({ conditions }))).toEqual(["Available is False: 1 of 3", "ScalingUp is True: blocked"]);
  });
});

describe("the warning of lost capacity", () => {
  /** Each letter is a zone. A size that is undefined is the autoscaler's, which has put two machines in each. */
  function change(from: string, size: number, to: string, newSize?: number, more: Partial<CapacityChange> = {}) {
    const ref = (name: string) => ({ ...KINDS.deployment, name });
    const before = [...from].map((zone, index) => {
      const replicas = shareOf(size, index, from.length);
      return { ref: ref(zone), replicas, machines: replicas };
    });
    const after = [...to].map((zone, index) => {
      const replicas = newSize === undefined ? undefined : shareOf(newSize, index, to.length);
      return { ref: ref(zone), replicas, start: replicas ?? 1, updates: before[from.indexOf(zone)] };
    });
    return { before, after, isSingle: false, waits: false, autoscales: newSize === undefined, ...more };
  }

  test.each([
    ["ab", 4, "ac", 4, "4 machines to 2"],
    ["ab", 4, "a", 4, "4 machines to 2"],
    ["ab", 6, "abc", 6, "6 machines to 4"],
    ["ab", 3, "ba", 3, "3 machines to 2"],
    ["ab", 6, "c", 1, "6 machines to 0"],
    ["ab", 4, "a", undefined, "4 machines to 2"],
  ])("comes for zones %s of %d, then %s of %s", (from, size, to, newSize, numbers) => {
    expect(capacityWarnings(change(from, size, to, newSize))).toEqual([expect.stringContaining(numbers)]);
  });

  test.each([
    ["ab", 4, "a", 2],
    ["ab", 4, "abc", 6],
    ["ab", 1, "ac", 1],
    ["ab", 4, "c", 0],
    ["ab", 4, "abc", undefined],
    ["", 0, "a", 3],
  ])("does not come for zones %s of %d, then %s of %s", (from, size, to, newSize) => {
    expect(capacityWarnings(change(from, size, to, newSize))).toEqual([]);
  });

  test("never comes for a size alone, even with a zone down, nor for a fixed pool that waits", () => {
    const counts = [0, 1, 2, 3, 4, 5, 6, 7];
    for (const [size, newSize] of counts.flatMap((a) => counts.map((b) => [a, b] as const))) {
      const resized = change("abc", size, "abc", newSize);
      expect(capacityWarnings(resized)).toEqual([]);
      resized.before[0]!.machines = 0;
      expect(capacityWarnings(resized)).toEqual([]);
      expect(capacityWarnings(change("ab", size, "cd", newSize, { waits: true }))).toEqual([]);
    }
  });

  test("comes for an autoscaled pool that waits only if its new sets start too small", () => {
    expect(capacityWarnings(change("a", 2, "bc", undefined, { waits: true }))).toEqual([]);
    expect(capacityWarnings(change("a", 5, "bc", undefined, { waits: true }))).toEqual([
      expect.stringContaining("5 machines to 2"),
    ]);
  });
});

describe("the warnings of a version", () => {
  test.each([
    ["v1.34.3", "v1.35.0", []],
    ["v1.9.0", "v1.10.0", []],
    ["v1.34.9", "v1.34.10", []],
    ["v1.35.0-rc.9", "v1.35.0-rc.10", []],
    ["v1.35.0-rc.1", "v1.35.0", []],
    ["v1.34.3+b", "v1.34.3+a", []],
    [undefined, "v1.37.0", []],
    ["v1.34.3", undefined, []],
    ["v1.34.3", "v1.36.0", ["skips a minor"]],
    ["v1.34.3", "v2.0.0", ["skips a minor"]],
    ["v1.34.3", "v1.29.0", ["downgrade"]],
    ["v1.34.3", "v1.34.2", ["downgrade"]],
    ["v2.0.0", "v1.34.3", ["downgrade"]],
    ["v1.35.0", "v1.35.0-rc.1", ["downgrade"]],
  ])("from %s to %s on a new image are %j", (from, to, expected) => {
    expect(versionWarnings({ version: from, image: "a" }, { version: to, image: "b" })).toEqual(
      expected.map((text) => expect.stringContaining(text)),
    );
  });

  test.each([
    ["v1.34.4", "a", "a", 1],
    ["v1.34.3", "a", "a", 0],
    ["v1.34.4", "a", undefined, 0],
    ["v1.34.4", undefined, undefined, 0],
  ])("from v1.34.3 to %s, and image %s to %s, are %d", (version, from, to, count) => {
    expect(versionWarnings({ version: "v1.34.3", image: from }, { version, image: to })).toEqual(
      Array(count).fill(expect.stringContaining("same image")),
    );
  });
});

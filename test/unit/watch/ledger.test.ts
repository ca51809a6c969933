import fc from "fast-check";
import { emptyResult } from "../../../sdk/check/results";
import { Ledger, type News, type Sighting } from "../../../sdk/watch/ledger";

const ref = { apiVersion: "v1", kind: "ConfigMap", name: "app" };

/** A finding whose name starts with `p` is a person's. Any other has no writer. */
function sighting(names: string[], more: Partial<Sighting> = {}): Sighting {
  const drift = names.map((path) => ({ path, change: "added" as const }));
  return {
    reported: { ...emptyResult(ref, names.length > 0 ? "drifted" : "clean"), drift },
    findings: names.map((id) => ({ id, path: id, writer: id.startsWith("p") ? "person" : undefined })),
    seenAt: performance.now(),
    ...more,
  };
}

const failure = () => sighting([], { reported: emptyResult(ref, "error"), isInconclusive: true });

function setUp() {
  const told: News[] = [];
  const sources = { triedAt: 0, readAt: 0, mayHaveChanged: false, deployingSince: jest.fn(), readAgain: jest.fn() };
  const ledger = new Ledger(sources, (news) => told.push(news));
  const read = () => {
    sources.triedAt = sources.readAt = performance.now();
    ledger.review(true);
  };
  const lines = () => told.map(({ event, object }) => [event, ...object.drift.map(({ path }) => path)].join(" "));
  return { ledger, sources, read, lines };
}

it("tells a removal only once the sources are read, and never if they explain it", () => {
  const { ledger, sources, read, lines } = setUp();
  ledger.note("key", sighting(["removed"]));
  expect([lines(), sources.readAgain.mock.calls.length, ledger.isSettling]).toEqual([[], 1, true]);
  expect([...ledger.objects()][0][1].status).toBe("pending");
  ledger.withdraw("key");
  read();
  ledger.note("key", sighting(["removed-by-hand", "p1"]));
  expect(lines()).toEqual([]);
  read();
  expect(lines()).toEqual(["drift removed-by-hand p1"]);
});

it("tells a person's edit during an update, and the rest after it", () => {
  const { ledger, sources, read, lines } = setUp();
  sources.deployingSince.mockReturnValue(performance.now());
  ledger.note("key", sighting(["removed", "p1"]));
  read();
  read();
  expect(lines()).toEqual(["drift p1"]);
  sources.deployingSince.mockReturnValue(undefined);
  read();
  expect(lines()).toEqual(["drift p1", "drift removed p1"]);
});

it("shows an object as pending while it waits, and does not let deployments keep an edit back for ever", () => {
  const { ledger, lines } = setUp();
  const clock = jest.spyOn(performance, "now");
  ledger.note("key", sighting([]));
  for (const now of [1000, 4000, 7000, 10_000, 13_000]) {
    expect(lines()).toEqual([]);
    clock.mockReturnValue(now);
    ledger.withdraw("key");
    ledger.note("key", sighting(["p1", `p-applied-at-${now}`], { settlesAt: now + 5000 }));
    expect([...ledger.objects()][0][1].status).toBe(now < 11_000 ? "pending" : "drifted");
  }
  clock.mockRestore();
  expect(lines()).toEqual(["drift p1"]);
});

it("ends with the last findings, and says nothing twice or of a failure, whatever the order", () => {
  const steps = fc.array(
    fc.oneof(fc.subarray(["a", "b", "p1", "p2"]), fc.constantFrom("read", "fail", "close", "deploy")),
  );
  fc.assert(
    fc.property(steps, fc.subarray(["a", "p1"]), (history, last) => {
      const { ledger, sources, read, lines } = setUp();
      const actions = {
        read,
        fail: () => ledger.note("key", failure()),
        close: () => ledger.close("key", "gone"),
        deploy: () => sources.deployingSince.mockReturnValue(performance.now()),
      };
      for (const step of history) {
        const before = lines().length;
        if (Array.isArray(step)) ledger.note("key", sighting(step));
        else actions[step]();
        if (step === "fail") expect(lines()).toHaveLength(before);
      }
      sources.deployingSince.mockReturnValue(undefined);
      ledger.note("key", sighting(last));
      read();
      const all = ["resolved", ...lines()];
      expect(all.at(-1)).toBe(last.length > 0 ? ["drift", ...last].join(" ") : "resolved");
      expect(all.filter((line, index) => line === all[index - 1])).toEqual([]);
      expect(ledger.errors.size).toBe(0);
    }),
    { seed: 19, numRuns: 500 },
  );
});

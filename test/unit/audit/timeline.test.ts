import fc from "fast-check";
import { Timeline } from "../../../sdk/audit/timeline";

const writeAt = (from: number, user: string, to = from + 1) => ({ from, to, requester: { user, at: String(from) } });
const usersOf = (timeline: Timeline) => timeline.causes().suspects.map(({ requester }) => requester.user);

const RUN = fc.record({
  user: fc.constantFrom("a", "b", "c", "d"),
  sets: fc.boolean(),
  hasBody: fc.boolean(),
  length: fc.constantFrom(1, 1, 2, 300),
});

it("never loses the true cause in silence, in any order and at any length", () => {
  fc.assert(
    fc.property(
      fc.array(RUN, { minLength: 1, maxLength: 8 }),
      fc.integer({ min: 1, max: 5 }),
      fc.boolean(),
      (runs, files, isReversed) => {
        const story = [
          { user: "ci", sets: false, hasBody: true },
          ...runs.flatMap((run) => Array(run.length).fill(run)),
        ];
        story.push({ user: "last", sets: true, hasBody: true });
        const truth = story[story.findLastIndex(({ sets }) => !sets) + 1].user;
        // As from several API servers, each with a file of its own.
        const order = [...story.keys()].sort((a, b) => (a % files) - (b % files));
        const timeline = new Timeline();
        for (const at of isReversed ? order.reverse() : order) {
          const { user, sets, hasBody } = story[at];
          timeline.add(writeAt(at * 10, user), hasBody ? { after: sets, isSuspect: sets } : { isSuspect: true });
        }
        if (files === 1 || story.length < 100) expect(timeline.causes().mayBeEarlier).toBe(false);
        if (!timeline.causes().mayBeEarlier) expect(usersOf(timeline)).toContain(truth);
      },
    ),
    { seed: 1, numRuns: 400 },
  );
});

it("keeps the cause through any number of repetitions", () => {
  const timeline = new Timeline();
  timeline.add(writeAt(0, "ci"), { after: false, isSuspect: false });
  for (let at = 1; at < 5000; at++) timeline.add(writeAt(at * 10, `user-${at}`), { after: true, isSuspect: true });
  expect([usersOf(timeline), timeline.causes().mayBeEarlier]).toEqual([["user-1"], false]);
});

it("says so when there are too many suspects to keep", () => {
  const timeline = new Timeline();
  timeline.add(writeAt(0, "ci"), { after: false, isSuspect: false });
  for (let at = 1; at < 5000; at++) timeline.add(writeAt(at * 10, `user-${at}`), { isSuspect: true });
  expect(usersOf(timeline).length).toBeLessThan(300);
  expect(timeline.causes().mayBeEarlier).toBe(true);
});

it("does not put overlapping requests in order", () => {
  const timeline = new Timeline();
  timeline.add(writeAt(10, "slow", 30), { after: true, isSuspect: true });
  timeline.add(writeAt(15, "controller"), { after: false, isSuspect: false });
  timeline.add(writeAt(20, "quick"), { after: true, isSuspect: true });
  expect(usersOf(timeline)).toEqual(["slow", "quick"]);
});

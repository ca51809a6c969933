import fc from "fast-check";
import { Backlog } from "../../../sdk/outlets/backlog";
import { Printer } from "../../../sdk/outlets/printer";
import { drift, resolved } from "./support";

const steps = fc.array(fc.tuple(fc.constantFrom("drift", "resolved", "take"), fc.constantFrom("a", "b", "c")), {
  maxLength: 80,
  size: "max",
});

test("a reader that is behind gets events in order, once, and the last of each kind about each object", () => {
  const holds = fc.property(steps, (all) => {
    const backlog = new Backlog({ history: 1000, total: 1_000_000 });
    const [sent, got]: [string[], string[]] = [[], []];
    for (const [step, name] of all) {
      if (step === "take") got.push(...backlog.take(0));
      else {
        sent.push(`${step} ${name} ${sent.length}`);
        backlog.add(step === "drift" ? drift(name) : resolved(name), sent.at(-1)!);
      }
      expect(backlog.length).toBeLessThanOrEqual(6);
    }
    got.push(...backlog.take(Infinity));
    expect(got).toEqual(sent.filter((text) => got.includes(text)));
    expect(got).toEqual(expect.arrayContaining([...new Map(sent.map((it) => [it.replace(/\d+$/, ""), it])).values()]));
    expect(backlog.losses).toEqual({ superseded: sent.length - got.length, dropped: 0 });
  });
  fc.assert(holds, { seed: 1 });
});

test("beyond its last limit it drops the oldest, and says so once", () => {
  const backlog = new Backlog({ history: 0, total: 650 });
  for (const name of "aabcde") backlog.add(drift(name), name);
  expect(backlog.take(Infinity)).toEqual(["c", "d", "e"]);
  expect(backlog.takeLosses()).toMatch(/skipped 1 event .* dropped 2 events/);
  expect(backlog.takeLosses()).toBeUndefined();
});

test("a stdout that takes nothing costs a bounded amount, and gets the last edit in the end", async () => {
  let makeRoom = () => {};
  let room: Promise<void> | undefined = new Promise((resolve) => (makeRoom = resolve));
  const [print, log] = [jest.fn(), jest.fn()];
  const render = (event: any) => event.object.drift[0].live;
  const printer = new Printer({ print, backedUp: () => room }, render, log);
  for (let edit = 1; edit <= 1000; edit++) printer.send(drift("a", `${"x".repeat(100_000)} ${edit}`));
  expect(print).not.toHaveBeenCalled();
  expect(printer.backlog.length).toBeLessThan(50);

  room = undefined;
  makeRoom();
  await new Promise(setImmediate);
  expect(print.mock.lastCall[0]).toMatch(/ 1000\n$/);
  expect(log.mock.calls).toEqual([["warning", expect.stringContaining(`skipped ${1000 - print.mock.calls.length} `)]]);
});

import { Outbox } from "../../../sdk/watch/outbox";

const letter = (event: string, key: string, version = 0): any => ({
  key,
  event: { event, object: { name: key, version } },
});

async function drained(outbox: Outbox) {
  outbox.end({});
  const events: any[] = [];
  for await (const event of outbox.events()) events.push(event);
  return events;
}

it("keeps the first pass's findings until ready, without those that are over by then", async () => {
  const outbox = new Outbox(async () => []);
  for (const each of [letter("drift", "b"), letter("drift", "gone"), letter("resolved", "gone"), letter("drift", "a")])
    outbox.add(each);
  outbox.open({ event: "ready" } as any);
  expect((await drained(outbox)).map(({ event, object }) => object?.name ?? event)).toEqual(["ready", "a", "b"]);
});

it("does not grow behind a reader that has stopped, and keeps each object's last event", async () => {
  const outbox = new Outbox(async () => []);
  outbox.open({ event: "ready" } as any);
  for (let version = 0; version < 30_000; version++) outbox.add(letter("drift", `o${version % 3}`, version));
  const events = await drained(outbox);
  expect(events.length).toBeLessThanOrEqual(10_003);
  expect(events.slice(-3).map(({ object }) => object.version)).toEqual([29_997, 29_998, 29_999]);
});

it("gives what it has before it fails with a crash", async () => {
  const outbox = new Outbox(async () => []);
  outbox.open({ event: "ready" } as any);
  outbox.end({ error: new Error("bug") });
  const events = outbox.events();
  expect((await events.next()).value).toEqual({ event: "ready" });
  await expect(events.next()).rejects.toThrow("bug");
});

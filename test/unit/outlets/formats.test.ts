import Ajv from "ajv";
import fc from "fast-check";
import eventSchema from "../../../schema/event.schema.json";
import reportSchema from "../../../schema/report.schema.json";
import { eventLine, eventText } from "../../../sdk/outlets/event-text";
import { cloudEventsFormat } from "../../../sdk/outlets/webhook/cloud-events";
import { slackFormat } from "../../../sdk/outlets/webhook/slack";
import type { WatchEvent } from "../../../sdk/watch/events";
import { drift, drifted, resolved, time } from "./support";

const isEvent = new Ajv().compile(eventSchema);
const render = (event: WatchEvent) => eventText(event, { color: false, explain: true, showServer: true });

const PIECES = ["<!channel>", "<@U1>", "<@&1>", "@here", "a@everyone", "@all", ".@oncall", "```", "`", "\n", "&lt;"];
const MORE = ["<https://example.com|x>", "[x](https://example.com)", "\u001b[2J", "\u009b", "\u202e", "😀", "\ud800"];
const hostile = fc
  .tuple(fc.array(fc.oneof(fc.constantFrom(...PIECES, ...MORE), fc.string())), fc.constantFrom(1, 1, 30, 300))
  .map(([pieces, times]) => pieces.join("").repeat(times));
const events = fc.oneof(
  hostile.map((message): WatchEvent => ({ event: "error", time, message })),
  fc.tuple(hostile, fc.constantFrom(1, 8)).map(([text, count]): WatchEvent => {
    const finding = { path: text, change: "added" as const, live: text, by: text };
    return { event: "drift", time, object: { ...drifted(text), drift: Array(count).fill(finding), notices: [text] } };
  }),
);
const seeded = { seed: 1, numRuns: 60 };

test("the event's schema has the report's definitions", () => {
  expect(eventSchema.definitions).toEqual(reportSchema.definitions);
  expect(eventSchema.properties.summary).toEqual(reportSchema.properties.summary);
});

test.each([{ event: "drift" }, { event: "resolved", object: {} }, { event: "error" }, { event: "gone" }])(
  "the schema refuses %j",
  (event) => expect(isEvent({ time, ...event })).toBe(false),
);

test.each<[WatchEvent, string]>([
  [{ event: "ready", time, summary: { drifted: 1, missing: 0, clean: 2 } }, "Watching 3 objects: 1 drifted, 2 clean."],
  [drift("a"), 'ConfigMap shop/a: drifted\n  data.a: changed from "1" to "2" by kubectl-edit'],
  [resolved("a"), "ConfigMap shop/a: resolved"],
  [{ event: "error", time, message: "One.\nTwo." }, "error: One.\n  Two."],
])("as text, %j", (event, text) => expect(render(event)).toBe(`2030-01-02T03:04:05Z ${text}`));

test("an event is one line that fits the schema, keeps its values, and is safe on a terminal", () => {
  const holds = fc.property(events, (event) => {
    const line = eventLine(event);
    expect(line).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}]/u);
    expect(JSON.parse(line)).toEqual(event);
    expect(isEvent(JSON.parse(line))).toBe(true);
  });
  fc.assert(holds, seeded);
});

test.each([
  ["https://chat.example.com/hook", 4000],
  ["https://chat.example.com/hook/slack", 2000],
])("a message for %s has at most %d characters, stays in its block, and calls nobody", (url, limit) => {
  const holds = fc.property(events, hostile, (event, name) => {
    const format = slackFormat(new URL(url), name, render);
    const { text } = JSON.parse(format.body([format.item(event)]));
    expect(text.length).toBeLessThanOrEqual(limit);
    expect(text).toMatch(/^Plumbline `[^`\n]*`\n```\n[^`]+\n```$/);
    expect(text).not.toMatch(/[<>]|&(?!(amp|lt|gt);)|:\/\/|@(here|everyone|channel|all)|(?<![a-z\d])@|\p{Cs}/iu);
  });
  fc.assert(holds, seeded);
});

test("an email address and an image's digest stay readable in a message", () => {
  const format = slackFormat(new URL("https://chat.example.com"), "prod", render);
  expect(format.item(drift("a", "oncall@example.com web@sha256:1"))).toContain("oncall@example.com web@sha256:1");
});

test("a CloudEvent is under 64 kB, and says if it was cut", () => {
  const holds = fc.property(events, hostile, (event, name) => {
    const format = cloudEventsFormat(name, true);
    const body = format.body([format.item(event)]);
    const [sent] = JSON.parse(body);
    expect(Buffer.byteLength(body)).toBeLessThanOrEqual(64_000);
    expect(sent).toMatchObject({ specversion: "1.0", id: expect.any(String), type: `dev.plumbline.${event.event}` });
    expect(sent.source).toMatch(/^[\w/%.!~*'()-]+$/);
    expect(isEvent(sent.data)).toBe(true);
    if (!sent.truncated) expect(sent.data).toEqual(event);
  });
  fc.assert(holds, seeded);
});

test("a CloudEvent that is too large loses its long values first", () => {
  const object = drifted("a", "x".repeat(100_000));
  object.drift.push({ path: "data.b", change: "added", live: "short" });
  const sent = JSON.parse(cloudEventsFormat("prod", false).item({ event: "drift", time, object }));
  expect(sent).toMatchObject({ truncated: true, subject: "ConfigMap shop/a" });
  expect(sent.data.object.drift).toEqual([{ path: "data.a", change: "changed", by: "kubectl-edit" }, object.drift[1]]);
});

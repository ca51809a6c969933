import { PassThrough } from "node:stream";
import fc from "fast-check";
import { changesIn } from "../../../sdk/cluster/changes";

const kind = { apiVersion: "v1", kind: "ConfigMap" };
const lineOf = (text: string) =>
  `${JSON.stringify({ type: "MODIFIED", object: { metadata: { resourceVersion: "1" }, data: { text } } })}\n`;

async function read(chunks: (Buffer | string)[], { ends = true } = {}) {
  const body = new PassThrough({ highWaterMark: 1 });
  for (const chunk of chunks) body.write(chunk);
  if (ends) body.end();
  const texts: unknown[] = [];
  for await (const { object } of changesIn(body as any, kind, ends ? 60_000 : 20))
    texts.push((object.data as any).text);
  return texts;
}

it("gives the whole events of a stream, wherever it is split or cut", async () => {
  const texts = fc.array(fc.oneof(fc.string({ unit: "grapheme" }), fc.constant("a\u2028b\r\nc")), { maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(texts, fc.nat(), fc.nat(40), async (sent, split, lost) => {
      const bytes = Buffer.from(sent.map(lineOf).join("") + lineOf("cut").slice(0, lost));
      const at = split % (bytes.length + 1);
      expect(await read([bytes.subarray(0, at), bytes.subarray(at)])).toEqual(sent);
    }),
    { seed: 19 },
  );
});

it("ends a stream that outlasts its time", async () => {
  expect(await read([lineOf("one")], { ends: false })).toEqual(["one"]);
});

it.each([
  [JSON.stringify({ type: "ERROR", object: { kind: "Status", reason: "Expired", code: 410 } }), { status: 410 }],
  ["<html>", { reason: "BadResponse" }],
  [JSON.stringify({ type: "ADDED", object: {} }), { reason: "BadResponse" }],
])("fails for %s", async (line, failure) => {
  await expect(read([`${line}\n`])).rejects.toMatchObject(failure);
});

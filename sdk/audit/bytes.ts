import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { encodingOf } from "../input/text";

type Bytes = AsyncIterable<Buffer>;

const UTF8_MARK = Buffer.from("\uFEFF");
/** Firehose packs what CloudWatch has packed already. */
const GZIP_LAYERS = 2;

/** A stream as plain UTF-8 with no byte order mark, whether it is that, UTF-16, or either in gzip. */
export async function* plainBytes(stream: AsyncIterable<Buffer | string>, layers = GZIP_LAYERS): Bytes {
  const chunks = stream[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < UTF8_MARK.length) {
    const next = await chunks.next();
    if (next.done) break;
    head = Buffer.concat([head, Buffer.from(next.value)]);
  }
  async function* from(offset: number): Bytes {
    yield head.subarray(offset);
    for await (const chunk of { [Symbol.asyncIterator]: () => chunks })
      yield typeof chunk === "string" ? Buffer.from(chunk) : chunk;
  }

  if (head[0] === 0x1f && head[1] === 0x8b && layers > 0) {
    // A failure reaches the reader through the last stream.
    const unpacked = pipeline(from(0), createGunzip({ chunkSize: 64 * 1024 }), () => undefined);
    yield* plainBytes(unpacked, layers - 1);
  } else if (encodingOf(head) === "utf-8") {
    yield* from(UTF8_MARK.equals(head.subarray(0, UTF8_MARK.length)) ? UTF8_MARK.length : 0);
  } else {
    const decoder = new TextDecoder(encodingOf(head));
    for await (const chunk of from(0)) yield Buffer.from(decoder.decode(chunk, { stream: true }));
  }
}

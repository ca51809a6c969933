import type { Fields } from "../kube/object";

// The SDK's generated code makes several objects for each value of a `google.protobuf.Struct`, which takes seconds for
// a stack's state or a large CRD. This reads the same bytes straight into plain data.

const WIRE_TYPE = { varint: 0, fixed64: 1, delimited: 2, fixed32: 5 };
const STRUCT = { entry: 1 };
const ENTRY = { key: 1, value: 2 };
const VALUE = { null: 1, number: 2, string: 3, boolean: 4, struct: 5, list: 6 };
const LIST = { item: 1 };

/** Steps through the fields of one message. */
class Reader {
  number = 0;
  /** Where the current field starts, and where its content does. */
  start = 0;
  content = 0;

  /** @param end where the current field ends */
  constructor(
    readonly bytes: Buffer,
    public end = 0,
    private readonly limit = bytes.length,
  ) {}

  next(): boolean {
    if (this.end === this.limit) return false;
    this.start = this.end;
    const tag = this.varint();
    const [type, afterTag] = [tag % 8, this.end];
    const size = this.sizeOf(type);
    this.number = Math.floor(tag / 8);
    this.content = type === WIRE_TYPE.varint ? afterTag : this.end;
    this.end += size;
    if (this.end > this.limit) throw new Error("a message of the engine is cut short");
    return true;
  }

  inner(): Reader {
    return new Reader(this.bytes, this.content, this.end);
  }

  text(): string {
    return this.bytes.toString("utf8", this.content, this.end);
  }

  /** How many of the field's bytes are left to pass over. */
  private sizeOf(type: number): number {
    if (type === WIRE_TYPE.delimited) return this.varint();
    if (type === WIRE_TYPE.fixed64) return 8;
    if (type === WIRE_TYPE.fixed32) return 4;
    if (type !== WIRE_TYPE.varint) throw new Error(`a message of the engine has the unknown wire type ${type}`);
    this.varint();
    return 0;
  }

  private varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.end++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }
}

/** A message's one field with this number, and the message without it. */
export function takeField(message: Uint8Array, number: number): { content: Buffer; rest: Buffer } {
  const bytes = Buffer.from(message.buffer, message.byteOffset, message.length);
  const [contents, others]: [Buffer[], Buffer[]] = [[], []];
  for (const reader = new Reader(bytes); reader.next();) {
    if (reader.number === number) contents.push(bytes.subarray(reader.content, reader.end));
    else others.push(bytes.subarray(reader.start, reader.end));
  }
  return { content: Buffer.concat(contents), rest: Buffer.concat(others) };
}

/** The same field's content, or undefined if the message lacks it, which is not the same as an empty one. */
export function findField(message: Uint8Array, number: number): Buffer | undefined {
  const { content, rest } = takeField(message, number);
  return rest.length < message.length ? content : undefined;
}

/** A field that holds text or a message. */
export function writeField(number: number, content: Uint8Array): Buffer {
  const varint = (value: number): number[] => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);
  return Buffer.concat([
    Buffer.from([...varint(number * 8 + WIRE_TYPE.delimited), ...varint(content.length)]),
    content,
  ]);
}

/** The same as the generated code's `toJavaScript`, which also sorts the keys. */
export function readStruct(struct: Buffer): Fields {
  return fieldsIn(new Reader(struct));
}

/** A Struct with one key, whose value is text. */
export function writeTextStruct(key: string, text: string): Buffer {
  const value = writeField(ENTRY.value, writeField(VALUE.string, Buffer.from(text)));
  return writeField(STRUCT.entry, Buffer.concat([writeField(ENTRY.key, Buffer.from(key)), value]));
}

/** A Struct with only some of its keys. Their values are not read. */
export function pickFromStruct(struct: Buffer, keys: readonly string[]): Buffer {
  const picked: Buffer[] = [];
  for (const reader = new Reader(struct); reader.next();) {
    if (reader.number === STRUCT.entry && keys.includes(entryIn(reader.inner(), () => undefined)[0]))
      picked.push(struct.subarray(reader.start, reader.end));
  }
  return Buffer.concat(picked);
}

function fieldsIn(struct: Reader): Fields {
  const entries: [string, unknown][] = [];
  while (struct.next()) if (struct.number === STRUCT.entry) entries.push(entryIn(struct.inner(), valueIn));
  const fields: Record<string, unknown> = {};
  // The SDK loses this key too.
  for (const [key, value] of entries.sort(byKey)) if (key !== "__proto__") fields[key] = value;
  return fields;
}

function byKey(a: [string, unknown], b: [string, unknown]): number {
  return a[0] < b[0] ? -1 : Number(a[0] > b[0]);
}

function entryIn(entry: Reader, read: (value: Reader) => unknown): [string, unknown] {
  const pair: [string, unknown] = ["", null];
  while (entry.next()) {
    if (entry.number === ENTRY.key) pair[0] = entry.text();
    else if (entry.number === ENTRY.value) pair[1] = read(entry.inner());
  }
  return pair;
}

function valueIn(value: Reader): unknown {
  while (value.next()) {
    switch (value.number) {
      case VALUE.string:
        return value.text();
      case VALUE.struct:
        return fieldsIn(value.inner());
      case VALUE.list:
        return itemsIn(value.inner());
      case VALUE.number:
        return value.bytes.readDoubleLE(value.content);
      case VALUE.boolean:
        return value.bytes[value.content] !== 0;
      case VALUE.null:
        return null;
    }
  }
  throw new Error("a message of the engine has a value of no known kind");
}

function itemsIn(list: Reader): unknown[] {
  const items: unknown[] = [];
  while (list.next()) if (list.number === LIST.item) items.push(valueIn(list.inner()));
  return items;
}

import fc from "fast-check";
import { pickFromStruct, readStruct, takeField, writeField, writeTextStruct } from "../../../sdk/pulumi/protobuf";
import { requireFromSdk } from "../../../sdk/pulumi/sdk-internals";

const { Struct } = requireFromSdk("google-protobuf/google/protobuf/struct_pb") as any;
const { TransformRequest } = requireFromSdk("./proto/resource_pb") as any;

const encoded = (value: object): Buffer => Buffer.from(Struct.fromJavaScript(value).serializeBinary());
const decodedBySdk = (bytes: Uint8Array) => Struct.deserializeBinary(new Uint8Array(bytes)).toJavaScript();
const check = <T>(property: fc.IProperty<T>) => fc.assert(property, { seed: 1, numRuns: 100 });

const json = fc.jsonValue({ maxDepth: 4, stringUnit: "grapheme" });
const longText = fc.nat(40_000).map((length) => "é".repeat(length));
const key = fc.string({ unit: "grapheme", maxLength: 4 });
const struct = fc.dictionary(key, fc.oneof({ arbitrary: json, weight: 20 }, longText), { noNullPrototype: true });

it("reads a Struct as the SDK does, in the same order, however the engine orders its keys", () => {
  check(
    fc.property(struct, (value) => {
      const entries = Object.entries(value).map(([name, inner]) => encoded({ [name]: inner }));
      const bytes = Buffer.concat(entries.reverse());
      expect(JSON.stringify(readStruct(bytes))).toBe(JSON.stringify(decodedBySdk(bytes)));
    }),
  );
});

it("keeps zeros, empty values and a byte order mark", () => {
  const value = { "": "", a: 0, b: false, c: null, d: [], e: {}, f: [null, [], {}], g: "\ufeffx", h: -0.5, i: 2 ** 53 };
  expect(readStruct(encoded(value))).toEqual(value);
});

it("picks keys of a Struct, to which others can be appended", () => {
  check(
    fc.property(struct, fc.nat(5), key, fc.string(), (value, count, name, text) => {
      const picked = Object.entries(value).slice(0, count);
      const names = picked.map(([each]) => each);
      const bytes = Buffer.concat([pickFromStruct(encoded(value), names), writeTextStruct(name, text)]);
      expect(decodedBySdk(bytes)).toEqual(decodedBySdk(encoded({ ...Object.fromEntries(picked), [name]: text })));
    }),
  );
});

it("takes one field out of a message and puts it back, and leaves the others as they are", () => {
  check(
    fc.property(struct, fc.string(), fc.boolean(), (value, name, isCustom) => {
      const request = new TransformRequest().setName(name).setCustom(isCustom).setParent("parent");
      const others = request.toObject();
      request.setProperties(Struct.fromJavaScript(value));
      const { content, rest } = takeField(request.serializeBinary(), 5);
      expect(TransformRequest.deserializeBinary(new Uint8Array(rest)).toObject()).toEqual(others);
      const whole = new Uint8Array(Buffer.concat([rest, writeField(5, content)]));
      expect(TransformRequest.deserializeBinary(whole).toObject()).toEqual(request.toObject());
    }),
  );
});

it("refuses a Struct that is cut short, and does not take it for a smaller one", () => {
  const bytes = encoded({ spec: { replicas: 3, paused: true, args: ["a".repeat(200)] } });
  for (let length = 1; length < bytes.length; length++)
    expect(() => readStruct(bytes.subarray(0, length))).toThrow("cut short");
});

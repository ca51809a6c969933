import * as pulumi from "@pulumi/pulumi";
import fc from "fast-check";
import { readProps, writeProps } from "../../../sdk/pulumi/props";
import { requireFromSdk } from "../../../sdk/pulumi/sdk-internals";
import { keepingOptions } from "../../../sdk/pulumi/transforms";

// The SDK's real callback server gets the messages that an engine would send.

const { Struct } = requireFromSdk("google-protobuf/google/protobuf/struct_pb") as any;
const { TransformRequest, TransformResponse, TransformResourceOptions } = requireFromSdk("./proto/resource_pb") as any;
const { specialSigKey, specialSecretSig, specialOutputValueSig, unknownValue } = pulumi.runtime;
const server = () => (requireFromSdk("./runtime/settings") as any).getCallbacks();

beforeAll(() =>
  pulumi.runtime.setMocks({ newResource: () => ({ id: "", state: {} }), call: () => ({}) }, "shop", "test", true),
);
afterAll(() => server().shutdown());

async function registered(transform: pulumi.ResourceTransform) {
  const token = (await server().registerTransform(transform)).getToken();
  return async (props: object, options = new TransformResourceOptions()) => {
    const request = new TransformRequest().setType("kubernetes:core/v1:Pod").setName("web").setCustom(true);
    request.setProperties(Struct.fromJavaScript(props)).setOptions(options);
    const answer = await server()._callbacks.get(token)(request.serializeBinary());
    const response = TransformResponse.deserializeBinary(new Uint8Array(answer.serializeBinary()));
    return { props: response.getProperties().toJavaScript(), options: response.getOptions().toObject() };
  };
}

const key = fc.constantFrom("a", "b", "metadata", "spec");
const dependencies = ["urn:pulumi:test::shop::kubernetes:core/v1:ConfigMap::settings"];
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom<unknown>("", "é", 0, 1.5, false, null, unknownValue),
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(key, tie("value"), { noNullPrototype: true }),
    fc.constant({ [specialSigKey]: specialSecretSig, value: "hunter2" }),
  ),
}));
const output = value.map((inner) => ({ [specialSigKey]: specialOutputValueSig, dependencies, value: inner }));
const properties = fc.dictionary(key, fc.oneof(value, output), { noNullPrototype: true });

it("answers with the properties that the SDK alone would, for resources that are transformed at once", async () => {
  const transform: pulumi.ResourceTransform = async ({ props, opts }) => {
    const read = await readProps(props);
    const values = { ...read.values, a: undefined, metadata: { was: read.values.b ?? null } };
    return { props: writeProps({ ...read, values }), opts };
  };
  const [ours, sdks] = [await registered(keepingOptions(transform)), await registered(transform)];
  const all = fc.sample(properties, { seed: 1, numRuns: 100 });
  const answersOf = (send: typeof ours) => Promise.all(all.map(async (props) => (await send(props)).props));
  expect(await answersOf(ours)).toEqual(await answersOf(sdks));
});

it.each<[string, pulumi.ResourceTransform]>([
  ["nothing", () => undefined],
  ["the same props", ({ props, opts }) => ({ props, opts })],
])("sends the properties back as they came, for a transform that returns %s", async (_, transform) => {
  const send = await registered(keepingOptions(transform));
  for (const props of fc.sample(properties, { seed: 2, numRuns: 50 })) expect((await send(props)).props).toEqual(props);
});

it("changes only the guard's options", async () => {
  const send = await registered(
    keepingOptions(({ props, opts }) => ({ props, opts: { ...opts, ignoreChanges: ["spec"], hideDiffs: ["b"] } })),
  );
  const options = () => new TransformResourceOptions().setProtect(true).setDependsOnList(dependencies);
  expect((await send({}, options().setHideDiffList(["a"]))).options).toEqual(
    options().setHideDiffList(["a", "b"]).setIgnoreChangesList(["spec"]).toObject(),
  );
});

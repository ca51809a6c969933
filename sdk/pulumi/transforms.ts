import { AsyncResource } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import type { Fields } from "../kube/object";
import { callbackServer, FIELDS, type CallbackServer } from "./callback-server";
import { pickFromStruct, readStruct, takeField, writeField, writeTextStruct } from "./protobuf";
import { requireFromSdk } from "./sdk-internals";

// The SDK (up to 3.279) builds a transform's options anew, and loses `hideDiffs`, plugin checksums, and the difference
// between an option that is false and one that is unset. So the options that the engine sent are put back here, with
// only those changes that the guard makes.
//
// It is also slow to decode and encode properties. So it gets a ticket in their place, for which the transform gets
// them here. It encodes only those that have changed, and the others go back as the bytes that came.

/** The parts of the SDK's generated messages that are used here. */
interface Options {
  getIgnoreChangesList(): string[];
  setIgnoreChangesList(paths: string[]): void;
  getReplaceOnChangesList(): string[];
  setReplaceOnChangesList(paths: string[]): void;
  getHideDiffList(): string[];
  setHideDiffList(paths: string[]): void;
  getDeleteBeforeReplace(): boolean;
  setDeleteBeforeReplace(value: boolean): void;
  getHooks(): unknown;
  setHooks(hooks: unknown): void;
}

interface Message {
  getOptions(): Options | undefined;
  setOptions(options: Options): void;
  clearProperties(): void;
  serializeBinary(): Uint8Array;
}

type Handle = (bytes: Uint8Array) => Promise<Message>;

const TICKET = "plumbline:ticket";

/** One resource on its way through a transform. */
interface Call {
  /** The Struct that the engine sent. */
  properties: Buffer;
  /** What the transform has made of it, unless that is nothing. */
  answer?: { hideDiffs: string[]; unchanged: string[] };
}

const calls = new Map<unknown, Call>();
const ours = new WeakSet<pulumi.ResourceTransform>();
const watched = new WeakSet<CallbackServer>();

/**
 * A transform that changes only `ignoreChanges`, `replaceOnChanges`, `deleteBeforeReplace`, `hooks` and `hideDiffs`.
 * It is bound, because an inline Automation API program finds its engine through the async context.
 */
export function keepingOptions(transform: pulumi.ResourceTransform): pulumi.ResourceTransform {
  const bound: pulumi.ResourceTransform = AsyncResource.bind(async (args: pulumi.ResourceTransformArgs) => {
    const call = calls.get(args.props[TICKET]);
    return call ? answer(call, transform, args) : transform(args);
  });
  ours.add(bound);
  watch(callbackServer());
  return bound;
}

async function answer(
  call: Call,
  transform: pulumi.ResourceTransform,
  args: pulumi.ResourceTransformArgs,
): Promise<pulumi.ResourceTransformResult | undefined> {
  const sent = readStruct(call.properties);
  const props: Fields = Object.fromEntries(
    Object.entries(sent).map(([key, value]) => [key, pulumi.runtime.deserializeProperty(value)]),
  );
  const result = await transform({ ...args, props });
  if (!result) return undefined;
  // Props that pass through the SDK again lose their dependencies.
  const isUnchanged = (key: string): boolean =>
    result.props === props || isDeepStrictEqual(result.props[key], sent[key]);
  const unchanged = Object.keys(sent).filter(isUnchanged);
  const changed = Object.entries(result.props).filter(([key]) => !unchanged.includes(key));
  const opts: pulumi.CustomResourceOptions = result.opts;
  const { ignoreChanges, replaceOnChanges, deleteBeforeReplace, hooks, hideDiffs = [] } = opts;
  call.answer = { hideDiffs, unchanged };
  const changedOptions = { ignoreChanges, replaceOnChanges, deleteBeforeReplace, hooks };
  return { props: Object.fromEntries(changed), opts: changedOptions };
}

function watch(server: CallbackServer | undefined): void {
  if (server === undefined || watched.has(server)) return;
  watched.add(server);
  const register = server.registerTransform.bind(server);
  server.registerTransform = async (transform) => {
    const callback = await register(transform);
    const handle = server._callbacks?.get(callback.getToken()) as Handle | undefined;
    if (ours.has(transform) && handle) server._callbacks?.set(callback.getToken(), (bytes) => respond(bytes, handle));
    return callback;
  };
}

async function respond(bytes: Uint8Array, handle: Handle): Promise<Pick<Message, "serializeBinary">> {
  const { content: properties, rest } = takeField(bytes, FIELDS.request.properties);
  const ticket = randomUUID();
  const call: Call = { properties };
  calls.set(ticket, call);
  const request = Buffer.concat([rest, writeField(FIELDS.request.properties, writeTextStruct(TICKET, ticket))]);
  const response = await handle(request).finally(() => calls.delete(ticket));
  if (call.answer) restoreOptions(response, rest, call.answer.hideDiffs);
  else response.clearProperties();
  const unchanged = call.answer ? pickFromStruct(properties, call.answer.unchanged) : properties;
  const { content: changed, rest: options } = takeField(response.serializeBinary(), FIELDS.response.properties);
  const all = writeField(FIELDS.response.properties, Buffer.concat([unchanged, changed]));
  return { serializeBinary: () => Buffer.concat([all, options]) };
}

function restoreOptions(response: Message, request: Uint8Array, hideDiffs: string[]): void {
  const { TransformRequest } = requireFromSdk("./proto/resource_pb") as {
    TransformRequest: { deserializeBinary(bytes: Uint8Array): Message };
  };
  const [options, changed] = [TransformRequest.deserializeBinary(request).getOptions(), response.getOptions()];
  if (!options || !changed) return;
  options.setIgnoreChangesList(changed.getIgnoreChangesList());
  options.setReplaceOnChangesList(changed.getReplaceOnChangesList());
  options.setHooks(changed.getHooks());
  options.setHideDiffList([...new Set([...options.getHideDiffList(), ...hideDiffs])]);
  if (changed.getDeleteBeforeReplace()) options.setDeleteBeforeReplace(true);
  response.setOptions(options);
}

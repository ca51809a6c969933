import { AsyncResource } from "node:async_hooks";
import * as pulumi from "@pulumi/pulumi";
import { requireFromSdk } from "./sdk-internals";
import { urnOf } from "./urns";

// The SDK (up to 3.279) builds a transform's options anew, and loses `hideDiffs`, plugin checksums, and the difference
// between an option that is false and one that is unset. So the options that the engine sent are put back here, with
// only those changes that the guard makes.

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
  getProperties(): unknown;
  setProperties(properties: unknown): void;
}

interface Request extends Message {
  getParent(): string;
  getType(): string;
  getName(): string;
}

interface CallbackServer {
  registerTransform(transform: pulumi.ResourceTransform): Promise<{ getToken(): string }>;
  _callbacks?: Map<string, (bytes: Uint8Array) => Promise<Message>>;
}

/** What a transform has made of a resource. */
interface Answer {
  hideDiffs: string[];
  keepsProps: boolean;
}

/** For each of our transforms, its answers until they are sent. */
const answersOf = new WeakMap<pulumi.ResourceTransform, Map<string, Answer>>();
const watched = new WeakSet<CallbackServer>();

/**
 * A transform that changes only `ignoreChanges`, `replaceOnChanges`, `deleteBeforeReplace`, `hooks` and `hideDiffs`.
 * It is bound, because an inline Automation API program finds its engine through the async context.
 */
export function keepingOptions(transform: pulumi.ResourceTransform): pulumi.ResourceTransform {
  const answers = new Map<string, Answer>();
  const bound: pulumi.ResourceTransform = AsyncResource.bind(async (args: pulumi.ResourceTransformArgs) => {
    const result = await transform(args);
    const parent = (args.opts.parent && (await urnOf(args.opts.parent))) ?? "";
    const key = JSON.stringify([parent, args.type, args.name]);
    if (result) answers.set(key, { hideDiffs: result.opts.hideDiffs ?? [], keepsProps: result.props === args.props });
    return result;
  });
  answersOf.set(bound, answers);
  watch((requireFromSdk("./runtime/settings") as { getCallbacks(): CallbackServer | undefined }).getCallbacks());
  return bound;
}

function watch(server: CallbackServer | undefined): void {
  if (server === undefined || watched.has(server)) return;
  watched.add(server);
  const register = server.registerTransform.bind(server);
  server.registerTransform = async (transform) => {
    const callback = await register(transform);
    const answers = answersOf.get(transform);
    const handle = server._callbacks?.get(callback.getToken());
    if (answers && handle)
      server._callbacks?.set(callback.getToken(), async (bytes) => restored(bytes, await handle(bytes), answers));
    return callback;
  };
}

function restored(bytes: Uint8Array, response: Message, answers: Map<string, Answer>): Message {
  if (answers.size === 0) return response;
  const { TransformRequest } = requireFromSdk("./proto/resource_pb") as {
    TransformRequest: { deserializeBinary(bytes: Uint8Array): Request };
  };
  const request = TransformRequest.deserializeBinary(bytes);
  const key = JSON.stringify([request.getParent(), request.getType(), request.getName()]);
  const [options, changed, answer] = [request.getOptions(), response.getOptions(), answers.get(key)];
  answers.delete(key);
  if (!options || !changed || !answer) return response;
  // Props that pass through the SDK again lose their dependencies.
  if (answer.keepsProps) response.setProperties(request.getProperties());
  options.setIgnoreChangesList(changed.getIgnoreChangesList());
  options.setReplaceOnChangesList(changed.getReplaceOnChangesList());
  options.setHooks(changed.getHooks());
  options.setHideDiffList([...new Set([...options.getHideDiffList(), ...answer.hideDiffs])]);
  if (changed.getDeleteBeforeReplace()) options.setDeleteBeforeReplace(true);
  response.setOptions(options);
  return response;
}

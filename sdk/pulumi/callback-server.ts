import type * as pulumi from "@pulumi/pulumi";
import { requireFromSdk } from "./sdk-internals";

/** Answers one request of the engine. */
export type Callback = (request: Uint8Array) => Promise<{ serializeBinary(): Uint8Array }>;

/** The parts that are used here of the SDK's server, through which the engine calls a program's transforms. */
export interface CallbackServer {
  /** Makes a callback of it. The engine does not know of it yet. */
  registerTransform(transform: pulumi.ResourceTransform): Promise<{ getToken(): string }>;
  registerStackTransform(transform: pulumi.ResourceTransform): void;
  /** Each resource waits for this before it is registered. */
  awaitStackRegistrations(): Promise<void>;
  _callbacks?: Map<string, Callback>;
}

/** The numbers of fields in `TransformRequest` and `TransformResponse`. */
export const FIELDS = { request: { properties: 5, options: 6 }, response: { properties: 1, options: 2 } };

export function callbackServer(): CallbackServer | undefined {
  return (requireFromSdk("./runtime/settings") as { getCallbacks(): CallbackServer | undefined }).getCallbacks();
}

import * as pulumi from "@pulumi/pulumi";
import { field, isFields, type Fields } from "../kube/object";
import { hostOfRun } from "./host";
import { readStruct, takeField } from "./protobuf";
import { requireFromSdk } from "./sdk-internals";

/** A registered resource's ID and outputs, as the engine has them. */
export async function registeredState(urn: string): Promise<{ id?: unknown; state?: unknown }> {
  return (await pulumi.runtime.invoke("pulumi:pulumi:getResource", { urn })) as { id?: unknown; state?: unknown };
}

/** The parts of the SDK's generated messages that are used here. */
interface Messages {
  ResourceInvokeRequest: new () => Request;
  Struct: { fromJavaScript(value: Fields): unknown };
}

interface Request {
  setTok(token: string): void;
  setArgs(args: unknown): void;
  serializeBinary(): Uint8Array;
}

interface Monitor {
  getChannel(): { getTarget(): string };
  makeUnaryRequest(
    method: string,
    serialize: (request: Request) => Buffer,
    deserialize: (bytes: Buffer) => Buffer,
    request: Request,
    callback: (error: Error | null, response: Buffer) => void,
  ): void;
}

/** The number of the field `return` in `InvokeResponse`. */
const RETURN = 1;

/** A plugin has a `Run` for each component that it constructs, and one engine for all of them. */
const readByPlugin = new Map<string, Promise<Map<string, Fields>>>();

/**
 * The `type` and `outputs` of each resource in the stack's last saved state, by URN, with secrets in their wrappers.
 * The engine's function for this is not documented, so a caller must be able to do without it.
 */
export function readStoredResources(): Promise<Map<string, Fields>> {
  if (hostOfRun() !== "plugin") return invokeEngine();
  const engine = JSON.stringify([monitorAddress(), pulumi.runtime.isDryRun()]);
  const read = readByPlugin.get(engine) ?? invokeEngine();
  readByPlugin.set(engine, read);
  return read;
}

function monitorAddress(): string {
  return (pulumi.runtime.getMonitor() as unknown as Monitor).getChannel().getTarget();
}

async function invokeEngine(): Promise<Map<string, Fields>> {
  // `pulumi.runtime.invoke` would take the wrappers off, and leave no way to tell a secret from any other value.
  const { ResourceInvokeRequest } = requireFromSdk("./proto/resource_pb") as Messages;
  const { Struct } = requireFromSdk("google-protobuf/google/protobuf/struct_pb") as Messages;
  const request = new ResourceInvokeRequest();
  request.setTok("pulumi:pulumi:readStackResourceOutputs");
  const stackName = [pulumi.getOrganization(), pulumi.getProject(), pulumi.getStack()].join("/");
  request.setArgs(Struct.fromJavaScript({ stackName }));

  const response = await new Promise<Buffer>((resolve, reject) => {
    (pulumi.runtime.getMonitor() as unknown as Monitor).makeUnaryRequest(
      "/pulumirpc.ResourceMonitor/Invoke",
      (message) => Buffer.from(message.serializeBinary()),
      (bytes) => bytes,
      request,
      (error, bytes) => (error ? reject(error) : resolve(bytes)),
    );
  });
  const resources = field(readStruct(takeField(response, RETURN).content), "outputs");
  if (!isFields(resources)) throw new Error("the engine's answer lists no resources");
  return new Map(Object.entries(resources).flatMap(([urn, stored]) => (isFields(stored) ? [[urn, stored]] : [])));
}

import * as pulumi from "@pulumi/pulumi";
import { callbackServer, FIELDS, type Callback } from "./callback-server";
import { findField, takeField, writeField } from "./protobuf";

// The engine runs a resource's own transforms, then its parents', then the stack's in the order in which their
// registrations arrive. The SDK (up to 3.279) sends those all at once, so that order changes from run to run.

const UNSUPPORTED = "Plumbline cannot run its transform last with this version of @pulumi/pulumi.";

/**
 * Registers a stack transform that sees the work of all the program's others. It goes to the engine only when the
 * earlier ones have arrived. Later ones never go there: its callback runs them first, on the same messages.
 */
export function registerLastTransform(transform: pulumi.ResourceTransform): void {
  const server = callbackServer();
  const callbacks = server?._callbacks;
  if (server === undefined || callbacks === undefined) throw new pulumi.RunError(UNSUPPORTED);
  const register = server.registerTransform.bind(server);
  const registerForStack = server.registerStackTransform.bind(server);
  const awaitRegistrations = server.awaitStackRegistrations.bind(server);
  const later: Promise<Callback>[] = [];

  const callbackOf = (registered: { getToken(): string }): Callback => {
    const callback = callbacks.get(registered.getToken());
    if (callback === undefined) throw new Error(UNSUPPORTED);
    return callback;
  };
  server.registerTransform = async (given) => {
    const registered = await register(given);
    if (given !== transform) return registered;
    const last = callbackOf(registered);
    callbacks.set(registered.getToken(), async (request) => last(await afterAll([...later], request)));
    return registered;
  };
  server.registerStackTransform = (given) => {
    if (given !== transform) return void later.push(server.registerTransform(given).then(callbackOf));
    const sent = awaitRegistrations().then(() => registerForStack(transform));
    server.awaitStackRegistrations = () => sent.then(awaitRegistrations);
  };
  pulumi.runtime.registerResourceTransform(transform);
}

/** The request as the engine would send it after these transforms. */
async function afterAll(transforms: readonly Promise<Callback>[], first: Uint8Array): Promise<Uint8Array> {
  let request = first;
  for (const transform of transforms) {
    const response = (await (await transform)(request)).serializeBinary();
    for (const name of ["properties", "options"] as const) {
      const [changed, number] = [findField(response, FIELDS.response[name]), FIELDS.request[name]];
      if (changed) request = Buffer.concat([takeField(request, number).rest, writeField(number, changed)]);
    }
  }
  return request;
}

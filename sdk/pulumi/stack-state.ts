import { createRequire } from "node:module";
import * as pulumi from "@pulumi/pulumi";
import { field, isFields, type Fields } from "../kube/object";

/** A registered resource's ID and outputs, as the engine has them. */
export async function registeredState(urn: string): Promise<{ id?: unknown; state?: unknown }> {
  return (await pulumi.runtime.invoke("pulumi:pulumi:getResource", { urn })) as { id?: unknown; state?: unknown };
}

/** The parts of the SDK's generated messages that are used here. */
interface Messages {
  ResourceInvokeRequest: new () => { setTok(token: string): void; setArgs(args: unknown): void };
  Struct: { fromJavaScript(value: Fields): unknown };
}

interface Monitor {
  invoke(
    request: unknown,
    callback: (error: Error | null, response: { getReturn(): { toJavaScript(): unknown } | undefined }) => void,
  ): void;
}

/**
 * The `type` and `outputs` of each resource in the stack's last saved state, by URN, with secrets in their wrappers.
 * The engine's function for this is not documented, so a caller must be able to do without it.
 */
export async function readStoredResources(): Promise<Map<string, Fields>> {
  // `pulumi.runtime.invoke` would take the wrappers off, and leave no way to tell a secret from any other value.
  const requireFromSdk = createRequire(require.resolve("@pulumi/pulumi"));
  const { ResourceInvokeRequest } = requireFromSdk("./proto/resource_pb") as Messages;
  const { Struct } = requireFromSdk("google-protobuf/google/protobuf/struct_pb") as Messages;
  const request = new ResourceInvokeRequest();
  request.setTok("pulumi:pulumi:readStackResourceOutputs");
  const stackName = [pulumi.getOrganization(), pulumi.getProject(), pulumi.getStack()].join("/");
  request.setArgs(Struct.fromJavaScript({ stackName }));

  const answer = await new Promise<unknown>((resolve, reject) => {
    (pulumi.runtime.getMonitor() as Monitor).invoke(request, (error, response) =>
      error ? reject(error) : resolve(response.getReturn()?.toJavaScript()),
    );
  });
  const resources = field(answer, "outputs");
  if (!isFields(resources)) throw new Error("the engine's answer lists no resources");
  return new Map(Object.entries(resources).flatMap(([urn, stored]) => (isFields(stored) ? [[urn, stored]] : [])));
}

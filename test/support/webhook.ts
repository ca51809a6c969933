import { once } from "node:events";
import { readFileSync } from "node:fs";
import https from "node:https";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { text } from "node:stream/consumers";
import { groupOf, type KindRef } from "../../sdk/kube/object";
import { type TestCluster, waitFor } from "./cluster";
import { uniqueName } from "./files";

export interface Mutation extends KindRef {
  /** Only this namespace's objects are sent to the webhook; for a cluster-scoped kind, those whose name begins so. */
  namespace: string;
  /** @default ["CREATE"] */
  operations?: string[];
  /** Returns a JSON patch, or nothing to leave the object alone. Throwing denies the request. */
  mutate(object: any, request: any): object[] | undefined | Promise<object[] | undefined>;
}

export interface Webhooks {
  stop(): Promise<void>;
}

/** Serves mutating webhooks from this process, and resolves once the API server calls them. */
export async function startWebhooks(cluster: TestCluster, mutations: Mutation[]): Promise<Webhooks> {
  const name = uniqueName("webhooks");
  // The API server's own certificate is valid for 127.0.0.1, so it serves here too.
  const [cert, key] = ["crt", "key"].map((type) =>
    readFileSync(path.join(cluster.directory, "certs", `apiserver.${type}`)),
  );
  const probe: Mutation = {
    apiVersion: "v1",
    kind: "ConfigMap",
    namespace: "default",
    mutate: () => [{ op: "add", path: "/data", value: { seen: "yes" } }],
  };
  const all = [...mutations, probe];
  const server = https.createServer({ cert, key }, async (request, response) => {
    const review = JSON.parse(await text(request));
    const answer = {
      uid: review.request.uid,
      ...(await admit(all[Number(/\d+/.exec(request.url!))]!, review.request)),
    };
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ apiVersion: review.apiVersion, kind: review.kind, response: answer }));
  });
  // The API server does not send a review again if an idle connection is closed under it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1").unref(), "listening");

  const webhookOf = async (mutation: Mutation, index: number) => {
    const { name: resource, namespaced } = await cluster.resource(mutation);
    const { namespace, operations = ["CREATE"] } = mutation;
    return {
      name: `hook-${index}.example.com`,
      admissionReviewVersions: ["v1"],
      sideEffects: "None",
      timeoutSeconds: 30,
      clientConfig: {
        url: `https://127.0.0.1:${(server.address() as AddressInfo).port}/${index}`,
        caBundle: cert!.toString("base64"),
      },
      rules: [{ operations, apiGroups: [groupOf(mutation)], apiVersions: ["*"], resources: [resource] }],
      ...(namespaced
        ? { namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } } }
        : { matchConditions: [{ name: "own", expression: `request.name.startsWith("${namespace}")` }] }),
      ...(mutation === probe && { objectSelector: { matchLabels: { probe: name } } }),
    };
  };
  const configuration = await cluster.create({
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "MutatingWebhookConfiguration",
    metadata: { name },
    webhooks: await Promise.all(all.map(webhookOf)),
  });
  const sample = { apiVersion: "v1", kind: "ConfigMap", metadata: { name, labels: { probe: name } } };
  await waitFor("the webhooks", async () => (await cluster.create(sample, { dryRun: true })).data);

  return {
    async stop() {
      await cluster.delete(configuration);
      await waitFor("the webhooks to go", async () => !(await cluster.create(sample, { dryRun: true })).data);
      server.close().closeAllConnections();
    },
  };
}

async function admit(mutation: Mutation, request: any): Promise<object> {
  try {
    const patch = await mutation.mutate(request.object, request);
    if (!patch?.length) return { allowed: true };
    return { allowed: true, patchType: "JSONPatch", patch: Buffer.from(JSON.stringify(patch)).toString("base64") };
  } catch (error) {
    return { allowed: false, status: { code: 403, message: (error as Error).message } };
  }
}

// A small operator, run as a process by `run-operator.ts`. It prints one line for each thing that it does.
import { readFileSync } from "node:fs";
import https from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Api, ignoring } from "../../../dev/cluster/api";

const env = process.env as Record<string, string>;
const api = new Api<any>(env.KUBECONFIG!);
const widgets = { apiVersion: `${env.GROUP}/v1`, kind: "Widget" };
const finalizer = `${env.GROUP}/cleanup`;
const as = { fieldManager: "widget-operator" };
const [cert, key] = [readFileSync(`${env.CERTIFICATE}.crt`), readFileSync(`${env.CERTIFICATE}.key`)];

function serveWebhook(): void {
  const server = https.createServer({ cert, key }, async (request, response) => {
    const { apiVersion, kind, request: review } = JSON.parse(await text(request));
    console.log(`admitted ${review.operation} ${review.namespace}/${review.name}`);
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ apiVersion, kind, response: { uid: review.uid, allowed: true } }));
  });
  // The API server does not send a review again if an idle connection is closed under it.
  server.keepAliveTimeout = 0;
  server.listen(Number(env.WEBHOOK_PORT), "127.0.0.1");
}

async function injectCertificate(): Promise<void> {
  const value = cert.toString("base64");
  const webhook = { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingWebhookConfiguration" };
  const secret = { apiVersion: "v1", kind: "Secret", namespace: env.NAMESPACE, name: "serving-certificate" };
  await api.patch(secret, { data: { "tls.crt": value } }, as);
  await api.patch(
    { ...webhook, name: env.GROUP! },
    [{ op: "add", path: "/webhooks/0/clientConfig/caBundle", value }],
    as,
  );
}

async function installCrd(): Promise<void> {
  await sleep(Number(env.CRD_DELAY_SECONDS) * 1000);
  await api.create(JSON.parse(env.CRD!), as).catch(ignoring(409));
}

async function reconcile(widget: any): Promise<void> {
  const { namespace, name, finalizers = [], deletionTimestamp, resourceVersion } = widget.metadata;
  const target = { ...widgets, namespace, name };
  const setFinalizers = (list: string[]) => api.patch(target, { metadata: { resourceVersion, finalizers: list } }, as);
  if (!deletionTimestamp) {
    if (!finalizers.includes(finalizer)) await setFinalizers([...finalizers, finalizer]);
    const status = { conditions: [{ type: "Ready", status: "True" }] };
    if (!widget.status) await api.patch(target, { status }, { ...as, subresource: "status" });
  } else if (finalizers.includes(finalizer) && Date.now() - Date.parse(deletionTimestamp) > 2000) {
    // The pause gives a removal in the wrong order the time to take away what the cleanup needs.
    const credentials = { apiVersion: "v1", kind: "Secret", namespace, name: widget.spec.credentials };
    if (credentials.name && !(await api.get(credentials))) throw new Error(`The credentials of ${name} are gone.`);
    await setFinalizers(finalizers.filter((each: string) => each !== finalizer));
    console.log(`finalized ${namespace}/${name}`);
  }
}

/** Tries until it succeeds, as a controller does: what it needs may not be there yet. */
async function eventually(action: () => Promise<unknown>): Promise<void> {
  while (
    !(await action().then(
      () => true,
      () => false,
    ))
  )
    await sleep(300);
}

async function main(): Promise<void> {
  serveWebhook();
  await Promise.all([eventually(injectCertificate), eventually(installCrd)]);
  for (; ; await sleep(300)) {
    for (const namespace of env.WATCH_NAMESPACE!.split(",")) {
      const found = await api.list({ ...widgets, namespace }).catch(() => []);
      await Promise.allSettled(found.map(reconcile));
    }
  }
}

// The pipe closes if the test dies.
process.stdin.on("end", () => process.exit()).resume();
void main();

import { FATE_KEY, testCluster, waitFor } from "../../support/cluster";

export interface JobOptions {
  args?: string[];
  fate?: string;
  annotations?: Record<string, string>;
  spec?: object;
  pod?: object;
}

export function job(name: string, { args, fate, annotations, spec, pod }: JobOptions = {}) {
  const containers = [{ name: "main", image: "example.com/tools:1", args }];
  const metadata = fate ? { annotations: { [FATE_KEY]: fate } } : undefined;
  const template = { metadata, spec: { restartPolicy: "Never", containers, ...pod } };
  const manifest = {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: { name, annotations },
    spec: { template, ...spec },
  };
  return JSON.parse(JSON.stringify(manifest));
}

export function hooked(manifest: any, events: string, weight?: string, more: object = {}) {
  const annotations = { "helm.sh/hook": events, ...(weight && { "helm.sh/hook-weight": weight }), ...more };
  return { ...manifest, metadata: { ...manifest.metadata, annotations } };
}

export const core = (kind: string, name: string, rest: object = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name },
  ...rest,
});

/** It is never called, since no object is of its kind. */
export function webhookConfiguration(name: string) {
  const rules = [
    { apiGroups: [`${name}.example.com`], apiVersions: ["v1"], operations: ["CREATE"], resources: ["as"] },
  ];
  const webhook = { name: "a.example.com", admissionReviewVersions: ["v1"], sideEffects: "None", rules };
  return {
    apiVersion: "admissionregistration.k8s.io/v1",
    kind: "ValidatingWebhookConfiguration",
    metadata: { name },
    webhooks: [{ ...webhook, clientConfig: { url: "https://127.0.0.1:1/" } }],
  };
}

/** A chart's files, with each manifest as a template. */
export function chartOf(manifests: object[], more: Record<string, string> = {}): Record<string, string> {
  const templates = manifests.map((manifest) => JSON.stringify(manifest)).join("\n---\n");
  return { "Chart.yaml": "apiVersion: v2\nname: app\nversion: 1.0.0\n", "templates/all.yaml": templates, ...more };
}

const COLLECTIONS = [
  ["apis/batch/v1", "jobs"],
  ["apis/apps/v1", "deployments"],
  ["api/v1", "configmaps"],
  ["api/v1", "serviceaccounts"],
];

/** What happens in a namespace while `act` runs, in the server's own order: `Job a created`, `Job a completed`... */
export async function during<T>(namespace: string, act: () => Promise<T>): Promise<{ result: T; events: string[] }> {
  const cluster = testCluster();
  const since = (await cluster.create({ ...core("Secret", ""), metadata: { generateName: "mark-", namespace } }))
    .metadata;
  const result = await act();
  const streams = COLLECTIONS.map(([api, plural]) => {
    const query = `watch=true&timeoutSeconds=1&resourceVersion=${since.resourceVersion}`;
    return cluster.kubectl(["get", "--raw", `/${api}/namespaces/${namespace}/${plural}?${query}`]);
  });
  const changes = (await Promise.all(streams))
    .flatMap((text) => text.split("\n").filter(Boolean))
    .map((line) => JSON.parse(line))
    .sort((a, b) => a.object.metadata.resourceVersion - b.object.metadata.resourceVersion);
  const told = new Set<string>();
  const events = changes.flatMap(({ type, object: { kind, metadata, status } }) => {
    const isComplete = kind === "Job" && status.completionTime && type === "MODIFIED" && !metadata.deletionTimestamp;
    const what =
      type === "ADDED"
        ? "created"
        : isComplete
          ? "completed"
          : metadata.generation > 1 && kind === "Deployment"
            ? "updated"
            : "";
    const isNews = what && !told.has(metadata.uid + what) && told.add(metadata.uid + what);
    return isNews ? [`${kind} ${metadata.name} ${what}`] : [];
  });
  return { result, events };
}

/** Ends the Pod of a Job whose fate is `running`, once `may` says that its work could be done. */
export async function finishJob(namespace: string, name: string, may: () => Promise<unknown>): Promise<void> {
  const cluster = testCluster();
  const running = async () =>
    (await cluster.request("GET", `/api/v1/namespaces/${namespace}/pods?labelSelector=job-name=${name}`)).items.find(
      ({ status }: any) => status.phase === "Running",
    );
  const { metadata } = await waitFor(`the Pod of ${name}`, running, 240);
  await waitFor(`what ${name} needs`, may, 120);
  const pod = { apiVersion: "v1", kind: "Pod", metadata };
  await cluster.patch(pod, { status: { phase: "Succeeded" } }, { subresource: "status", fieldManager: "kubelet" });
}

import path from "node:path";
import { gzipSync } from "node:zlib";
import { mustRun, run } from "../../dev/process";
import { condaProgram } from "../../dev/toolchain/conda";
import { testCluster } from "./cluster";
import { tempDirectory } from "./files";

export const HELM_VERSIONS = [3, 4] as const;

/**
 * A chart with a workload, a random password, a `managed-by` label of its own, a hook, and a custom resource whose CRD
 * is in `crds/`. Its objects have the release's name.
 */
export function shopChart(group: string, version = "1.0.0"): Record<string, string> {
  return {
    "Chart.yaml": `apiVersion: v2\nname: shop\nversion: ${version}\n`,
    "values.yaml": "image: app:1\ncolor: blue\nsize: 1\nextra: true\nhook: [sleep, '1']\n",
    "crds/widgets.yaml": `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.${group}}
spec:
  group: ${group}
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`,
    "templates/all.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }} }
spec:
  replicas: 0
  selector: {matchLabels: {app: {{ .Release.Name }} }}
  template:
    metadata: {labels: {app: {{ .Release.Name }} }}
    spec:
      containers:
        - name: app
          image: {{ .Values.image }}
          env: [{name: DSN, value: "db.example/{{ .Values.word }}"}]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
  labels: {app.kubernetes.io/managed-by: shop-team}
data: {color: {{ .Values.color }} }
---
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }} }
stringData: {password: {{ randAlphaNum 20 | quote }} }
---
apiVersion: ${group}/v1
kind: Widget
metadata: {name: {{ .Release.Name }} }
spec: {size: {{ .Values.size }} }
{{- if .Values.extra }}
---
apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }} }
spec: {ports: [{name: http, port: {{ add 79 .Values.size }} }]}
{{- end }}
`,
    "templates/hook.yaml": `apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-hook
  annotations: {helm.sh/hook: "{{ .Values.events | default "post-install,post-upgrade" }}"}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: hook, image: "tools:1", command: {{ toJson .Values.hook }} }]
`,
  };
}

/** A chart's files below a folder, as for a stack's `files`. */
export function below(folder: string, files: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [path.join(folder, name), text]));
}

/** Real Helm, for one namespace of the shared cluster. `attempt` may fail. */
export async function helmIn(namespace: string, version: 3 | 4, more: NodeJS.ProcessEnv = {}) {
  const program = await condaProgram("helm", `kubernetes-helm=${version}`);
  const env = { KUBECONFIG: testCluster().kubeconfig, HOME: tempDirectory(), ...more };
  const helm = (...args: string[]) => mustRun(program, [...args, "-n", namespace], { env });
  return Object.assign(helm, { attempt: (...args: string[]) => run(program, [...args, "-n", namespace], { env }) });
}

/** What people do to a release of `shopChart`: an edit, two additions, a custom resource's edit and a deletion. */
export async function editShop(namespace: string, name: string, group: string): Promise<void> {
  const kubectl = (...args: string[]) => testCluster().kubectl(args, { namespace });
  await Promise.all([
    kubectl("set", "image", `deployment/${name}`, "app=app:hotfix").then(() =>
      kubectl("set", "env", `deployment/${name}`, "DEBUG=1"),
    ),
    kubectl("label", "configmap", name, "touched=yes"),
    kubectl("patch", `widgets.${group}`, name, "--type=merge", "-p", '{"spec": {"size": 9}}'),
    kubectl("delete", "service", name),
  ]);
}

/** What neither a check nor a repair may change: the revisions, the password, and the run of the hook. */
export async function untouchablesOf(namespace: string, name: string) {
  const cluster = testCluster();
  const [secrets, job] = await Promise.all([
    cluster.request("GET", `/api/v1/namespaces/${namespace}/secrets`),
    cluster.get({ apiVersion: "batch/v1", kind: "Job", namespace, name: `${name}-hook` }),
  ]);
  const named = (wanted: (name: string) => boolean) => secrets.items.filter((it: any) => wanted(it.metadata.name));
  return {
    records: named((it) => it.startsWith(`sh.helm.release.v1.${name}.`)).map((it: any) => it.metadata.resourceVersion),
    password: Buffer.from(named((it) => it === name)[0].data.password, "base64").toString(),
    hookRun: job.metadata.uid,
  };
}

/** A revision's Secret, as Helm stores it. */
export function recordOf(
  namespace: string,
  name: string,
  number: number,
  release: object | Buffer,
  status = "deployed",
) {
  const packed = Buffer.isBuffer(release) ? release : gzipSync(JSON.stringify({ info: { status }, ...release }));
  const labels = { owner: "helm", name, status, version: String(number) };
  return {
    apiVersion: "v1",
    kind: "Secret",
    type: "helm.sh/release.v1",
    metadata: { namespace, name: `sh.helm.release.v1.${name}.v${number}`, labels },
    data: { release: Buffer.from(packed.toString("base64")).toString("base64") },
  };
}

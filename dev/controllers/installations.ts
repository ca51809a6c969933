// How each controller runs: as its own manifests run it, except that every port is off or on loopback.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import YAML from "js-yaml";
import { type KubeObject, listAt, textAt } from "../../sdk/kube/object";
import type { Api } from "../cluster/api";
import { NODE_NAME } from "../cluster/node";
import { waitFor } from "../process";
import { kubernetesPrograms } from "../toolchain/conda";
import { moduleDirectory } from "../toolchain/go";
import { controllerProgram, MODULES } from "./programs";

export interface Site {
  api: Api;
  /** A folder for this controller's files. */
  directory: string;
  /** Runs the controller until it exits by itself. */
  runOnce(args: string[]): Promise<void>;
}

export interface Installation {
  program(): Promise<string>;
  env?: NodeJS.ProcessEnv;
  /** Creates what the controller needs, and returns its arguments. */
  install(site: Site): Promise<string[]>;
  /** It is ready once it has taken this Lease, or else once it has logged this. */
  ready: { lease: { namespace: string; name: string } } | { logged: RegExp };
}

/** A ConfigMap or Secret with this label is left to the Reloader that annotates Pod templates. */
export const RELOAD_BY_ANNOTATION = "test.plumbline.dev/reload-by-annotation";

/** Reloader's chart leaves leader election off. */
const reloader = (...args: string[]): Installation => ({
  program: () => controllerProgram("reloader"),
  install: () => Promise.resolve(args),
  ready: { logged: /Starting Controller to watch resource type: secrets/ },
});

export const INSTALLATIONS: Record<string, Installation> = {
  scheduler: {
    program: async () => path.join(await kubernetesPrograms(), "kube-scheduler"),
    async install({ api }) {
      // The simulated node reports no room, and the scheduler would find none.
      const node = { apiVersion: "v1", kind: "Node", name: NODE_NAME };
      const room = { cpu: "64", memory: "256Gi", pods: "1000" };
      const status = { capacity: room, allocatable: room };
      await api.patch(node, { status }, { subresource: "status", fieldManager: "kubelet" });
      // From Kubernetes 1.35, binding copies these to the Pod.
      const labels = { "topology.kubernetes.io/region": "local", "topology.kubernetes.io/zone": "local-a" };
      await api.patch(node, { metadata: { labels } }, { fieldManager: "kubelet" });
      return [`--kubeconfig=${api.kubeconfig}`, "--secure-port=0", "--leader-elect"];
    },
    ready: { lease: { namespace: "kube-system", name: "kube-scheduler" } },
  },
  reloader: reloader(`--resource-label-selector=!${RELOAD_BY_ANNOTATION}`),
  "reloader-annotating": reloader(`--resource-label-selector=${RELOAD_BY_ANNOTATION}`, "--reload-strategy=annotations"),
  cainjector: {
    program: () => controllerProgram("cainjector"),
    async install({ api }) {
      await installCrds(api, MODULES.cainjector, "deploy/crds");
      return [];
    },
    ready: { lease: { namespace: "kube-system", name: "cert-manager-cainjector-leader-election" } },
  },
  keda: {
    program: () => controllerProgram("keda"),
    env: { POD_NAMESPACE: "keda", KEDA_CLUSTER_OBJECT_NAMESPACE: "keda", WATCH_NAMESPACE: "" },
    async install({ api, directory, runOnce }) {
      await installCrds(api, MODULES.keda, "config/crd/bases");
      await api.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: "keda" } });
      const args = [
        ...["--metrics-bind-address=0", "--health-probe-bind-address=0", "--metrics-service-bind-address=127.0.0.1:0"],
        ...["--enable-cert-rotation", `--cert-dir=${directory}`, "--enable-apiservice-patching=false"],
      ];
      // The first run puts certificates in a Secret and exits, for a kubelet to mount them and start it again.
      await runOnce(args);
      await mountSecret(api, "keda", "kedaorg-certs", directory);
      return [...args, "--leader-elect"];
    },
    ready: { lease: { namespace: "keda", name: "operator.keda.sh" } },
  },
};

async function installCrds(api: Api, module: string, folder: string): Promise<void> {
  const directory = path.join(await moduleDirectory(module), folder);
  for (const file of readdirSync(directory).filter((name) => name.endsWith(".yaml"))) {
    const crd = await api.create(YAML.load(readFileSync(path.join(directory, file), "utf8")) as KubeObject);
    const apiVersion = `${textAt(crd, "spec", "group")}/${textAt(listAt(crd, "spec", "versions")[0], "name")}`;
    const kind = textAt(crd, "spec", "names", "kind") ?? "";
    await waitFor(`${kind} to be served`, () => api.list({ apiVersion, kind }));
  }
}

async function mountSecret(api: Api, namespace: string, name: string, directory: string): Promise<void> {
  const secret = await api.get({ apiVersion: "v1", kind: "Secret", namespace, name });
  mkdirSync(directory, { recursive: true });
  for (const key of Object.keys(secret?.data ?? {})) {
    writeFileSync(path.join(directory, key), Buffer.from(textAt(secret, "data", key) ?? "", "base64"));
  }
}

import path from "node:path";
import { Api, kubeconfigText } from "../../dev/cluster/api";
import { type ClusterOptions, type LocalCluster, startCluster } from "../../dev/cluster/start";
import { type Finished, mustRun, run, waitFor } from "../../dev/process";
import { kubernetesPrograms } from "../../dev/toolchain/conda";
import { tempDirectory, uniqueName } from "./files";

export { FATE_KEY, NODE_NAME } from "../../dev/cluster/node";
export { waitFor };

export interface KubectlOptions {
  namespace?: string;
  /** Standard input. An object is sent as JSON. */
  input?: string | object;
  kubeconfig?: string;
}

export interface Access {
  /** Where the ServiceAccount lives. */
  namespace: string;
  /** RBAC rules within that namespace. */
  rules?: object[];
  /** RBAC rules across the cluster. */
  clusterRules?: object[];
}

const RBAC = "rbac.authorization.k8s.io";

/** An administrator's view of a local cluster. Objects come back untyped, for short assertions. */
export class TestCluster extends Api<any> {
  constructor(readonly directory: string) {
    super(path.join(directory, "kubeconfig"));
  }

  /** Runs kubectl, which must succeed, and returns its output. */
  async kubectl(args: string[], options: KubectlOptions = {}): Promise<string> {
    return mustRun(...(await this.kubectlCommand(args, options)));
  }

  async tryKubectl(args: string[], options: KubectlOptions = {}): Promise<Finished> {
    return run(...(await this.kubectlCommand(args, options)));
  }

  /** A new namespace that is ready for Pods. Returns its name. */
  async namespace(prefix = "test", labels: Record<string, string> = {}): Promise<string> {
    const name = uniqueName(prefix);
    await this.create({ apiVersion: "v1", kind: "Namespace", metadata: { name, labels } });
    const account = { apiVersion: "v1", kind: "ServiceAccount", namespace: name, name: "default" };
    await waitFor(`the default ServiceAccount of ${name}`, () => this.get(account));
    return name;
  }

  /** 34 for Kubernetes 1.34. */
  async minorVersion(): Promise<number> {
    return Number((await this.request("GET", "/version")).gitVersion.split(".")[1]);
  }

  /** The path of a kubeconfig for a new ServiceAccount that has only these permissions. */
  async kubeconfigFor({ namespace, rules = [], clusterRules = [] }: Access): Promise<string> {
    const name = uniqueName("limited");
    await this.create({ apiVersion: "v1", kind: "ServiceAccount", metadata: { name, namespace } });
    const grant = async (kind: string, granted: any[], scope: { namespace?: string }) => {
      if (granted.length === 0) return;
      const common = { apiVersion: `${RBAC}/v1`, metadata: { name, ...scope } };
      await this.create({ ...common, kind, rules: granted });
      const subjects = [{ kind: "ServiceAccount", name, namespace }];
      await this.create({ ...common, kind: `${kind}Binding`, subjects, roleRef: { apiGroup: RBAC, kind, name } });
      await waitFor(`${kind} ${name}`, () =>
        this.allows(`system:serviceaccount:${namespace}:${name}`, granted[0], scope),
      );
    };
    await grant("Role", rules, { namespace });
    await grant("ClusterRole", clusterRules, {});
    const tokenPath = `/api/v1/namespaces/${namespace}/serviceaccounts/${name}/token`;
    const { token } = (await this.request("POST", tokenPath, { spec: { expirationSeconds: 7200 } })).status;
    const kubeconfig = kubeconfigText({ server: this.server, ca: this.ca, token });
    return path.join(tempDirectory({ kubeconfig }), "kubeconfig");
  }

  private async allows(user: string, rule: any, scope: object): Promise<boolean> {
    const verb = rule.verbs[0];
    const [resource, subresource] = rule.resources?.[0].split("/") ?? [];
    const name = rule.resourceNames?.[0];
    const spec = resource
      ? { user, resourceAttributes: { ...scope, verb, group: rule.apiGroups[0], resource, subresource, name } }
      : { user, nonResourceAttributes: { verb, path: rule.nonResourceURLs[0] } };
    return (await this.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", { spec })).status.allowed;
  }

  private async kubectlCommand(args: string[], { namespace, input, kubeconfig = this.kubeconfig }: KubectlOptions) {
    const program = path.join(await kubernetesPrograms(), "kubectl");
    const env = { KUBECONFIG: kubeconfig, KUBECACHEDIR: path.join(this.directory, "kubectl-cache") };
    const text = typeof input === "object" ? JSON.stringify(input) : input;
    return [program, [...(namespace ? ["--namespace", namespace] : []), ...args], { env, input: text }] as const;
  }
}

let current: TestCluster | undefined;

/** The cluster that every test of the run shares. Keep to namespaces and names of your own. */
export function testCluster(): TestCluster {
  const directory = process.env.PLUMBLINE_CLUSTER;
  if (!directory) throw new Error("Only tests under test/cluster have a cluster.");
  return (current ??= new TestCluster(directory));
}

/** Another control plane, for a test that spans clusters or needs its own flags. Stop it in `afterAll`. */
export async function startTestCluster(
  options?: ClusterOptions,
): Promise<TestCluster & Pick<LocalCluster, "stop" | "restartApiServer">> {
  const { directory, stop, restartApiServer } = await startCluster(options);
  return Object.assign(new TestCluster(directory), { stop, restartApiServer });
}

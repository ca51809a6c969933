import { testCluster, type TestCluster } from "../../support/cluster";

export const RBAC = "rbac.authorization.k8s.io";

/** `Kind/name` and the tool, of each undeclared object of a JSON report. */
export function undeclaredIn(objects: any[]): Record<string, string | null> {
  const found = objects.filter(({ status }) => status === "undeclared");
  return Object.fromEntries(found.map((it) => [`${it.kind}/${it.name}`, it.by ?? null]));
}

/** Runs kubectl commands, each given as one line of words. */
export function kubectlIn(namespace: string, cluster: TestCluster = testCluster()) {
  return (...lines: string[]) => Promise.all(lines.map((line) => cluster.kubectl(line.split(" "), { namespace })));
}

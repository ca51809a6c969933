import type { TestCluster } from "../test/support/cluster";
import { printGoal, progress, type Tool } from "./measure";
import type { Plan } from "./plan";
import { countRequests } from "./requests";
import { deployStack, diffFile, diffStack, manifestFile, preview } from "./tools";
import { applyAll, editSome, settle, tenants } from "./workload";

/** The requests for three objects in each of many namespaces. It deploys a stack only for a tool that reads one. */
export async function namespaces(cluster: TestCluster, { size, tools }: Plan): Promise<void> {
  const count = Math.ceil(size / 2);
  progress(`Deploying into ${count} namespaces`);
  const objects = await tenants(cluster, count);
  const byName = Object.fromEntries(objects.map((each) => [each.metadata.name, each]));
  const stack = tools.includes("stack") || tools.includes("guard") ? await deployStack(cluster, byName) : undefined;
  if (!stack) await applyAll(cluster, objects);
  await settle(cluster);

  const file = manifestFile(objects);
  const measure = async (edited: string[], toolsAt: (kubeconfig: string) => Tool[]) => {
    const title = `${objects.length} objects in ${count} namespaces, ${edited.length} edited`;
    for (const { label, total } of await countRequests(cluster, title, edited, toolsAt))
      printGoal(`Requests of ${label}`, total, "at most", 49);
  };
  await measure([], (kubeconfig) => [
    diffFile(file, kubeconfig),
    ...(stack && tools.includes("stack") ? [diffStack(stack, kubeconfig)] : []),
    ...(stack && tools.includes("guard") ? [preview(stack, kubeconfig, "guard")] : []),
  ]);
  await measure(await editSome(cluster, objects), (kubeconfig) => [diffFile(file, kubeconfig)]);
}

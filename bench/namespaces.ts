import type { TestCluster } from "../test/support/cluster";
import { printGoal, progress } from "./measure";
import type { Plan } from "./parts";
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
  const edited = await editSome(cluster, objects);
  await settle(cluster);

  const title = `Requests for ${objects.length} objects in ${count} namespaces, ${edited.length} edited`;
  const totals = await countRequests(cluster, title, edited, (kubeconfig) => [
    diffFile(manifestFile(objects), kubeconfig),
    ...(stack && tools.includes("stack") ? [diffStack(stack, kubeconfig)] : []),
    ...(stack && tools.includes("guard") ? [preview(stack, kubeconfig, "guard")] : []),
  ]);
  for (const { label, total } of totals) printGoal(`Requests of ${label}`, total, "at most", 49);
}

// npm run cluster: keeps a local cluster running until Ctrl-C.
import { script } from "../process";
import { kubernetesPrograms } from "../toolchain/conda";
import { startCluster } from "./start";

/** Quotes a path for a shell, unless it needs no quotes. */
const word = (text: string) => (/^[\w/.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

script(async () => {
  const cluster = await startCluster();
  console.log("# The cluster runs until Ctrl-C. In another shell, for the tests and for kubectl:");
  console.log(`export PLUMBLINE_CLUSTER=${word(cluster.directory)}`);
  console.log(`export KUBECONFIG=${word(cluster.kubeconfig)} PATH=${word(await kubernetesPrograms())}:$PATH`);
  await cluster.stopped;
  throw new Error("The cluster has stopped.");
});

import path from "node:path";
import { Api } from "../../../dev/cluster/api";
import { startCluster } from "../../../dev/cluster/start";
import { messageOf } from "../../../dev/process";
import { pulumiTools } from "../../../dev/toolchain/pulumi";
import { beginRun, shared } from "./run";

export default async function setUpCluster(): Promise<void> {
  beginRun();
  try {
    await pulumiTools();
    if (process.env.PLUMBLINE_CLUSTER) {
      await new Api(path.join(process.env.PLUMBLINE_CLUSTER, "kubeconfig")).request("GET", "/version");
    } else {
      shared.plumblineCluster = await startCluster();
      process.env.PLUMBLINE_CLUSTER = shared.plumblineCluster.directory;
    }
  } catch (error) {
    // Jest would bury the one line that says what to install under a stack trace.
    console.error(`\nCannot set up the cluster tests. ${messageOf(error)}`);
    process.exit(1);
  }
}

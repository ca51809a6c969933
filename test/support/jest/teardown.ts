import { shared } from "./run";

export default async function tearDown(): Promise<void> {
  if (!shared.plumblineCluster) return;
  await shared.plumblineCluster.stop();
  delete shared.plumblineCluster;
  delete process.env.PLUMBLINE_CLUSTER;
}

import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import path from "node:path";
import { kubeconfigText } from "../dev/cluster/api";
import type { TestCluster } from "../test/support/cluster";
import { tempDirectory } from "../test/support/files";

/** Adds a round trip to every exchange. It works below TLS, so each tool keeps its own protocol and handshakes. */
export async function startLatencyProxy(cluster: TestCluster, roundTripMs: number) {
  const { hostname, port } = new URL(cluster.server);
  const relay = (from: Socket, to: Socket) => {
    const later = (action: () => unknown) => setTimeout(action, roundTripMs / 2);
    from.on("data", (chunk) => later(() => to.write(chunk)));
    from.on("close", () => later(() => to.end()));
    from.on("error", () => to.destroy());
  };
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: hostname, port: Number(port), noDelay: true });
    relay(client, upstream);
    relay(upstream, client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const kubeconfig = kubeconfigText({ server: address, ca: cluster.ca, token: cluster.token });
  return { kubeconfig: path.join(tempDirectory({ kubeconfig }), "kubeconfig"), stop: () => server.close() };
}

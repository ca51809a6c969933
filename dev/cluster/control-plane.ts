import { type ChildProcess, spawn } from "node:child_process";
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { openSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort } from "../ports";
import { waitFor } from "../process";
import { Api, kubeconfigText } from "./api";
import { AUDIT_LOG, AUDIT_POLICY, auditedTokens } from "./audit";

export interface ControlPlaneSettings {
  /** An empty folder for the data, the logs and the kubeconfig. */
  directory: string;
  /** The folder of the programs. */
  programs: string;
  apiServerFlags: string[];
}

/** etcd, kube-apiserver and kube-controller-manager on free loopback ports. */
export class ControlPlane {
  private readonly children: ChildProcess[] = [];

  constructor(
    private readonly settings: ControlPlaneSettings,
    private readonly onFailure: (error: Error) => void,
  ) {}

  async start(): Promise<Api> {
    const file = (...names: string[]) => path.join(this.settings.directory, ...names);
    const [etcdPort, peerPort, apiPort] = await Promise.all([freePort(), freePort(), freePort()]);
    const etcd = `http://127.0.0.1:${etcdPort}`;
    const token = randomBytes(16).toString("hex");
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    writeFileSync(file("accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));
    writeFileSync(file("tokens.csv"), `${token},admin,admin,system:masters\n${auditedTokens(token)}`);
    writeFileSync(file("audit-policy.json"), JSON.stringify(AUDIT_POLICY));

    this.launch("etcd", [
      `--data-dir=${file("etcd")}`,
      `--listen-client-urls=${etcd}`,
      `--advertise-client-urls=${etcd}`,
      `--listen-peer-urls=http://127.0.0.1:${peerPort}`,
      "--unsafe-no-fsync",
    ]);
    this.launch("kube-apiserver", [
      `--etcd-servers=${etcd}`,
      `--cert-dir=${file("certs")}`,
      "--bind-address=127.0.0.1",
      "--advertise-address=127.0.0.1",
      "--endpoint-reconciler-type=none",
      `--secure-port=${apiPort}`,
      `--token-auth-file=${file("tokens.csv")}`,
      "--authorization-mode=RBAC",
      "--allow-privileged",
      "--service-cluster-ip-range=10.96.0.0/16",
      `--service-account-key-file=${file("accounts.key")}`,
      `--service-account-signing-key-file=${file("accounts.key")}`,
      "--service-account-issuer=https://kubernetes.default.svc",
      `--audit-policy-file=${file("audit-policy.json")}`,
      `--audit-log-path=${file(AUDIT_LOG)}`,
      // In megabytes. Tests read one file, so it must not be rotated.
      "--audit-log-maxsize=100000",
      ...this.settings.apiServerFlags,
    ]);

    // The server writes its certificate, and then its key.
    await waitFor("the API server's certificate", () => readFileSync(file("certs", "apiserver.key")).length);
    const ca = readFileSync(file("certs", "apiserver.crt"), "utf8");
    writeFileSync(file("kubeconfig"), kubeconfigText({ server: `https://127.0.0.1:${apiPort}`, ca, token }), {
      mode: 0o600,
    });
    const api = new Api(file("kubeconfig"));
    await waitFor("the API server", () => api.request("GET", "/readyz"), 240);

    this.launch("kube-controller-manager", [
      `--kubeconfig=${api.kubeconfig}`,
      "--leader-elect=false",
      "--secure-port=0",
      `--service-account-private-key-file=${file("accounts.key")}`,
      `--root-ca-file=${file("certs", "apiserver.crt")}`,
      "--kube-api-qps=200",
      "--kube-api-burst=400",
      "--horizontal-pod-autoscaler-sync-period=3s",
      // These two would evict the Pods of a node that sends no heartbeats.
      "--controllers=*,-node-lifecycle-controller,-pod-garbage-collector-controller",
    ]);
    await waitFor("the controllers", () => api.get({ apiVersion: "v1", kind: "ServiceAccount", name: "default" }), 240);
    return api;
  }

  /** Kills the API server, and starts it again on the same data after a pause. */
  async restartApiServer(pauseMs: number): Promise<void> {
    const server = this.children.findLast(({ spawnfile }) => spawnfile.endsWith("kube-apiserver")) as ChildProcess;
    server.removeAllListeners("exit").kill("SIGKILL");
    await Promise.all([once(server, "exit"), sleep(pauseMs)]);
    this.launch("kube-apiserver", server.spawnargs.slice(1));
    const api = new Api(path.join(this.settings.directory, "kubeconfig"));
    await waitFor("the API server", () => api.request("GET", "/readyz"), 240);
  }

  /** The data is thrown away, so nothing needs a graceful end. */
  async stop(): Promise<void> {
    const running = this.children.filter((child) => child.pid && child.exitCode === null && child.signalCode === null);
    const exits = running.map((child) => once(child.removeAllListeners("exit"), "exit"));
    for (const child of running) child.kill("SIGKILL");
    await Promise.all(exits);
  }

  private launch(program: string, args: string[]): void {
    const log = path.join(this.settings.directory, `${program}.log`);
    const output = openSync(log, "w");
    const child = spawn(path.join(this.settings.programs, program), args, { stdio: ["ignore", output, output] });
    child.on("error", this.onFailure).on("exit", () => {
      const tail = readFileSync(log, "utf8").trimEnd().split("\n").slice(-5).join("\n");
      this.onFailure(new Error(`${program} stopped:\n${tail}`));
    });
    this.children.push(child);
  }
}

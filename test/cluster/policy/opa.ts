import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { connect } from "node:net";
import path from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { freePort } from "../../../dev/ports";
import { repository, waitFor } from "../../../dev/process";
import { condaProgram } from "../../../dev/toolchain/conda";
import type { PolicyEngineArgs } from "../../../sdk/components/policy-engine/args";
import { PolicyEngine } from "../../../sdk/components/policy-engine/policy-engine";
import { tempDirectory } from "../../support/files";
import { underMocks } from "../../support/mocks";

export const examplePolicy = readFileSync(path.join(repository, "examples/policy-engine/placement.rego"), "utf8");

export interface Opa {
  origin: string;
  /** The v1 address of `kubernetes/placement`. */
  url: string;
  stop(): Promise<void>;
}

/** A folder laid out as the kubelet lays out a volume: hidden copies, and links to them. */
function volume(files: Record<string, string>): string {
  const directory = tempDirectory(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`..2026/${name}`, text])),
  );
  symlinkSync("..2026", path.join(directory, "..data"));
  for (const name of Object.keys(files)) symlinkSync(`..data/${name}`, path.join(directory, name));
  return directory;
}

/** Runs a real OPA from what `PolicyEngine` renders. Only the mount paths and the address are changed. */
export async function startOpa(args: PolicyEngineArgs, tlsFiles: Record<string, string> = {}): Promise<Opa> {
  const rendered = await underMocks(() => new PolicyEngine("opa", args));
  const revealed = (value: unknown): any => pulumi.runtime.unwrapRpcSecret(value);
  const pod = revealed(revealed(rendered.object("Deployment").spec).template).spec;
  const [container] = pod.containers;
  const port = await freePort();

  let command: string[] = container.args.map((arg: string) => arg.replace("0.0.0.0:8181", `127.0.0.1:${port}`));
  if (!command.includes(`--addr=127.0.0.1:${port}`)) throw new Error("OPA would not listen on loopback alone.");
  for (const { name, mountPath } of container.volumeMounts) {
    const { configMap } = pod.volumes.find((each: any) => each.name === name);
    const directory = volume(
      configMap
        ? rendered.objects.find(({ metadata, data }) => data && metadata.name === configMap.name).data
        : tlsFiles,
    );
    command = command.map((arg) => arg.replace(new RegExp(`(^|=)${mountPath}/`), `$1${directory}/`));
  }
  const env = (container.env ?? []).map(({ name, valueFrom }: any) => [
    name,
    revealed(rendered.object("Secret").stringData)[valueFrom.secretKeyRef.key],
  ]);

  const child = spawn(await condaProgram("opa"), command, { env: Object.fromEntries(env) });
  const closed = once(child, "close");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  await listening(port, () => child.exitCode !== null).catch(() => {
    child.kill("SIGKILL");
    throw new Error(`OPA did not start:\n${log}`);
  });

  const origin = `${container.readinessProbe.httpGet.scheme.toLowerCase()}://127.0.0.1:${port}`;
  const stop = async () => void (child.kill("SIGKILL"), await closed);
  return { origin, url: `${origin}/v1/data/kubernetes/placement`, stop };
}

async function listening(port: number, exited: () => boolean): Promise<void> {
  await waitFor("OPA", async () => {
    if (exited()) return true;
    const socket = connect(port, "127.0.0.1");
    await once(socket, "connect");
    return socket.destroy();
  });
  if (exited()) throw new Error("exited");
}

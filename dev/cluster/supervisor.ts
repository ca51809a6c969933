// The process that owns one local cluster. It ends the cluster when its input closes, which happens however its
// parent dies, even by SIGKILL.
import { rmSync } from "node:fs";
import { messageOf } from "../process";
import { ControlPlane, type ControlPlaneSettings } from "./control-plane";
import { startNode } from "./node";

const settings = JSON.parse(process.argv[2] ?? "") as ControlPlaneSettings;
const controlPlane = new ControlPlane(settings, fail);
let ending: Promise<void> | undefined;

function end(code: number): void {
  ending ??= controlPlane.stop().then(() => {
    rmSync(settings.directory, { recursive: true, force: true });
    process.exit(code);
  });
}

function complain(error: unknown): void {
  // Stopping the cluster breaks every open request.
  if (!ending) console.error(`Local cluster: ${messageOf(error)}`);
}

function fail(error: unknown): void {
  complain(error);
  end(1);
}

// The only input is a request to restart the API server, with the pause in milliseconds.
process.stdin.on("data", (pause) =>
  controlPlane.restartApiServer(Number(pause)).then(() => console.log("ready"), fail),
);
process.stdin.on("close", () => end(0));
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => end(0));
process.on("uncaughtException", fail);

controlPlane
  .start()
  .then((api) => startNode(api, complain))
  .then(() => console.log("ready"), fail);

import { spawn } from "node:child_process";
import { once } from "node:events";
import Ajv from "ajv";
import schema from "../../../schema/event.schema.json";
import { cliPath } from "../../support/cli";
import { testCluster, waitFor } from "../../support/cluster";
import { tempDirectory } from "../../support/files";

const isEvent = new Ajv().compile(schema);
const cleanups: (() => unknown)[] = [];

afterEach(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

export function stoppedAfterTest<T extends { stop(): unknown }>(server: T): T {
  cleanups.push(() => server.stop());
  return server;
}

/**
 * Starts `plumbline`, by default as the shared cluster's administrator.
 * @param wrapper a command that runs the rest of its arguments
 */
export function startCommand(args: string[], env: NodeJS.ProcessEnv = {}, wrapper: string[] = []) {
  const [program, ...rest] = [...wrapper, process.execPath, cliPath(), ...args];
  const child = spawn(program!, rest, {
    cwd: tempDirectory(),
    env: { ...process.env, KUBECONFIG: testCluster().kubeconfig, ...env },
  });
  cleanups.push(() => child.kill("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const)
    child[stream].setEncoding("utf8").on("data", (text: string) => (output[stream] += text));
  const exited = once(child, "exit").then(([code]) => code as number | null);
  const closed = once(child, "close");

  const until = <T>(what: string, probe: () => T) =>
    waitFor(what, probe, 90).catch((error: Error) => {
      throw new Error(`${error.message}\n${output.stdout.slice(-2000)}\n${output.stderr}`);
    });
  const lines = () => output.stdout.split("\n").slice(0, -1);
  let read = 0;
  return {
    child,
    output,
    exited,
    until,
    events: (): any[] => lines().map((line) => JSON.parse(line)),
    /** The next line of `-o ndjson`, which must fit the schema. */
    async next(): Promise<any> {
      const event = JSON.parse(await until("an event", () => lines()[read]));
      read++;
      expect(isEvent(event) || isEvent.errors).toBe(true);
      return event;
    },
    async page(name: string) {
      const url = await until("the address", () => /Listening on (\S+)/.exec(output.stderr)?.[1]);
      const response = await fetch(url + name);
      return { status: response.status, body: await response.text() };
    },
    async stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      await closed;
      return exited;
    },
  };
}

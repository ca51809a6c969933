import { chmodSync, existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { pathWith, waitFor } from "../../../dev/process";
import { check, watch } from "../../../sdk/api";
import { tempDirectory } from "../../support/files";

const MANIFEST = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}";
const KUBECONFIG = JSON.stringify({
  "current-context": "c",
  contexts: [{ name: "c", context: { cluster: "c", user: "u" } }],
  // The plugin never gives a token, so nothing is sent.
  clusters: [{ name: "c", cluster: { server: "https://127.0.0.1:1" } }],
  users: [{ name: "u", user: { exec: { command: "./pulumi" } } }],
});

/** A folder whose `pulumi` never ends. It is the kubeconfig's plugin too. */
function stuckProject() {
  const cwd = tempDirectory({
    pulumi: "#!/bin/sh\necho 'Log in, please.' >&2\necho $$ >> pids\nexec sleep 60\n",
    "app.yaml": MANIFEST,
    kubeconfig: KUBECONFIG,
  });
  chmodSync(path.join(cwd, "pulumi"), 0o755);
  const file = path.join(cwd, "pids");
  const pids = () =>
    existsSync(file) ? readFileSync(file, "utf8").trim().split("\n").filter(Boolean).map(Number) : [];
  return {
    cwd,
    started: (count: number) => waitFor("the children to start", () => pids().length === count, 20),
    running: () => pids().filter(isRunning).length,
    ended: () => waitFor("the children to end", () => !pids().some(isRunning), 20),
  };
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

const reason = new Error("Enough.");
const { PATH } = process.env;
afterEach(() => void (process.env.PATH = PATH));

test("a signal that has aborted starts nothing", async () => {
  const options = { filename: "/no/such/file", signal: AbortSignal.abort(reason) };
  await expect(check(options)).rejects.toBe(reason);
  expect(await watch(options)[Symbol.asyncIterator]().next()).toMatchObject({ done: true });
});

test("an abort rejects with its reason, and ends pulumi", async () => {
  const { cwd, started, ended } = stuckProject();
  process.env.PATH = pathWith(cwd);
  const controller = new AbortController();
  const checking = check({ cwd, stack: "prod", signal: controller.signal });
  await started(2);
  controller.abort(reason);
  await expect(checking).rejects.toBe(reason);
  await ended();
});

test("two calls share a plugin, which ends when both have aborted", async () => {
  const { cwd, started, running, ended } = stuckProject();
  const warnings: string[] = [];
  const [first, second] = [0, 1].map(() => {
    const controller = new AbortController();
    const onWarning = (it: string) => warnings.push(it);
    return {
      controller,
      result: check({ cwd, filename: "app.yaml", kubeconfig: "kubeconfig", signal: controller.signal, onWarning }),
    };
  });
  await started(1);
  await waitFor("the prompt", () => warnings.includes("pulumi: Log in, please."), 20);
  first!.controller.abort(reason);
  await expect(first!.result).rejects.toBe(reason);
  await new Promise((resolve) => setTimeout(resolve, 100));
  expect(running()).toBe(1);
  second!.controller.abort(reason);
  await expect(second!.result).rejects.toBe(reason);
  await ended();
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { readlink } from "node:fs/promises";
import path from "node:path";
import { mustRun, repository, run, waitFor } from "../../../dev/process";
import { tempDirectory } from "../../support/files";
import { startReceiver } from "../../support/receiver";
import { succeeded } from "../../support/stack";

/** The processes that name the folder or work in it. */
async function processesIn(temporary: string): Promise<string[]> {
  const lines = (await mustRun("ps", ["-A", "-ww", "-o", "pid=,args="])).trim().split("\n");
  const described = lines.map(
    async (line) => `${line} ${await readlink(`/proc/${parseInt(line)}/cwd`).catch(() => "")}`,
  );
  return (await Promise.all(described)).filter((line) => line.includes(temporary));
}

const leftIn = async (temporary: string) => [...(await processesIn(temporary)), ...readdirSync(temporary)];

/** A terminal sends Ctrl-C to a whole process group. */
function startInGroup(script: string, TMPDIR: string) {
  const options = { cwd: repository, env: { ...process.env, TMPDIR }, detached: true };
  const child = spawn(process.execPath, ["dev/run.js", script], options);
  let errors = "";
  child.stdout.resume();
  child.stderr.on("data", (data) => (errors += data));
  return { group: -child.pid!, closed: once(child, "close"), errors: () => errors };
}

const running = (program: string, TMPDIR: string) =>
  waitFor(program, async () => (await processesIn(TMPDIR)).some((line) => line.includes(program)), 500);

describe("the demo", () => {
  it("plays every step, draws its picture, uses none of the user's settings and cleans up", async () => {
    const [TMPDIR, picture] = [tempDirectory(), path.join(tempDirectory(), "demo.svg")];
    const receiver = await startReceiver();
    const env = { TMPDIR, HELM_KUBECONTEXT: "production", PLUMBLINE_WEBHOOK_URL: receiver.url };
    const args = ["dev/run.js", "dev/demo/picture.ts", picture];
    const { stdout } = succeeded(await run(process.execPath, args, { cwd: repository, env }).finally(receiver.stop));

    const [tour = ""] = stdout.split("\nWrote ");
    expect(tour).toMatch(/\$ pulumi preview --diff.*guard\.plumbline\/undoes.*\$ helm install.*\$ plumbline watch/s);
    expect(tour).not.toMatch(/\$PATH|127\.0\.0\.1|plumbline-demo-/);
    expect(receiver.requests).toEqual([]);
    expect(await leftIn(TMPDIR)).toEqual([]);

    const withoutTimes = (file: string) => readFileSync(file, "utf8").replace(/\d{4}-\d\d-\d\dT[\d:]+Z/g, "TIME");
    // If this fails, the output has changed: run npm run demo:picture.
    expect(withoutTimes(picture)).toBe(withoutTimes(path.join(repository, "docs", "demo.svg")));
  });

  it.each([
    ["the cluster starts", "kube-apiserver"],
    ["Pulumi deploys", "pulumi-resource-kubernetes"],
    ["the watcher runs", "plumbline watch"],
  ])("leaves nothing behind after Ctrl-C while %s", async (_, program) => {
    const TMPDIR = tempDirectory();
    const { group, closed, errors } = startInGroup("dev/demo/main.ts", TMPDIR);
    await running(program, TMPDIR);
    process.kill(group, "SIGINT");
    expect(await closed).toEqual([1, null]);
    expect(errors()).toMatch(/^Interrupted\.$/m);
    // Pulumi's own plugins may notice its end a moment later.
    await waitFor("its processes to end", async () => (await leftIn(TMPDIR)).length === 0, 15).catch(() => undefined);
    expect(await leftIn(TMPDIR)).toEqual([]);
  });
});

it("stops the cluster even when the process that started it is killed", async () => {
  const TMPDIR = tempDirectory();
  const { group } = startInGroup("dev/cluster/main.ts", TMPDIR);
  await running("kube-apiserver", TMPDIR);
  process.kill(group, "SIGKILL");
  await waitFor("the cluster to go", async () => (await leftIn(TMPDIR)).length === 0);
});

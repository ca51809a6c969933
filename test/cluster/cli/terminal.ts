import { Readable } from "node:stream";
import { run } from "../../../sdk/cli/run";
import { testCluster } from "../../support/cluster";

/**
 * Runs the command line in this process, which is much quicker, as the shared cluster's administrator.
 * @param confirm the user at a terminal, who is given all that was shown since the last question
 */
export async function inProcess(args: string[], confirm?: (shown: string) => boolean | Promise<boolean>) {
  const result = { stdout: "", stderr: "", text: "" };
  let seen = 0;
  const writeTo = (stream: "stdout" | "stderr") => (more: string) => {
    result[stream] += more;
    result.text += more;
  };
  const ask = async (question: string) => {
    const shown = (result.text += `${question}\n`).slice(seen);
    seen = result.text.length;
    return confirm!(shown);
  };
  const code = await run(["--kubeconfig", testCluster().kubeconfig, ...args], {
    print: writeTo("stdout"),
    tell: writeTo("stderr"),
    progress() {},
    input: () => Readable.from([]),
    color: false,
    confirm: confirm && ask,
  });
  return { code, ...result };
}

/** The findings of `diff`, each as `Kind/name path change by writer`. Anything pending is one too. */
export async function findingsOf(source: string[]): Promise<string[]> {
  const { stdout, text } = await inProcess(["diff", ...source, "-o", "json"]);
  if (stdout === "") throw new Error(text);
  return JSON.parse(stdout).objects.flatMap(({ kind, name, status, drift, pending }: any) => [
    ...(["clean", "drifted"].includes(status) ? [] : [`${kind}/${name} ${status}`]),
    ...drift.map(({ path, change, by }: any) => `${kind}/${name} ${path} ${change} by ${by ?? "nobody"}`),
    ...pending.map(({ path }: any) => `${kind}/${name} ${path} pending`),
  ]);
}

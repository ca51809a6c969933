import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import path from "node:path";
import { findOnPath, mustRun, run, waitFor } from "../../../dev/process";
import { condaPackages } from "../../../dev/toolchain/conda";
import { tempDirectory } from "../../support/files";
import { containerOf, environmentOf } from "../../support/spark-history-server";

export const SPARK_VERSION = process.env.PLUMBLINE_SPARK || "4.1.2";

async function findJavaHome(): Promise<string> {
  const javac = findOnPath("javac");
  const usable = javac !== undefined && /^javac (17|21)\b/.test((await run(javac, ["-version"])).stdout);
  if (usable) return path.resolve(realpathSync(javac), "../..");
  return path.join(await condaPackages(["openjdk=17"]), "lib/jvm");
}

async function findSparkHome(): Promise<string> {
  const root = await condaPackages([`pyspark=${SPARK_VERSION}`], { noDeps: true });
  const lib = path.join(root, "lib");
  const sites = existsSync(lib) ? readdirSync(lib).map((python) => path.join(lib, python, "site-packages")) : [];
  return [root, ...sites].map((folder) => path.join(folder, "pyspark")).find((folder) => existsSync(folder))!;
}

/** A real Spark distribution. Everything that it starts listens on loopback. */
export async function installSpark() {
  const [sparkHome, javaHome] = await Promise.all([findSparkHome(), findJavaHome()]);
  const scratch = tempDirectory();
  const host = { PATH: process.env.PATH, JAVA_HOME: javaHome, SPARK_HOME: sparkHome, SPARK_LOCAL_IP: "127.0.0.1" };
  const hostOptions = [`-Djava.io.tmpdir=${scratch}`, "-XX:TieredStopAtLevel=1"];

  async function runJob(conf: Record<string, string>, hadoopKeys: string[], env: NodeJS.ProcessEnv) {
    const properties = { ...conf, "spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1" };
    const args = [
      ...hostOptions,
      "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
      ...Object.entries(properties).map(([key, value]) => `-D${key}=${value}`),
      ...["-cp", path.join(sparkHome, "jars/*"), path.join(__dirname, "Job.java"), ...hadoopKeys],
    ];
    return parseProperties(
      await mustRun(path.join(javaHome, "bin/java"), args, { cwd: scratch, env: { ...host, ...env } }),
    );
  }

  /**
   * Starts a Deployment's container as the kubelet would, on a free port.
   * @param mounts this machine's folder for each of the container's
   */
  async function startServer(deployment: any, mounts: Record<string, string>) {
    const folders = Object.entries({ ...mounts, "/opt/spark": sparkHome });
    const local = (text: string) => folders.reduce((mapped, [from, to]) => mapped.replaceAll(from, to), text);
    const container = containerOf(deployment);
    const [program, ...args] = [...container.command, ...(container.args ?? [])].map(local);
    const rendered = Object.entries(environmentOf(container)).map(([name, value]) => [name, local(value)]);
    const options = [...hostOptions, "-Dspark.history.ui.port=0"].join(" ");
    const env = { ...host, SPARK_DAEMON_JAVA_OPTS: options, ...Object.fromEntries(rendered) };
    const child = spawn(program!, args, { cwd: scratch, env, stdio: ["ignore", "pipe", "pipe"] });
    const closed = once(child, "close");
    const stop = () => (child.kill("SIGKILL"), closed);
    let log = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));

    const bound = () => /Bound HistoryServer to (\S+), and started at http:\S+:(\d+)/.exec(log);
    await waitFor("the history server", () => bound() ?? child.exitCode !== null, 400).catch(() => undefined);
    if (bound()?.[1] !== "127.0.0.1") {
      await stop();
      throw new Error(`The history server did not start on loopback:\n${log}`);
    }
    const jcmd = (command: string) => mustRun(path.join(javaHome, "bin/jcmd"), [String(child.pid), command]);
    return { port: Number(bound()![2]), stop, jcmd, scratch };
  }

  return { runJob, startServer };
}

/** Reads properties as Java prints them. */
export function parseProperties(text: string): Record<string, string> {
  const escapes: Record<string, string> = { n: "\n", r: "\r", t: "\t" };
  const unescape = (value: string) =>
    value.replace(/\\(?:u([0-9A-F]{4})|(.))/g, (_all, code, one) =>
      code ? String.fromCharCode(parseInt(code, 16)) : (escapes[one] ?? one),
    );
  return Object.fromEntries([...text.matchAll(/^([^=\n]+)=(.*)$/gm)].map(([, key, value]) => [key, unescape(value!)]));
}

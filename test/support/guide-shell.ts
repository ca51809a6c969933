import { spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { isToolchainNoise } from "../../dev/sandbox";
import { tempDirectory } from "./files";

export interface Command {
  /** Both streams so far. */
  printed(): string;
  /** The exit code, or 128 after a signal. Ctrl-C counts as 0, since `npx` dies of it however its program ends. */
  ended: Promise<number>;
  /** As Ctrl-C does. */
  interrupt(): void;
}

/** Starts each command in a Bash of its own, with the variables and the folder that the one before it left. */
export class Shell {
  private readonly state = path.join(tempDirectory({ state: "" }), "state");

  constructor(
    private readonly cwd: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  start(command: string): Command {
    const save = `{ export -p; printf "cd %q\\n" "$PWD"; } > "$0"`;
    const script = `exec 2>&1; set -o pipefail; . "$0"; trap '${save}' EXIT\n${command}`;
    const child = spawn("bash", ["-c", script, this.state], {
      cwd: this.cwd,
      env: { ...process.env, ...this.env },
      stdio: ["ignore", "pipe", "ignore"],
      // Its own process group, so that an interrupt reaches the whole pipeline.
      detached: true,
    });
    let text = "";
    child.stdout.setEncoding("utf8").on("data", (more: string) => (text += more));
    return {
      printed: () => text.replaceAll(/.*\n/g, (line) => (isToolchainNoise(line) ? "" : line)),
      ended: once(child, "close").then(([code, signal]) => code ?? (signal === "SIGINT" ? 0 : 128)),
      interrupt: () => void (child.exitCode ?? child.signalCode ?? process.kill(-child.pid!, "SIGINT")),
    };
  }
}

import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { waitFor } from "../../dev/process";
import { condaProgram } from "../../dev/toolchain/conda";

/** Node cannot open a terminal. Zsh can, and here joins one to its own input and output. */
const RELAY = `
zmodload zsh/zpty zsh/system zsh/zselect
zpty -e shell "\${(q)@}"
while zselect -r 0 $REPLY; do
  if [[ $reply[2] == 0 ]]; then sysread -i 0 -o $REPLY; else sysread -i $REPLY -o 1; fi || break
done
zpty -d shell`;
const PROMPT = "ready>";
const [START_OF_LINE, CLEAR_LINE] = ["\u0001", "\u0015"];

/** An interactive bash or zsh on a terminal of its own, with none of the user's files or variables. */
export class Shell {
  private screen = "";

  private constructor(private readonly relay: ChildProcessWithoutNullStreams) {
    for (const stream of [relay.stdout, relay.stderr])
      stream.setEncoding("utf8").on("data", (text: string) => (this.screen += text));
  }

  /** Bash is the one on `env.PATH`. */
  static async start(name: "bash" | "zsh", options: { cwd: string; env: NodeJS.ProcessEnv }): Promise<Shell> {
    const zsh = await condaProgram("zsh");
    const command = name === "zsh" ? [zsh, "-f", "-i"] : ["bash", "--norc", "--noprofile", "-i"];
    const env = { ...options.env, TERM: "vt100", LANG: "C.UTF-8", INPUTRC: "/dev/null" };
    const shell = new Shell(spawn(zsh, ["-f", "-c", RELAY, "relay", ...command], { ...options, env }));
    await shell.enter(`stty cols 200 rows 100; set -o emacs; PS1=${PROMPT.replace(">", "\\>")}`);
    await shell.enter("words() { printf '{%s}' \"$@\"; echo; }");
    return shell;
  }

  /** Types the keys and Enter, and gives what the terminal showed until the command had ended. */
  async enter(keys: string): Promise<string> {
    return this.press(`${keys}\r`, new RegExp(`\\n[^]*${PROMPT}`));
  }

  /** Types the keys, Tabs among them, and gives the words that a program would then get. */
  async wordsAfter(keys: string): Promise<string[]> {
    const shown = await this.press(`${keys}${START_OF_LINE}words \r`, new RegExp(`\\}\\r\\n[^]*${PROMPT}`));
    return /\{(plumbline.*)\}\r\n/.exec(shown)![1]!.split("}{");
  }

  /** Types the keys, and gives the list of candidates once it has this text. */
  async listAfter(keys: string, last: RegExp): Promise<string> {
    const shown = await this.press(keys, last);
    await this.wordsAfter(`${CLEAR_LINE}plumbline`);
    return shown;
  }

  async stop(): Promise<void> {
    this.relay.stdin.end();
    await once(this.relay, "close");
  }

  private async press(keys: string, until: RegExp): Promise<string> {
    this.screen = "";
    this.relay.stdin.write(keys);
    const look = (): string => {
      if (!until.test(this.screen)) throw new Error(JSON.stringify(this.screen));
      return this.screen;
    };
    return waitFor(`the shell to show ${until}`, look, 30);
  }
}

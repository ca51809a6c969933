import { chmodSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { messageOf, repository, waitFor } from "../../dev/process";
import { condaProgram, kubernetesPrograms } from "../../dev/toolchain/conda";
import { linkDependencies, transpile } from "../../dev/transpile";
import { cliPath } from "./cli";
import { testCluster } from "./cluster";
import { packageDirectory, tempDirectory, writeFiles } from "./files";
import { type Block, commandsOf, partsOf, patched, shows } from "./guide-page";
import { type Command, Shell } from "./guide-shell";
import { Stack, succeeded } from "./stack";

export interface GuideOptions {
  /** Stands for the word `shop` throughout the page and `files`. The default is a new namespace. */
  namespace?: string;
  /** Makes the folder a Pulumi project `shop`, with an empty stack `prod` selected. */
  stack?: boolean;
  /** What the reader's folder has at the start. */
  files?: Record<string, string>;
  env?: NodeJS.ProcessEnv;
  /** What happens off the page, by the heading that it comes before. */
  before?: Record<string, (guide: Guide) => Promise<unknown>>;
}

/**
 * Does what a page of docs/guides says, from top to bottom, and fails where it shows something else than what happens.
 * An `sh` block is run, a `text` block is what the command before it printed, a `diff` block changes a file, and any
 * other block is a file. guide-page.ts has the marks that a block can carry, and the way to show an excerpt.
 */
export function followGuide(name: string, options: GuideOptions = {}): Promise<Guide> {
  return followPage(readFileSync(path.join(repository, "docs", "guides", name), "utf8"), options);
}

export async function followPage(page: string, options: GuideOptions = {}): Promise<Guide> {
  const { before = {} } = options;
  const guide = await Guide.create(options);
  const parts = partsOf(guide.localize(page));
  const headings = parts.flatMap((part) => ("heading" in part ? part.heading : []));
  expect(headings).toEqual(expect.arrayContaining(Object.keys(before)));
  try {
    for (const part of parts) {
      const step = "heading" in part ? before[part.heading]?.(guide) : guide.follow(part);
      await step?.catch((cause) => {
        throw new Error(`Line ${part.line} of the page: ${messageOf(cause)}`, { cause });
      });
    }
  } finally {
    guide.interrupt();
  }
  await guide.ended();
  return guide;
}

/** A command of the page, the exit code that it must have, and how much of its output the page has shown. */
interface Started extends Command {
  text: string;
  code: number;
  shown: number;
}

/** The reader's folder and shell. */
export class Guide {
  private last?: Started;
  private readonly background: Started[] = [];

  private constructor(
    readonly namespace: string,
    readonly directory: string,
    private readonly shell: Shell,
    readonly stack?: Stack,
  ) {}

  static async create(options: GuideOptions): Promise<Guide> {
    const namespace = options.namespace ?? (await testCluster().namespace("shop"));
    const stack = options.stack ? await prodStack(namespace) : undefined;
    const directory = stack?.directory ?? tempDirectory();
    if (!stack) linkDependencies(directory, packageDirectory());
    const programs = [
      installCommandLine(directory),
      await kubernetesPrograms(),
      path.dirname(await condaProgram("helm", "kubernetes-helm=4")),
    ];
    const env = {
      KUBECONFIG: testCluster().kubeconfig,
      ...stack?.env,
      PATH: [...programs, (stack?.env ?? process.env).PATH].join(path.delimiter),
      HOME: tempDirectory(),
      KUBECACHEDIR: path.join(testCluster().directory, "kubectl-cache"),
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
      ...options.env,
    };
    const guide = new Guide(namespace, directory, new Shell(directory, env), stack);
    for (const [name, text] of Object.entries(options.files ?? {})) guide.write(name, text);
    return guide;
  }

  /** Puts the namespace for `shop`, where that is not done yet. */
  localize(text: string): string {
    return text.replaceAll(new RegExp(`${this.namespace}|\\bshop\\b`, "g"), this.namespace);
  }

  read(name: string): string {
    return readFileSync(path.join(this.directory, this.localize(name)), "utf8");
  }

  write(name: string, text: string): void {
    writeFiles(this.directory, { [this.localize(name)]: this.localize(text) });
  }

  /** What the page's latest command has printed. */
  printed(): string {
    return this.last?.printed() ?? "";
  }

  /** Runs a command that is not on the page, and gives what it printed. */
  sh(command: string, code = 0): Promise<string> {
    return finish(this.start(this.localize(command), code));
  }

  async follow({ language, body, marks }: Block): Promise<void> {
    const file = marks.file ?? (["ts", "diff"].includes(language) ? "index.ts" : undefined);
    if (language === "sh") return this.run(commandsOf(body), Number(marks.exit ?? 0), "background" in marks);
    if (marks.shows) return mustShow(body, this.read(marks.shows));
    if (file) return this.write(file, language === "diff" ? patched(this.read(file), body) : body);
    if (language === "text") return this.compare(body, marks.background ? this.background.at(-1) : this.last);
    throw new Error(`A block of "${language}" needs the mark "file" or "shows".`);
  }

  interrupt(): void {
    for (const command of this.background) command.interrupt();
  }

  async ended(): Promise<void> {
    await Promise.all(this.background.map(finish));
  }

  private async run(commands: string[], code: number, inBackground: boolean): Promise<void> {
    for (const command of commands.slice(0, -1)) await finish(this.start(command, 0));
    this.last = this.start(commands.at(-1)!, code);
    if (inBackground) this.background.push(this.last);
    else await finish(this.last);
  }

  private async compare(block: string, command?: Started): Promise<void> {
    if (!command) throw new Error("No command has printed this.");
    const unseen = () => command.printed().slice(command.shown);
    // After a wait in vain, the comparison below says what came.
    if (this.background.includes(command)) await waitFor("output", () => shows(block, unseen()), 60).catch(() => 0);
    mustShow(block, unseen());
    if (this.background.includes(command)) command.shown = command.printed().length;
  }

  private start(text: string, code: number): Started {
    // The project runs as JavaScript, as every test stack does.
    for (const name of readdirSync(this.directory).filter((each) => this.stack && each.endsWith(".ts"))) {
      this.write(name.replace(/ts$/, "js"), transpile(this.read(name), name));
    }
    return { ...this.shell.start(text), text, code, shown: 0 };
  }
}

async function prodStack(project: string): Promise<Stack> {
  const stack = await Stack.create({ files: { "Pulumi.yaml": `name: ${project}\nruntime: nodejs\nmain: index.ts\n` } });
  succeeded(await stack.pulumi(["stack", "rename", "prod"]));
  return stack;
}

/** Puts `plumbline` where npm would, so that `npx` finds it too, and gives that folder. */
function installCommandLine(project: string): string {
  const folder = path.join(project, "node_modules", ".bin");
  writeFiles(folder, { plumbline: `#!/bin/sh\nexec "${process.execPath}" "${cliPath()}" "$@"\n` });
  chmodSync(path.join(folder, "plumbline"), 0o755);
  return folder;
}

async function finish({ text, code, ended, printed }: Started): Promise<string> {
  const actual = await ended;
  if (actual !== code) throw new Error(`${text}\nexited with ${actual}, not ${code}:\n${printed()}`);
  return printed();
}

function mustShow(block: string, text: string): void {
  if (!shows(block, text)) throw new Error(`The page shows:\n${block}\nBut it is:\n${text}`);
}

import type { Arguments, Choices, Flags } from "./flags";
import type { Terminal } from "./terminal";
import { ACCEPT_FLAGS, DIFF_FLAGS, EXPORT_FLAGS, HELP_FLAG, REPAIR_FLAGS, WATCH_FLAGS } from "./usage";

export interface Command {
  /** Its line in the list of commands. */
  summary: string;
  /** Command lines by what they do. */
  examples: Record<string, string>;
  usage: string[];
  flags: Flags;
  /** What completion offers as its argument. */
  choices?: Choices;
  /** The paragraphs at the end of its --help. */
  notes: string[];
  /** A command's code is loaded only when it runs, which keeps start-up short. */
  load(): (args: Arguments<string>, terminal: Terminal) => Promise<number>;
}

export const SHELLS = { bash: "Bash 3.2 or later", zsh: "The Z shell" };

/* eslint-disable @typescript-eslint/no-require-imports -- import() would start Node's slower ES module loader. */
export const COMMANDS: Record<string, Command> = {
  diff: {
    summary: "Check a stack, Helm releases or manifests against the cluster",
    examples: {
      "Check a Pulumi stack": "plumbline diff --stack prod",
      "Check every Helm release": "plumbline diff --release '*' -A",
      "Check manifests, and write a test report": "plumbline diff -f manifests/ -R -o junit=drift.xml",
      "Also find objects that nobody declared, and name who made each change":
        "plumbline diff --stack prod --undeclared --audit-log audit.log",
      "Print the code that would keep the edits": "plumbline diff --stack prod -o fix",
    },
    usage: ["plumbline diff SOURCE... [flags]"],
    flags: DIFF_FLAGS,
    notes: [
      "It runs no program and changes nothing.",
      "Exit code: 0 no drift, 1 drifted, missing or undeclared, 2 error.",
    ],
    load: () => (require("./commands/diff") as typeof import("./commands/diff")).diff,
  },
  watch: {
    summary: "Keep checking, and tell of each change as it happens",
    examples: {
      "Print each edit of a stack's objects": "plumbline watch --stack prod",
      "Give events to another program": "plumbline watch -f manifests/ -R --undeclared -o ndjson",
      "Serve metrics for every Helm release": "plumbline watch --release '*' -A --name prod-eu --listen 9090",
      "Keep a report current in a file": "plumbline watch --stack prod -o json=drift.json",
    },
    usage: ["plumbline watch SOURCE... [flags]"],
    flags: WATCH_FLAGS,
    notes: [
      "It changes nothing. If PLUMBLINE_WEBHOOK_URL is set, it posts each event to that URL, which is never printed. " +
        "PLUMBLINE_WEBHOOK_FORMAT is the default of --webhook-format.",
      "Exit code: 0 stopped by SIGINT or SIGTERM, or the reader of its output has left, 2 error.",
    ],
    load: () => (require("./commands/watch") as typeof import("./commands/watch")).watch,
  },
  repair: {
    summary: "Put back what has drifted, and create what is missing",
    examples: {
      "See what would be done": "plumbline repair --stack prod --dry-run",
      "Undo one edit": "plumbline repair deployment/web --path spec.replicas --stack prod",
      "Decide for each edit of a Helm release": "plumbline repair --release web -n shop --interactive",
      "Undo all edits without a question, and replace a Job if need be":
        "plumbline repair -f app.yaml --yes --allow-replace=Job",
    },
    usage: ["plumbline repair [KIND/NAME...] SOURCE... [flags]"],
    flags: REPAIR_FLAGS,
    notes: [
      "It shows its plan and asks before it changes anything.",
      "Exit code: 0 no drift is left, 1 some is left, 2 error. With --dry-run, the code that the repair would give.",
    ],
    load: () => (require("./commands/repair") as typeof import("./commands/repair")).repair,
  },
  accept: {
    summary: "Keep an edit, by writing ignore rules into plumbline.yaml",
    examples: {
      "Keep one edit for four hours": "plumbline accept deploy/web -s prod --path spec.paused --reason test --for 4h",
      "Keep every edit of an object until a date":
        'plumbline accept cm/flags --reason "a trial" --until 2099-01-31 -f app.yaml',
    },
    usage: ["plumbline accept KIND/NAME... --reason TEXT SOURCE... [flags]"],
    flags: ACCEPT_FLAGS,
    notes: ["It writes the narrowest rules that hide the edit.", "Exit code: 0 the rules are written, 2 error."],
    load: () => (require("./commands/accept") as typeof import("./commands/accept")).accept,
  },
  export: {
    summary: "Print live objects as manifests or as a Pulumi program",
    examples: {
      "Save an object as a manifest": "plumbline export deployment/web -n shop > web.yaml",
      "Turn a namespace into a Pulumi program": "plumbline export -n shop --all -o typescript > index.ts",
      "Print the code for the objects that a stack lacks": "plumbline export --undeclared --stack prod -o typescript",
    },
    usage: [
      "plumbline export KIND/NAME... [flags]",
      "plumbline export (KIND,... | --all) [-l SELECTOR] [flags]",
      "plumbline export --undeclared SOURCE... [flags]",
    ],
    flags: EXPORT_FLAGS,
    notes: [
      "It leaves out an object's status and what the cluster would put back. A Secret's values are masked.",
      "Exit code: 0 all was exported, 2 error.",
    ],
    load: () => (require("./commands/export") as typeof import("./commands/export")).exportObjects,
  },
  completion: {
    summary: "Print the script for Tab completion in bash or zsh",
    examples: {
      "In ~/.bashrc": 'eval "$(plumbline completion bash)"',
      "In ~/.zshrc, after compinit": "source <(plumbline completion zsh)",
      "Or as a file in a directory of zsh's fpath": "plumbline completion zsh > ~/.zfunc/_plumbline",
    },
    usage: ["plumbline completion (bash | zsh)"],
    flags: HELP_FLAG,
    choices: SHELLS,
    notes: ["Completion reads only local files, and never contacts a cluster."],
    load: () => (require("./commands/completion") as typeof import("./commands/completion")).completion,
  },
};
/* eslint-enable @typescript-eslint/no-require-imports */

export function commandNamed(name: string): Command | undefined {
  return Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
}

/** The command's name, and the other words. As with kubectl, flags may come first: `plumbline -n shop diff`. */
export function splitCommand(argv: readonly string[]): { name?: string; rest: string[] } {
  const flags = Object.values(COMMANDS).flatMap((command) => Object.entries(command.flags));
  const takingValues = flags.filter(([, { value, bare }]) => value && !bare);
  const spellings = takingValues.flatMap(([name, { short }]) => (short ? [`--${name}`, `-${short}`] : `--${name}`));
  const at = argv.findIndex((word, index) => !word.startsWith("-") && !spellings.includes(argv[index - 1] ?? ""));
  return { name: argv[at], rest: argv.filter((_, index) => index !== at) };
}

import type { ALWAYS_FAILING, CAN_FAIL } from "../diff/request";
import type { WebhookSettings } from "../outlets/webhook/settings";
import type { Format as ExportFormat } from "./export/formats";
import type { Choices, Flags } from "./flags";
import type { Format } from "./outputs";

// Every flag. Parsing, --help and shell completion all read these tables.

/** Puts flags under one heading of --help. */
function under<Name extends string>(heading: string, flags: Flags<Name>): Flags<Name> {
  const entries = Object.entries<Flags[string]>(flags).map(([name, flag]) => [name, { ...flag, heading }]);
  return Object.fromEntries(entries) as Flags<Name>;
}

const WATCHED_REPORTS: Choices<Exclude<Format, "fix">> = {
  text: "For people",
  json: "For programs",
  markdown: "For a pull request or a job summary",
  junit: "A test report",
  sarif: "For code scanning",
  prometheus: "For a textfile collector",
};

const REPORTS: Choices<Format> = { ...WATCHED_REPORTS, fix: "The change to make in the source, to keep an edit" };

const MAY_FAIL: Choices<Exclude<(typeof CAN_FAIL)[number], (typeof ALWAYS_FAILING)[number]>> = {
  pending: "The declaration has changed, and is not deployed yet",
  unchecked: "The object cannot be compared with its declaration",
};

const WEBHOOK_FORMATS: Choices<WebhookSettings["format"]> = {
  slack: "Messages for a chat's incoming webhook",
  cloudevents: "One CloudEvent in each request",
  "cloudevents-batch": "Several CloudEvents in each request",
};

const EXPORT_FORMATS: Choices<Exclude<ExportFormat, "ts">> = {
  yaml: "Manifests",
  typescript: "A Pulumi program",
  json: "Manifests as JSON",
};

export const HELP_FLAG = under("General", { help: { short: "h", about: "Show this help" } });

const CLUSTER_FLAGS = under("Cluster", {
  kubeconfig: {
    value: "FILE",
    names: "file",
    about: "Use this kubeconfig, in place of KUBECONFIG or that of a stack's providers",
  },
  context: { value: "NAME", names: "context", about: "Use this context of the kubeconfig" },
  namespace: { short: "n", value: "NAME", about: "The default namespace; with a stack, check only this one" },
});

export const COMMON_FLAGS = {
  ...CLUSTER_FLAGS,
  ...under("General", {
    config: { value: "FILE", names: "file", about: "The file of settings (default: plumbline.yaml)" },
    cwd: { short: "C", value: "DIR", names: "directory", about: "Run as if started in this directory" },
    "no-color": { about: "Print no color; NO_COLOR does the same" },
  }),
  ...HELP_FLAG,
};

const SOURCE_FLAGS = under("Sources (repeat and mix them)", {
  stack: { short: "s", value: "NAME", repeatable: true, names: "stack", about: "A Pulumi stack; takes *" },
  state: { value: "FILE|-", repeatable: true, names: "file", about: "A file from pulumi stack export" },
  release: { value: "NAME", repeatable: true, about: "A Helm release; takes *" },
  filename: { short: "f", value: "FILE|DIR|-", repeatable: true, names: "file", about: "Manifests" },
  recursive: { short: "R", about: "With -f, also read subdirectories" },
  deployer: { value: "MANAGER", repeatable: true, about: "With -f, the field manager that deploys them" },
  provider: { value: "NAME", about: "With a stack, only this provider's resources" },
  "all-namespaces": { short: "A", about: "Look for releases, and for undeclared objects, in every namespace" },
});

const FINDING_FLAGS = under("Findings", {
  undeclared: { about: "Also list the objects that a person or a script created, and no source declares" },
  "audit-log": { value: "FILE|-", repeatable: true, names: "file", about: "Name the user behind each finding" },
  explain: { about: "Also list each difference that is not drift, with its reason" },
});

export const DIFF_FLAGS = {
  ...SOURCE_FLAGS,
  ...FINDING_FLAGS,
  ...under("Output", {
    output: {
      short: "o",
      value: "FORMAT[=FILE]",
      repeatable: true,
      choices: REPORTS,
      choicesWithFile: REPORTS,
      about: "The report's format; may be repeated",
    },
    "fail-on": { value: "STATUS,...", repeatable: true, choices: MAY_FAIL, about: "Also exit with 1 for this status" },
  }),
  ...COMMON_FLAGS,
};

export const WATCH_FLAGS = {
  ...SOURCE_FLAGS,
  ...FINDING_FLAGS,
  ...under("Findings", {
    "audit-log": { ...FINDING_FLAGS["audit-log"], value: "FILE" },
    "fail-on": { ...DIFF_FLAGS["fail-on"], about: "Also tell of objects with this status" },
  }),
  ...under("Output", {
    output: {
      ...DIFF_FLAGS.output,
      choices: { text: "Events for people", ndjson: "Events as JSON, one on each line" },
      choicesWithFile: WATCHED_REPORTS,
      about: "The events' format, or a report to keep current in a file; may be repeated",
    },
    listen: { value: "[HOST:]PORT", about: "Serve /metrics, /healthz and /report; on loopback if no host is given" },
    "webhook-format": { value: "FORMAT", choices: WEBHOOK_FORMATS, about: "What the webhook gets (default: slack)" },
    name: { value: "NAME", about: "This watcher's name in messages and metrics (default: its sources)" },
  }),
  ...COMMON_FLAGS,
};

export const REPAIR_FLAGS = {
  ...under("Repair", {
    path: { value: "PATH", repeatable: true, about: "Repair only the findings at or below this path; may be repeated" },
    interactive: { short: "i", about: "Ask for each finding" },
    yes: { short: "y", about: "Do not ask" },
    "dry-run": { about: "Show the plan, have the server check it, and change nothing" },
    "allow-replace": {
      value: "KIND,...",
      bare: "Pod",
      repeatable: true,
      about: "Delete and create again a Pod that cannot be patched, and the kinds named",
    },
    "backup-dir": {
      value: "DIR",
      names: "directory",
      about: "Where to save replaced objects (default: ~/.local/state/plumbline)",
    },
    output: {
      short: "o",
      value: "FORMAT",
      choices: { text: REPORTS.text, json: REPORTS.json },
      about: "The format of the result",
    },
  }),
  ...SOURCE_FLAGS,
  ...COMMON_FLAGS,
};

export const ACCEPT_FLAGS = {
  ...under("Rules", {
    reason: { value: "TEXT", about: "Why the edit stays; required" },
    path: { value: "PATH", repeatable: true, about: "Accept only the findings at or below this path; may be repeated" },
    for: { value: "DURATION", about: "Let the rules expire after this long, such as 30m, 4h or 7d" },
    until: { value: "DAY|TIME", about: "Let the rules expire after this day in UTC, or at this time" },
    "dry-run": { about: "Print the rules, and write nothing" },
  }),
  ...SOURCE_FLAGS,
  ...COMMON_FLAGS,
  config: { ...COMMON_FLAGS.config, about: "The file to write (default: plumbline.yaml)" },
};

export const EXPORT_FLAGS = {
  ...under("Export", {
    all: { about: "Export all that people and scripts created in the namespace, or those of the kinds named" },
    selector: { short: "l", value: "SELECTOR", about: "Export only the objects with these labels, such as app=web" },
    undeclared: { about: "Export the objects that diff --undeclared lists for the sources" },
    output: { short: "o", value: "FORMAT", choices: EXPORT_FORMATS, about: "The format (default: yaml)" },
  }),
  ...under("Sources (only with --undeclared)", SOURCE_FLAGS),
  ...COMMON_FLAGS,
  namespace: { ...COMMON_FLAGS.namespace, about: "The objects' namespace" },
};

export type SourceFlag = keyof typeof SOURCE_FLAGS | keyof typeof COMMON_FLAGS;
export type DiffFlag = keyof typeof DIFF_FLAGS;
export type WatchFlag = keyof typeof WATCH_FLAGS;
export type RepairFlag = keyof typeof REPAIR_FLAGS;
export type AcceptFlag = keyof typeof ACCEPT_FLAGS;
export type ExportFlag = keyof typeof EXPORT_FLAGS;

import { type Flags, describeFlags } from "./flags";

const COMMON_FLAGS = {
  kubeconfig: { value: "FILE", about: "Use this kubeconfig, in place of KUBECONFIG or a stack's providers'" },
  context: { value: "NAME", about: "Use this context of the kubeconfig" },
  namespace: { short: "n", value: "NAME", about: "The default namespace; with a stack, check only this one" },
  cwd: { short: "C", value: "DIR", about: "Run as if started in this directory" },
  help: { short: "h", about: "Show this help" },
} satisfies Flags;

const SOURCE_FLAGS = {
  stack: {
    short: "s",
    value: "NAME",
    repeatable: true,
    about: "Check this Pulumi stack; takes *, and may be repeated",
  },
  state: { value: "FILE|-", repeatable: true, about: "Check a stack that is exported already; may be repeated" },
  provider: { value: "NAME", about: "Check only the stack's resources that use this provider" },
  release: { value: "NAME", repeatable: true, about: "Check this Helm release; takes *, and may be repeated" },
  "all-namespaces": { short: "A", about: "Look for releases, and for undeclared objects, in every namespace" },
  filename: { short: "f", value: "FILE|DIR|-", repeatable: true, about: "Check these manifests; may be repeated" },
  recursive: { short: "R", about: "Also read the subdirectories of a directory" },
  deployer: { value: "MANAGER", repeatable: true, about: "The field manager that deploys the manifests" },
  config: { value: "FILE", about: "Read settings from this file (default: plumbline.yaml, if present)" },
  "no-color": { about: "Print no color; NO_COLOR does the same" },
} satisfies Flags;

export const DIFF_FLAGS = {
  ...SOURCE_FLAGS,
  undeclared: { about: "Also list the objects that a person or a script created, and no source declares" },
  "audit-log": { value: "FILE|-", repeatable: true, about: "Name the user behind each finding; may be repeated" },
  explain: { about: "Also list each difference that is not drift, with its reason" },
  "fail-on": { value: "STATUS", repeatable: true, about: "Also exit with 1 for: pending, unchecked" },
  output: {
    short: "o",
    value: "FORMAT[=FILE]",
    repeatable: true,
    about: "text (default), json, markdown, fix, junit, sarif or prometheus; may be repeated",
  },
  ...COMMON_FLAGS,
} satisfies Flags;

export const WATCH_FLAGS = {
  ...DIFF_FLAGS,
  "fail-on": { value: "STATUS", repeatable: true, about: "Also tell of objects that are: pending, unchecked" },
  output: {
    short: "o",
    value: "FORMAT[=FILE]",
    repeatable: true,
    about: "text (default) or ndjson; with a file, a report of diff that is kept current",
  },
  listen: { value: "[HOST:]PORT", about: "Serve /metrics, /healthz and /report; on loopback if no host is given" },
  "webhook-format": { value: "FORMAT", about: "slack (default), cloudevents or cloudevents-batch" },
  name: { value: "NAME", about: "Call this watcher so in messages and metrics (default: its sources)" },
} satisfies Flags;

export const REPAIR_FLAGS = {
  ...SOURCE_FLAGS,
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
  "backup-dir": { value: "DIR", about: "Where to save replaced objects (default: ~/.local/state/plumbline)" },
  output: { short: "o", value: "FORMAT", about: "text (default) or json" },
  ...COMMON_FLAGS,
} satisfies Flags;

export const ACCEPT_FLAGS = {
  ...SOURCE_FLAGS,
  config: { value: "FILE", about: "Write the rules to this file (default: plumbline.yaml)" },
  path: { value: "PATH", repeatable: true, about: "Accept only the findings at or below this path; may be repeated" },
  reason: { value: "TEXT", about: "Why the edit stays; required" },
  for: { value: "DURATION", about: "Let the rules expire after this long, such as 30m, 4h or 7d" },
  until: { value: "DAY|TIME", about: "Let the rules expire after this day in UTC, or at this time" },
  "dry-run": { about: "Print the rules, and write nothing" },
  ...COMMON_FLAGS,
} satisfies Flags;

export const EXPORT_FLAGS = {
  all: { about: "Export all that people and scripts created in the namespace, or those of the kinds named" },
  selector: { short: "l", value: "SELECTOR", about: "Export only the objects with these labels, such as app=web" },
  undeclared: { about: "Export the objects that diff --undeclared lists for these sources" },
  ...SOURCE_FLAGS,
  output: { short: "o", value: "FORMAT", about: "yaml (default), typescript or json" },
  ...COMMON_FLAGS,
  namespace: { short: "n", value: "NAME", about: "The objects' namespace" },
} satisfies Flags;

export type CommonFlag = keyof typeof COMMON_FLAGS;
export type SourceFlag = keyof typeof SOURCE_FLAGS | CommonFlag;
export type DiffFlag = keyof typeof DIFF_FLAGS;
export type WatchFlag = keyof typeof WATCH_FLAGS;
export type RepairFlag = keyof typeof REPAIR_FLAGS;
export type AcceptFlag = keyof typeof ACCEPT_FLAGS;
export type ExportFlag = keyof typeof EXPORT_FLAGS;

export const MAIN_HELP = `Plumbline reports each out-of-band change to a Kubernetes object, and nothing else.

Usage:
  plumbline COMMAND [flags]

Commands:
  diff      Check a Pulumi stack, Helm releases or manifests against the cluster
  watch     Keep checking, and tell of each change as it happens
  repair    Put back what has drifted
  accept    Keep an edit, by writing ignore rules
  export    Print objects as they would be declared

Examples:
  plumbline diff --stack prod
  plumbline diff -f manifests/ --explain
  plumbline watch --stack prod --listen 9090
  plumbline repair -f app.yaml --dry-run
  plumbline accept deployment/web --stack prod --reason "sale traffic" --for 4h
  plumbline export deployment/web -n shop -o typescript

Run plumbline COMMAND --help for its flags, or plumbline --version.
`;

export const DIFF_HELP = `Check a Pulumi stack, Helm releases or manifests against the cluster. Nothing is run or changed.

Usage:
  plumbline diff (--stack NAME | --state FILE | --release NAME | -f FILE|DIR|-)... [flags]

Examples:
  plumbline diff --stack prod
  plumbline diff --state prod.json --kubeconfig read-only.yaml -o json
  plumbline diff --stack '*' --release '*' -A
  plumbline diff --stack prod --undeclared --audit-log audit.log.gz
  helm template web ./chart -n shop | plumbline diff -f - -n shop --fail-on pending
  plumbline diff -f manifests/ -R -o text -o junit=drift.xml

Flags:
${describeFlags(DIFF_FLAGS)}

Exit code: 0 no drift, 1 drifted, missing or undeclared, 2 error.
`;

export const WATCH_HELP = `Check as diff does, then keep watching, and tell whenever an object's findings change. Nothing is changed.

Usage:
  plumbline watch (--stack NAME | --state FILE | --release NAME | -f FILE|DIR|-)... [flags]

Examples:
  plumbline watch --stack prod
  plumbline watch -f manifests/ -R --undeclared -o ndjson
  plumbline watch --release '*' -A --name prod-eu --listen 0.0.0.0:9090
  plumbline watch --stack prod -o json=drift.json

Flags:
${describeFlags(WATCH_FLAGS)}

Environment:
  PLUMBLINE_WEBHOOK_URL     Post each event to this URL, which is never printed
  PLUMBLINE_WEBHOOK_FORMAT  The default of --webhook-format

Exit code: 0 stopped by SIGINT or SIGTERM, or the reader of its output has left, 2 error.
`;

export const REPAIR_HELP = `Put back the fields that have drifted and create what is missing. Shows its plan and asks first.

Usage:
  plumbline repair [KIND/NAME...] (--stack NAME | --state FILE | --release NAME | -f FILE|DIR|-)... [flags]

Examples:
  plumbline repair --stack prod --dry-run
  plumbline repair deployment/web --path spec.replicas --stack prod
  plumbline repair --release web -n shop --interactive
  plumbline repair -f app.yaml --yes
  plumbline repair -f app.yaml --allow-replace=Job,Service

Flags:
${describeFlags(REPAIR_FLAGS)}

Exit code: 0 no drift is left (or would be, with --dry-run), 1 some is left, 2 error.
`;

export const ACCEPT_HELP = `Keep an edit: write the narrowest ignore rules that hide it into plumbline.yaml.

Usage:
  plumbline accept KIND/NAME... --reason TEXT (--stack NAME | --state FILE | --release NAME | -f FILE|DIR|-)... [flags]

Examples:
  plumbline accept deployment/web --path spec.replicas --reason "sale traffic" --for 4h --stack prod
  plumbline accept configmap/flags --reason "until the next release" --until 2030-01-31 -f app.yaml

Flags:
${describeFlags(ACCEPT_FLAGS)}

Exit code: 0 the rules are written, 2 error.
`;

export const EXPORT_HELP = `Print objects without their status and what the cluster would put back. A Secret's values are masked.

Usage:
  plumbline export KIND/NAME... [flags]
  plumbline export (KIND,... | --all) [-l SELECTOR] [flags]
  plumbline export --undeclared (--stack NAME | --state FILE | --release NAME | -f FILE|DIR|-)... [flags]

Examples:
  plumbline export deployment/web -n shop > web.yaml
  plumbline export svc/web configmap/settings -o typescript
  plumbline export -n shop --all -o typescript > index.ts
  plumbline export --undeclared --stack prod -o typescript

Flags:
${describeFlags(EXPORT_FLAGS)}
`;

import { chmodSync, readdirSync } from "node:fs";
import path from "node:path";
import { pathWith } from "../../../dev/process";
import { cliPath } from "../../support/cli";
import { tempDirectory } from "../../support/files";
import { startReceiver } from "../../support/receiver";
import { Shell } from "../../support/shell";

const CODE = '$(touch ran)`touch ran` it\'s "a" *!x;\\y';
const CONTEXTS = ["arn:aws:eks:eu-west-1:1:cluster/shop", "admin@prod", "my cluster", `odd${CODE}`];

let server: Awaited<ReturnType<typeof startReceiver>>;
let home: string;

function kubeconfig(contexts: string[]): string {
  const exec = { apiVersion: "client.authentication.k8s.io/v1", command: "touch", args: ["ran"] };
  return JSON.stringify({
    "current-context": contexts[0],
    contexts: contexts.map((name) => ({ name, context: { cluster: "c", user: "u" } })),
    clusters: [{ name: "c", cluster: { server: server.url } }],
    users: [{ name: "u", user: { exec } }],
  });
}

async function shellWith(name: "bash" | "zsh", setUp: string): Promise<Shell> {
  const shell = await Shell.start(name, { cwd: home, env: { HOME: home, PATH: pathWith(path.join(home, "bin")) } });
  await shell.enter(setUp);
  return shell;
}

beforeAll(async () => {
  server = await startReceiver();
  home = tempDirectory({
    "bin/plumbline": `#!/bin/sh\nexec "${process.execPath}" "${cliPath()}" "$@"\n`,
    ".kube/config": kubeconfig(CONTEXTS),
    "other config": kubeconfig(["staging"]),
    "Pulumi.yaml": "",
    "Pulumi.prod.yaml": "",
    "my app/web service.yaml": "",
    "my notes": "",
    "infra/Pulumi.dev.yaml": "",
    "infra/state.json": "",
    "export/keep": "",
    [`odd${CODE}/inside.yaml`]: "",
    "größe.yaml": "",
  });
  chmodSync(path.join(home, "bin", "plumbline"), 0o755);
});

afterAll(() => server.stop());

/** What is typed after `plumbline`, and the last word that results. A `+` shows whether the Tab has ended the word. */
const TABS: [keys: string, ...words: string[]][] = [
  ["exp\t+", "export", "+"],
  ["-n shop rep\t--dry\t+", "repair", "--dry-run", "+"],
  ["diff --dry\t+", "--dry+"],
  ["completion z\t", "zsh"],
  ["diff -o sar\t+", "sarif", "+"],
  ["diff --output=mark\t", "--output=markdown"],
  ["export -oty\t", "-otypescript"],
  ["diff -o junit=inf\tst\t", "junit=infra/state.json"],
  ["watch --output=ju\tmy\\ n\t", "--output=junit=my notes"],
  ["diff --fail-on pending,\t", "pending,unchecked"],
  ["diff --fail-on=un\t", "--fail-on=unchecked"],
  ["diff -Rf my\\ a\t\t+", "my app/web service.yaml", "+"],
  ['diff --filename "my n\t', "my notes"],
  ["diff -f grö\t", "größe.yaml"],
  ["diff -f ~/inf\tst\t", expect.stringMatching(/^\/.*\/infra\/state.json$/)],
  ["repair --backup-dir my\t+", "my app/+"],
  ["accept --reason inf\t+", "inf+"],
  ["diff -C infra --state st\t--stack \t", "state.json", "--stack", "dev"],
  ["diff -C infra --state ./st\t", "./state.json"],
  ["diff -C infra -f ../my\\ n\t", "../my notes"],
  ["diff --context arn:aws:\t", CONTEXTS[0]!],
  ["diff --context=admin@\t", "--context=admin@prod"],
  ["diff --context my\t", "my cluster"],
  ["diff --kubeconfig 'other config' --context \t", "staging"],
  ["diff --kubeconfig absent --context x\t+", "x+"],
  ["diff --context od\t", `odd${CODE}`],
  ['diff --context "od\t', `odd${CODE}`],
  ["diff --context 'od\t", `odd${CODE}`],
  ["diff -C od\t -f in\t", "-f", "inside.yaml"],
];

describe.each([
  ["bash", 'eval "$(plumbline completion bash)"', /--yes[^]*ready>/],
  ["zsh", "source <(plumbline completion zsh)", /--yes +-y +-- Do not ask/],
] as const)("Tab in %s", (name, setUp, listed) => {
  let shell: Shell;
  beforeAll(async () => void (shell = await shellWith(name, setUp)));
  afterAll(() => shell.stop());

  it.each(TABS.map(([keys, ...words]) => ({ keys, words })))("completes $keys", async ({ keys, words }) => {
    expect((await shell.wordsAfter(`plumbline ${keys}`)).slice(-words.length)).toEqual(words);
  });

  it("lists a command's own flags", async () => {
    const list = await shell.listAfter(`plumbline repair -${name === "bash" ? "\t\t" : "\t"}`, listed);
    expect(list).toContain("--allow-replace");
    expect(list).not.toContain("--explain");
  });

  it("has run no name or credential plugin, and has not asked the cluster", () => {
    expect(readdirSync(home)).not.toContain("ran");
    expect(server.requests).toEqual([]);
  });
});

it("works from the first Tab as _plumbline on zsh's fpath", async () => {
  const save = "mkdir .zfunc; plumbline completion zsh > .zfunc/_plumbline";
  const shell = await shellWith("zsh", `${save}; fpath=(~/.zfunc $fpath); autoload -Uz compinit; compinit -D`);
  try {
    expect(await shell.wordsAfter("plumbline di\t--stack \t")).toEqual(["plumbline", "diff", "--stack", "prod"]);
  } finally {
    await shell.stop();
  }
});

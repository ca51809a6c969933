import { Readable } from "node:stream";
import { version } from "../../../package.json";
import { COMMANDS } from "../../../sdk/cli/command-table";
import { readTypedLine } from "../../../sdk/cli/completion/typed-line";
import { Arguments } from "../../../sdk/cli/flags";
import { run } from "../../../sdk/cli/run";
import { REPAIR_FLAGS } from "../../../sdk/cli/usage";
import { plumbline as inChild } from "../../support/cli";
import { tempDirectory } from "../../support/files";

async function plumbline(line: string, input = "") {
  const streams = { stdout: "", stderr: "" };
  const code = await run(line.split(" ").filter(Boolean), {
    print: (text) => (streams.stdout += text),
    tell: (text) => (streams.stderr += text),
    progress: () => undefined,
    input: () => Readable.from([input]),
    color: false,
  });
  return { code, ...streams };
}

test.each(["help", "-h", "help repair", "export -h", "-n shop watch -h"])("%s shows help", async (line) => {
  const heading = ["help", "-h"].includes(line) ? "Common tasks:" : "Examples:";
  expect(await plumbline(line)).toEqual({ code: 0, stdout: expect.stringContaining(heading), stderr: "" });
});

test("--help fits one screen", async () => {
  expect((await plumbline("--help")).stdout.split("\n").length).toBeLessThanOrEqual(24);
});

describe.each(["", ...Object.keys(COMMANDS)])("plumbline %s --help", (command) => {
  let help: string;
  beforeAll(async () => void (help = (await plumbline(`${command} --help`)).stdout));

  it("fits 80 columns", () => {
    expect(help.split("\n").filter((line) => line.length > 80)).toEqual([]);
  });

  it("leads with examples that get as far as reading a source or a cluster", async () => {
    const examples = help.split("\n\n")[1]!.match(/plumbline [^)\n]*/g)!;
    expect(examples.length).toBeGreaterThan(1);
    // With no kubeconfig, no pulumi and no files, nothing can be read.
    const env = { PATH: "", HOME: tempDirectory(), KUBECONFIG: undefined, KUBERNETES_SERVICE_HOST: undefined };
    for (const example of examples) {
      const { before } = readTypedLine(`${example} `, {});
      const { code, stderr } = await inChild(before, { env });
      if (command === "completion") expect(code).toBe(0);
      else expect(stderr).toMatch(/no such file|No kubeconfig|pulumi.*PATH|needs a terminal/i);
    }
  });
});

test("--version is the package's", async () => {
  expect(await plumbline("--version")).toEqual({ code: 0, stdout: `${version}\n`, stderr: "" });
});

test.each([
  ["", "Usage:"],
  ["dif", 'Unknown command "dif". Did you mean "diff"?'],
  ["diff", "Nothing to check."],
  ["diff --undeclared -n shop", "run: plumbline export -n shop --all\n"],
  ["diff --undeclared -A", "run: plumbline export -A --all\n"],
  ["export --undeclared", "run: plumbline export --all\n"],
  ["accept cm/a --reason b", "-f FILE.\n"],
  ["export --undeclared -f absent.yaml -A", "absent.yaml: there is no such file"],
  ["diff app.yaml", "Put -f before each file"],
  ["diff web -n shop", "--release before a Helm release"],
  ["diff deploy/web --release web", "takes no KIND/NAME"],
  ["diff --stak prod", "Did you mean --stack?"],
  ["diff -f - --state -", "Only one of --state and -f can read standard input"],
  ["diff -f - --audit-log -", "Only one of --audit-log, --state and -f"],
  ["diff --stack a b", "Put --stack before each name, and a * in quotes"],
  ["diff -f a.yaml -A", "applies only to --release and --undeclared"],
  ["diff --stack prod --undeclared -A -n shop", "not both"],
  ["diff -f a.yaml --context=", "--context needs a value"],
  ["diff -f --explain", "-f needs a value"],
  ["diff -f a.yaml -o jsno", 'Did you mean "json"?'],
  ["diff -f a.yaml -o json -o text", "Two formats cannot go to one place"],
  ["diff -f a.yaml --fail-on pendign", 'Did you mean "pending"?'],
  ["-n shop diff -f absent.yaml", "absent.yaml: there is no such file"],
  ["diff -f -", "No objects were found in standard input"],
  ["repair -f a.yaml --yes=no", "--yes takes no value"],
  ["export", "KIND/NAME"],
  ["completion", "Name a shell. Run plumbline completion bash or plumbline completion zsh."],
  ["completion fish", 'There is no completion for "fish".'],
  ["completion bash zsh", 'Unexpected argument "zsh"'],
])("%j is an error, with nothing on stdout", async (line, message) => {
  expect(await plumbline(line, "# empty\n")).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});

test("a run that fails early still gives its metric", async () => {
  expect((await plumbline("diff -f - -o prometheus")).stdout).toContain('plumbline_check_success{source="-"} 0');
});

test.each([
  ["--allow-replace", ["Pod"]],
  ["--allow-replace --yes", ["Pod"]],
  ["--allow-replace=Job,Service --allow-replace Secret", ["Job", "Service", "Secret"]],
])("%s names %j", (line, kinds) => {
  expect(new Arguments(line.split(" "), REPAIR_FLAGS).list("allow-replace")).toEqual(kinds);
});

test.each(["-o json", "-ojson", "-o=json", "--output=json", "-yo json"])("%s is read as kubectl reads it", (line) => {
  expect(new Arguments(line.split(" "), REPAIR_FLAGS).get("output")).toBe("json");
});

import { Readable } from "node:stream";
import { version } from "../../../package.json";
import { Arguments } from "../../../sdk/cli/flags";
import { run } from "../../../sdk/cli/run";
import { REPAIR_FLAGS } from "../../../sdk/cli/usage";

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

test.each(["--help", "help", "diff --help", "help repair", "export -h", "watch -h"])(
  "%s shows examples",
  async (line) => {
    expect(await plumbline(line)).toEqual({ code: 0, stdout: expect.stringContaining("Examples:"), stderr: "" });
  },
);

test("--version is the package's", async () => {
  expect(await plumbline("--version")).toEqual({ code: 0, stdout: `${version}\n`, stderr: "" });
});

test.each([
  ["", "Usage:"],
  ["dif", 'Unknown command "dif". Did you mean "diff"?'],
  ["diff", "Nothing to check."],
  ["diff app.yaml", "Put -f before each file"],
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

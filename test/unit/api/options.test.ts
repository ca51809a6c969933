import fc from "fast-check";
import { check, CheckError, type CheckOptions, watch } from "../../../sdk/api";
import { requestOf } from "../../../sdk/api/request";
import { requestOf as requestOfFlags } from "../../../sdk/cli/check-source";
import { Arguments } from "../../../sdk/cli/flags";
import { DIFF_FLAGS } from "../../../sdk/cli/usage";
import { tempDirectory } from "../../support/files";

const failureOf = (options: unknown): Promise<Error> =>
  check(options as CheckOptions).then(
    () => Promise.reject(new Error("It passed.")),
    (error) => error,
  );

test.each<[unknown, string]>([
  [undefined, 'check(): Give an object of options, such as { stack: "prod" }.'],
  ["prod", "Give an object of options"],
  [{}, "There is nothing to check. Give stack, state, release or filename."],
  [{ stack: [], filename: undefined }, "There is nothing to check."],
  [{ stacks: ["prod"] }, 'stacks: is not a known key. Did you mean "stack"?'],
  [{ files: ["app.yaml"] }, 'files: is not a known key. Did you mean "filename"?'],
  [{ release: "web", "all-namespaces": true }, 'Did you mean "allNamespaces"?'],
  [{ stack: "" }, 'stack: "" is not valid. Give a non-empty string.'],
  [{ stack: ["a", undefined] }, "stack[1]: is missing."],
  [{ stack: "a", context: null }, "context: null is not valid."],
  [{ stack: "a", kubeconfig: "" }, "kubeconfig: is not valid. Give a path"],
  [{ filename: "-" }, 'filename: "-" is not valid. Standard input is not read.'],
  [{ state: ["-"] }, "Standard input is not read."],
  [{ stack: "a", auditLog: "-" }, "Standard input is not read."],
  [{ release: "a/b/c" }, "Give NAME or NAMESPACE/NAME."],
  [{ stack: "a", failOn: "pendng" }, 'failOn: "pendng" is not valid. Did you mean "pending"?'],
  [{ stack: "a", undeclared: "false" }, "Give true or false."],
  [{ stack: "a", cwd: "/no/such/place" }, 'cwd: "/no/such/place" is not valid. Give a directory that exists.'],
  [{ stack: "a", signal: new AbortController() }, "signal: an object is not valid. Give an AbortSignal"],
  [{ filename: "a", provider: "p" }, "provider: applies only to a stack."],
  [{ stack: "a", allNamespaces: true }, "allNamespaces: applies only to release and undeclared."],
  [{ release: "a", allNamespaces: true, namespace: "n" }, "allNamespaces: does not go with namespace."],
])("%j is refused", async (options, message) => {
  const error = await failureOf(options);
  expect(error).toBeInstanceOf(CheckError);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain("--");
});

test("every problem is named at once, and watch() does not wait for its loop", () => {
  expect(() => watch({ stacks: "a", recursive: 1, onWarning: "log" } as any)).toThrow(/^watch\(\) has 4 problems:/);
});

test("no value of any shape is a crash, and none inside an object is quoted", async () => {
  const circular: any = { envVars: { PASSPHRASE: "correct-horse" } };
  circular.self = circular;
  const names = ["stack", "release", "filename", "kubeconfig", "cwd", "failOn", "signal", "undeclared", "other"];
  const values = fc.oneof(
    fc.anything({ withBigInt: true, withNullPrototype: true }),
    fc.constantFrom(circular, [circular], Symbol("s"), () => 1),
  );
  const property = fc.asyncProperty(fc.dictionary(fc.constantFrom(...names), values), async (options) => {
    const error = await failureOf({ ...options, explain: "wrong" });
    expect(error).toBeInstanceOf(CheckError);
    expect(error.message).not.toContain("correct-horse");
  });
  await fc.assert(property, { seed: 19 });
});

test("each flag of diff that is not about printing is an option, and asks for the same", () => {
  const cwd = tempDirectory();
  const options: Required<Omit<CheckOptions, "signal" | "onWarning">> = {
    ...{ stack: ["a", "b"], state: "s.json", release: ["n/r"], filename: ["x", "y"], recursive: true, provider: "p" },
    ...{ allNamespaces: true, kubeconfig: "k", context: "c", namespace: "n", deployer: "d", config: "p.yaml", cwd },
    ...{ undeclared: true, auditLog: ["log"], explain: true, failOn: "pending" },
  };
  const flagOf = (name: string) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  const printing = ["output", "no-color", "help"];
  expect([...Object.keys(options).map(flagOf), ...printing].sort()).toEqual(Object.keys(DIFF_FLAGS).sort());

  const argv = Object.entries(options).flatMap(([name, value]) =>
    [value].flat().map((it) => `--${flagOf(name)}=${it}`),
  );
  const flags = requestOfFlags(new Arguments(argv, DIFF_FLAGS));
  const sources = { ...flags.sources, directory: cwd, isLibrary: true };
  expect(requestOf(options, "check()")).toEqual({ ...flags, sources });
});

test("a failure of a source names the library's options, and carries only its message", async () => {
  const cwd = tempDirectory({ "app/more/a.yaml": "", "app/b.yaml": "kind: [" });
  const warnings: string[] = [];
  const error = await failureOf({
    cwd,
    filename: "app",
    state: "s.json",
    onWarning: (it: string) => warnings.push(it),
  });
  expect(error.message.split("\n")).toEqual([
    expect.stringMatching(/^app\/b\.yaml:\d: /),
    `${cwd}/s.json: there is no such file or directory.`,
  ]);
  expect(Object.getOwnPropertyNames(error).sort()).toEqual(["message", "name", "stack"]);
  expect(warnings).toEqual(["Not read without the option recursive: app/more"]);
});

test("what onWarning throws ends the call", async () => {
  const cwd = tempDirectory({ "app/more/a.yaml": "" });
  const thrown = new Error("No warnings, please.");
  const onWarning = () => {
    throw thrown;
  };
  expect(await failureOf({ cwd, filename: "app", onWarning })).toBe(thrown);
});

import { Shell } from "../../../dev/demo/shell";
import { tempDirectory } from "../../support/files";

let shell: Shell;

beforeEach(() => {
  jest.spyOn(console, "log").mockReturnValue();
  shell = new Shell({ cwd: tempDirectory(), env: {}, signal: new AbortController().signal });
});

afterEach(() => jest.restoreAllMocks());

describe("a step of the demo", () => {
  it("shows a command as it is run, and its output", async () => {
    await shell.run("echo '*'", { prints: [/\*/] });
    expect(shell.lines).toEqual([
      { kind: "command", text: "echo '*'" },
      { kind: "output", text: "*" },
    ]);
  });

  it.each([
    ["false", {}, "false exited with 1, and should have passed."],
    ["true", { fails: true }, "true exited with 0, and should have failed."],
    ["echo clean", { prints: [/clean/, /drifted/] }, "echo clean did not print /drifted/."],
  ])("fails when %s does not do what is claimed", async (command, expected, message) => {
    await expect(shell.run(command, expected)).rejects.toThrow(message);
  });

  it("fails when a background command ends before it has printed what is claimed", async () => {
    await expect(shell.during("echo error", (next) => next(/drifted/))).rejects.toThrow("did not print /drifted/.");
  });
});

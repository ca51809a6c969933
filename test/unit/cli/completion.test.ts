import { COMMANDS } from "../../../sdk/cli/command-table";
import { answer } from "../../../sdk/cli/completion/bash";
import { readTypedLine } from "../../../sdk/cli/completion/typed-line";
import { tempDirectory } from "../../support/files";

const HOME = tempDirectory({ "a b": "", "a$(x)": "", "a\\$(x)": "", "line\nbreak": "", ".hidden": "" });
const insertions = (line: string) => answer(readTypedLine(`plumbline ${line}`, { HOME }), { HOME });

test.each(Object.entries(COMMANDS))("%s offers each of its flags, and no other", (name, { flags }) => {
  expect(insertions(`${name} --`).map((rest) => rest.trim())).toEqual(Object.keys(flags));
});

test.each([
  ["diff -f ~/", ["a\\ b ", "a\\$\\(x\\) ", "a\\\\\\$\\(x\\) "]],
  ["diff -f ${HOME}/.", ["hidden "]],
  ["diff -f '$HOME'/.", []],
  ["diff -f ~/a\\", [" b ", "$\\(x\\) ", "\\\\$\\(x\\) "]],
  ['diff -f "$HOME/a$', []],
  ['diff -f "$HOME/a\\', []],
  ["export deploy/web >~/.h", ["idden "]],
  ["export 2> log -o=y", ["aml "]],
  ["repair --allow-replace --y", ["es "]],
  ["watch -o f", []],
  ["help wa", ["tch "]],
  ["completion bash ", []],
  ["constructor ", []],
])("after %j, bash may insert %j", (line, expected) => {
  expect(insertions(line)).toEqual(expected);
});

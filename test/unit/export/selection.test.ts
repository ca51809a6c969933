import { parseRequest } from "../../../sdk/cli/export/request";
import { Arguments } from "../../../sdk/cli/flags";
import { EXPORT_FLAGS } from "../../../sdk/cli/usage";
import { choose, type Candidate } from "../../../sdk/export/choice";
import { summarizeChoices } from "../../../sdk/export/summary";

const requestOf = (line: string) => parseRequest(new Arguments(line.split(" ").filter(Boolean), EXPORT_FLAGS));

test.each([
  [
    "deploy/a svc/b",
    {
      names: [
        ["deploy", "a"],
        ["svc", "b"],
      ],
    },
  ],
  [
    "deploy a b",
    {
      names: [
        ["deploy", "a"],
        ["deploy", "b"],
      ],
    },
  ],
  [
    "deploy,svc a",
    {
      names: [
        ["deploy", "a"],
        ["svc", "a"],
      ],
    },
  ],
  ["deploy", { kinds: ["deploy"] }],
  ["deploy,svc, -A -l a=b", { kinds: ["deploy", "svc"] }],
  ["--all deploy", { kinds: ["deploy"] }],
  ["-l a=b", { kinds: [] }],
  ["--undeclared -f a.yaml", { kinds: [] }],
])("export %s asks for %j", (line, request) => {
  expect(requestOf(line)).toEqual(request);
});

test.each([
  ["", "Nothing to export"],
  ["-A", "Nothing to export"],
  [",", "KIND/NAME"],
  ["deploy svc/a", "KIND/NAME"],
  ["deploy/a svc", "KIND/NAME"],
  ["all", "Give --all"],
  ["deploy svc --all", "only kinds, as in deploy,svc"],
  ["deploy/a -l a=b -A", "cannot be selected with --selector, --all-namespaces"],
  ["--all --undeclared --stack prod", "not both"],
  ["--all -A -n shop", "not both"],
  ["--stack prod", "only with --undeclared"],
  ["deploy/a --all -f a.yaml", /Leave out the names.*\n.*leave out --filename/],
])("export %s is an error", (line, message) => {
  expect(() => requestOf(line)).toThrow(message);
});

function candidate(is: Candidate["is"], metadata: object = {}, kind = "Job"): Candidate {
  const creator = { name: "maker", role: "unknown" as const, entry: {} };
  return { is, rule: "a-rule", reason: "a reason", creator, object: { apiVersion: "v1", kind, metadata } };
}
const editedAccount: Candidate = {
  ...candidate("explained"),
  rule: "built-in-account",
  creator: { name: "kubectl-patch", role: "person", entry: {} },
};
const owned = { ownerReferences: [{ kind: "CronJob", controller: true }] };

test.each([
  ["a person's", candidate("undeclared"), [true, true], undefined],
  ["a person's that has an owner", candidate("undeclared", owned), [true, true], "owned by a CronJob"],
  ["a person's that is leaving", candidate("undeclared", { deletionTimestamp: "now" }), [false, false], "deleted"],
  ["a person's Event", candidate("undeclared", {}, "Event"), [false, false], "record"],
  ["the default ServiceAccount, edited", editedAccount, [false, false], "Export it by name"],
  ["an explained one", candidate("explained"), [false, false], "a reason"],
  ["an unknown creator's", candidate("unknown"), [true, false], "maker, which may be a controller"],
  ["an unknown creator's that has an owner", candidate("unknown", owned), [false, false], "for an owner"],
])("%s: taken by --all and by --undeclared", (_, it, takes, reason) => {
  const choices = [false, true].map((onlyFindings) => choose(it, onlyFindings));
  expect(choices.map((choice) => choice.takes)).toEqual(takes);
  for (const choice of choices) expect(choice.reason).toEqual(reason && expect.stringContaining(reason));
});

test("the summary stays short, and accounts for every object", () => {
  const chosen = Array.from({ length: 600 }, (_, index) => ({
    ref: { apiVersion: "v1", kind: "Pod", name: `pod-${index}` },
    ...(index < 500 ? { takes: false, reason: `release ${index % 50}` } : { takes: true, reason: "odd" }),
  }));
  const lines = summarizeChoices(chosen);
  expect(lines).toHaveLength(11);
  expect([...lines.join().matchAll(/Pod \((\d+)\)/g)].reduce((sum, [, count]) => sum + Number(count), 0)).toBe(500);
  expect(lines.at(-1)).toMatch(/^warning: Exported, but odd: Pod pod-500, .* and 90 more\.$/);
});

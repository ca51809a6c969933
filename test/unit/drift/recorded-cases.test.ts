import { readFileSync } from "node:fs";
import path from "node:path";
import { repository } from "../../../dev/process";
import { RULES } from "../../../sdk/drift/judge/rules/order";
import { CONTROLLERS } from "../../../sdk/drift/known/controllers/table";
import { planRepair } from "../../../sdk/drift/repair/plan";
import { withHelmMarks } from "../../../sdk/kube/helm";
import { withValueAt } from "../../../sdk/kube/object";
import { formatPath } from "../../../sdk/kube/path";
import answers from "../../fixtures/judge/answers.json";
import { loadCases } from "../../support/drift-cases";
import { mistakesIn } from "../../support/drift-verdicts";
import { answersTo, asRelease, loadRecordings, replay, type Recording } from "../../support/recorded-cases";

const recordings = loadRecordings();
const cases = loadCases();
const recordingsOf = (id: string) => recordings.filter((each) => each.id === id);
const outcomesIn = ({ drift, pending, explained }: any): any[] => [...drift, ...pending, ...explained];

test("every case is recorded, unless it deletes its object", () => {
  const remaining = cases.filter((each) => !each.then?.some((step) => step.kubectl?.startsWith("delete")));
  expect(remaining.filter(({ id }) => recordingsOf(id).length === 0).map(({ id }) => id)).toEqual([]);
  expect(Object.keys(answers).sort()).toEqual([...new Set(recordings.map(({ id }) => id))].sort());
});

test("cases that share a CRD's name have the same CRD, since the first one to be made stays", () => {
  const crds = cases.flatMap(({ given = [] }) => given).filter(({ kind }) => kind === "CustomResourceDefinition");
  const byName = new Map(crds.map((crd) => [crd.metadata.name, crd]));
  for (const crd of crds) expect(crd).toEqual(byName.get(crd.metadata.name));
});

describe.each(cases.filter(({ id }) => id in answers))("$id", (each) => {
  test("gets its recorded answers", () => {
    expect(answersTo(recordingsOf(each.id))[each.id]).toEqual(answers[each.id]);
  });

  test(each.wrong ? "is still wrong" : "gets the case's verdict by every way in, and by its rule", () => {
    const verdicts = recordingsOf(each.id)
      .flatMap((recording) => Object.entries(replay(recording)))
      // Recordings are of Pulumi's deployments, and a manifest does not say who has deployed it.
      .filter(([way]) => !each.deployer || !way.endsWith("/manifest"));
    const mistakes = verdicts.flatMap(([way, { drift, pending }]) => {
      const verdict = drift.length > 0 ? "drift" : pending.length > 0 ? "pending" : "clean";
      const findings = JSON.stringify(drift.map(({ path, declared, live }) => [formatPath(path), declared, live]));
      return mistakesIn({ ...each, hides: [] }, { verdict, findings, output: "" }).map((text) => `${way} ${text}`);
    });
    if (each.wrong) return expect(mistakes).not.toEqual([]);
    expect(mistakes).toEqual([]);

    const outcomes = verdicts.flatMap(([, it]): any[] => (each.verdict === "drift" ? it.drift : it.explained));
    const rules = outcomes.map(({ rule }) => rule);
    if (each.rule === "none") expect(rules.filter((rule) => rule !== "bookkeeping")).toEqual([]);
    else expect(rules).toContain(each.rule);
    if (each.controller) expect(outcomes.map(({ controller }) => controller)).toContain(each.controller);
  });
});

const IMAGE = ["spec", "template", "spec", "containers", 0, "image"];
const withImage = (recording: Recording): Recording => ({
  ...recording,
  redeclared: withValueAt(recording.declared, IMAGE, "web:next"),
  evidence: {},
});

/** The rules that need more than a case can say: a case, and what is different about it. */
const VARIATIONS: [rule: string, id: string, vary: (recording: Recording) => Recording][] = [
  ["declaration-changed", "deploy-untouched", withImage],
  ["not-deployed", "deploy-untouched", withImage],
  ["ignore-changes", "deploy-env-added", (it) => ({ ...it, ignoreChanges: ["spec.template"] })],
  ["ignore-rule", "deploy-env-added", (it) => ({ ...it, policy: { ignore: [{ path: "spec.template" }] } })],
  ["admitted-before", "pod-recreated-identical", (it) => ({ ...it, evidence: {} })],
  ["unread-autoscalers", "deploy-scaled-back-up", (it) => ({ ...it, evidence: { related: {} } })],
  [
    "release-hook",
    "deploy-env-added",
    (it) => asRelease(it, { hooks: [{ name: "a", text: "kubectl", programs: [], ran: { from: 0, to: Infinity } }] }),
  ],
  ["patched-field", "pod-image-changed", (it) => asRelease(it, { patches: [it.declared] })],
  [
    "lost-patch",
    "deploy-untouched",
    (it) => {
      const live = withHelmMarks(it.live, { namespace: "a", name: "b" });
      const entries = live.metadata.managedFields!.map((entry) => ({
        ...entry,
        manager: "pulumi-resource-kubernetes",
        operation: "Update",
      }));
      return { ...withImage(it), partial: true, live: withValueAt(live, ["metadata", "managedFields"], entries) };
    },
  ],
  [
    "unfinished-revision",
    "deploy-untouched",
    (it) => asRelease(withImage(it), { unfinished: [{ description: "revision 2", declared: it.declared }] }),
  ],
];

test.each(VARIATIONS)("%s decides a variation of %s", (rule, id, vary) => {
  const verdicts = recordingsOf(id).flatMap((recording) => Object.values(replay(vary(recording))));
  expect(verdicts.flatMap(outcomesIn).map((outcome) => outcome.rule)).toContain(rule);
});

test("an object of a Helm release has the drift that it has in a stack", () => {
  const pathsOf = ({ drift, pending }: any) => [...drift, ...pending].map(({ path }) => formatPath(path));
  // To a release, what Helm wrote is the deployer's.
  const isComparable = (it: Recording) =>
    it.deployment !== "guard" && !it.live.metadata.managedFields?.some(({ manager }) => manager?.startsWith("helm"));
  const differing = recordings.filter(isComparable).flatMap((it) => {
    const [stack, release] = [replay(it)[`${it.deployment}/stack`], replay(asRelease(it))[`${it.deployment}/release`]];
    return String(pathsOf(stack)) === String(pathsOf(release))
      ? []
      : [[it.id, it.deployment, pathsOf(stack), pathsOf(release)]];
  });
  expect(differing).toEqual([]);
});

test("every rule is named by a case or a variation", () => {
  const named = new Set([...cases.map(({ rule }) => rule), ...VARIATIONS.map(([rule]) => rule)]);
  expect([...named].sort()).toEqual([...RULES.map(({ id }) => id), "none"].sort());
});

test("every known controller has a case at work, and one in which a person does the same", () => {
  const ids = CONTROLLERS.map(({ id }) => id).sort();
  expect([...new Set(cases.flatMap(({ controller }) => controller ?? []))].sort()).toEqual(ids);
  const byHand = (id: string) => cases.some((each) => each.id === `${id}-by-hand` && each.verdict === "drift");
  expect(ids.filter((id) => !byHand(id))).toEqual([]);
});

test("the manual lists the rules in their order, and the cases that are wrong", () => {
  const [text, accuracy] = ["drift.md", "accuracy.md"].map((page) =>
    readFileSync(path.join(repository, "docs", page), "utf8"),
  );
  const listed = [...text.slice(text.indexOf("## The rules")).matchAll(/^\| `([a-z-]+)` +\|/gm)].map(([, id]) => id);
  expect(listed).toEqual(RULES.map(({ id }) => id));
  expect(cases.filter(({ id, wrong }) => wrong && !accuracy.includes(id))).toEqual([]);
});

describe("in every recording", () => {
  const BY_EVIDENCE = ["own-controller", "invited-controller", "cluster-controller", "added-metadata", "written-back"];
  const ofStacks = recordings.filter(({ deployment }) => deployment === "create");

  test("what evidence excuses is not excused so for a person's tool", () => {
    const excused = ofStacks.flatMap((recording) => {
      const managedFields = recording.live.metadata.managedFields?.map((entry) =>
        entry.manager?.startsWith("pulumi") ? entry : { ...entry, manager: "kubectl-edit" },
      );
      const verdict = replay({
        ...recording,
        live: withValueAt(recording.live, ["metadata", "managedFields"], managedFields),
      });
      return outcomesIn(verdict["create/stack"])
        .filter(({ rule }) => BY_EVIDENCE.includes(rule))
        .map(() => recording.id);
    });
    expect(excused).toEqual([]);
  });

  test("a change to the program is never taken for a controller's work", () => {
    const explainedIn = (recording: Recording) => replay(recording)["guard/program"]!.explained;
    const outcomes = recordings
      .filter(({ deployment }) => deployment === "guard")
      .flatMap((recording) =>
        explainedIn(recording)
          .filter(({ cause, change, path }) => cause === "controller" && change === "changed" && path[0] === "spec")
          .map(({ declaredAt, declared }) => {
            const other = typeof declared === "number" ? declared + 40 : typeof declared === "boolean" ? 40 : "other";
            const redeclared = withValueAt(recording.declared, declaredAt, other);
            const explained = explainedIn({ ...recording, redeclared });
            return [recording.id, explained.some((it) => it.cause === "controller" && it.declared === other)];
          }),
      );
    expect(outcomes.length).toBeGreaterThan(30);
    expect(outcomes.filter(([, isSwallowed]) => isSwallowed)).toEqual([]);
  });

  test("a repair undoes a controller's work only when repairWriters names it", () => {
    const undone = (policy: object) =>
      ofStacks.flatMap((recording) =>
        planRepair(replay({ ...recording, policy })["create/stack"]!).repaired.filter(
          ({ rule }) => rule === "beyond-its-job",
        ),
      );
    expect(undone({})).toEqual([]);
    expect(undone({ repairWriters: "*" }).length).toBeGreaterThan(10);
  });

  test("evidence that cannot be read never turns drift into a plain clean", () => {
    const hidden = ofStacks.filter((recording) => {
      const blind = replay({ ...recording, evidence: { related: {} } })["create/stack"]!;
      const isSilent = blind.drift.length === 0 && !blind.explained.some(({ unverified }) => unverified);
      return isSilent && replay(recording)["create/stack"]!.drift.length > 0;
    });
    expect(hidden.map(({ id }) => id)).toEqual([]);
  });
});

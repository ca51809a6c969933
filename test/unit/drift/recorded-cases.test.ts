import answers from "../../fixtures/judge/answers.json";
import { loadCases } from "../../support/drift-cases";
import { mistakesIn } from "../../support/drift-verdicts";
import { formatPath } from "../../../sdk/kube/path";
import { answersTo, loadRecordings, replay } from "../../support/recorded-cases";

const recordings = loadRecordings();
const cases = loadCases();
const recordingsOf = (id: string) => recordings.filter((each) => each.id === id);

test("every case is recorded, unless it deletes its object", () => {
  const remaining = cases.filter((each) => !each.then?.some((step) => step.kubectl?.startsWith("delete")));
  expect(remaining.filter(({ id }) => recordingsOf(id).length === 0).map(({ id }) => id)).toEqual([]);
  expect(Object.keys(answers).sort()).toEqual([...new Set(recordings.map(({ id }) => id))].sort());
});

describe.each(cases.filter(({ id }) => id in answers))("$id", (each) => {
  test("gets its recorded answers", () => {
    expect(answersTo(recordingsOf(each.id))[each.id]).toEqual(answers[each.id]);
  });

  test("gets the case's verdict by every way in", () => {
    const verdicts = recordingsOf(each.id).flatMap((recording) => Object.entries(replay(recording)));
    const mistakes = verdicts.flatMap(([way, { drift, pending }]) => {
      const verdict = drift.length > 0 ? "drift" : pending.length > 0 ? "pending" : "clean";
      const findings = JSON.stringify(drift.map(({ path, declared, live }) => [formatPath(path), declared, live]));
      return mistakesIn({ ...each, hides: [] }, { verdict, findings, output: "" }).map((text) => `${way} ${text}`);
    });
    expect(mistakes).toEqual([]);
  });
});

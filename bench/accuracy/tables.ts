import { type DriftCase, OPERATOR_SETS } from "../../test/support/drift-cases";
import { printTable } from "../measure";
import type { Answers, Results } from "./answers";

/** The files whose cases were written to exercise a rule about controllers, and restate no bug report. */
const RULE_SETS = ["controllers", "evidence"];

function tableOf({ set }: DriftCase): string {
  if (!OPERATOR_SETS.includes(set)) return "A bare cluster";
  return RULE_SETS.includes(set) ? "Operators, from Plumbline's rules" : "Operators, from bug reports";
}

/** The cases that a tool got wrong, by the column that counts them. */
function mistakesOf(answers: Answers, cases: DriftCase[]): Record<string, DriftCase[]> {
  const wrongly = (given: string) =>
    cases.filter(({ id, verdict }) => verdict !== given && answers.get(id)?.verdict === given);
  return { "False alarms": wrongly("drift"), Misses: wrongly("clean"), Errors: wrongly("error") };
}

/** Prints the tables of docs/accuracy.md. */
export function printScores(cases: DriftCase[], results: Results): void {
  for (const title of [...new Set(cases.map(tableOf))].sort()) {
    const own = cases.filter((each) => tableOf(each) === title);
    const rows = Object.entries(results).map(([label, answers]) => {
      const wrong = Object.values(mistakesOf(answers, own));
      return [label, own.length - wrong.flat().length, ...wrong.map(({ length }) => length)];
    });
    const drifted = own.filter(({ verdict }) => verdict === "drift").length;
    const head = [`${own.length} cases, ${drifted} with drift`, "Right", "False alarms", "Misses", "Errors"];
    printTable(title, [head, ...rows]);
  }
}

/** Lists the cases that each tool got wrong, an error with its message. */
export function printMistakes(cases: DriftCase[], results: Results): void {
  for (const [label, answers] of Object.entries(results)) {
    for (const [column, wrong] of Object.entries(mistakesOf(answers, cases))) {
      if (wrong.length > 0) console.log(`\n### ${column} of ${label}\n`);
      for (const { id, set } of wrong) {
        const message = answers.get(id)?.message?.trim().replace(/\s+/g, " ").slice(0, 300);
        console.log(`- ${id} (${set}.yaml)${message ? `: ${message}` : ""}`);
      }
    }
  }
}

import type { Choice, Edit } from "../check/entries";
import { describeFinding } from "../report/finding";
import { spansClusters } from "../report/report";
import { objectLines } from "../report/text";
import type { Terminal } from "./terminal";

/** Asks about each finding that a repair could undo. The others stay chosen, so that the plan says why they cannot be. */
export async function askForEach(
  offered: readonly Choice[],
  confirm: (question: string) => Promise<boolean>,
  terminal: Terminal,
): Promise<{ choices: Choice[]; declined: number }> {
  const style = { color: false, explain: false, showServer: spansClusters(offered.map((it) => it.entry.reported)) };
  const choices: Choice[] = [];
  let declined = 0;
  const agrees = async (question: string): Promise<boolean> => {
    const answer = await confirm(`  ${question}`);
    if (!answer) declined++;
    return answer;
  };
  for (const choice of offered) {
    const { entry, edits = entry.edits } = choice;
    const isMissing = entry.checked?.result.status === "missing";
    if (!isMissing && !edits.some(canBeUndone)) {
      choices.push(choice);
      continue;
    }
    terminal.tell(`${objectLines(entry.reported, style)[0]}\n`);
    if (isMissing && (await agrees("Create it?"))) choices.push(choice);
    const chosen: Edit[] = [];
    for (const edit of edits) {
      if (canBeUndone(edit)) terminal.tell(`  ${describeFinding(edit.finding)}\n`);
      if (!canBeUndone(edit) || (await agrees("Undo it?"))) chosen.push(edit);
    }
    if (chosen.length > 0) choices.push({ entry, edits: chosen });
    terminal.tell("\n");
  }
  return { choices, declined };
}

function canBeUndone({ judged }: Edit): boolean {
  return judged !== undefined && !judged.unrepairable;
}

import { editAtRandom, type Score } from "./random-edits";

const [first = 2, last = first] = (process.env.PLUMBLINE_SEEDS ?? "2-11").split("-").map(Number);
const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);
const totals: Record<string, Score> = {};

it.each(seeds)("names the true user of random edits, with seed %i", async (seed) => {
  for (const [log, score] of Object.entries(await editAtRandom(seed, 10, 14))) {
    const total = (totals[log] ??= { findings: 0, named: 0, listed: 0 });
    for (const count of ["findings", "named", "listed"] as const) total[count] += score[count];
  }
  expect(totals["RequestResponse, whole"]!.named).toBeGreaterThan(0);
});

afterAll(() => console.table(totals));

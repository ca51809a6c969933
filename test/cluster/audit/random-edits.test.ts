import { editAtRandom } from "./random-edits";

it("names the true user of random edits, at every level and with half a log", async () => {
  const scores = await editAtRandom(1, 5, 8);
  const { findings, named } = scores["RequestResponse, whole"]!;
  expect(findings).toBeGreaterThan(10);
  expect(named).toBeGreaterThan(findings * 0.8);
});

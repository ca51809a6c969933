import { LONGEST_DEPLOYMENT_MS, settlingTime, type Situation, waitFor } from "../../../sdk/watch/waiting";

const [person, other, nobody] = (["person", "other", undefined] as const).map((writer) => ({
  id: "",
  path: "",
  writer,
}));
const usual: Situation = {
  now: 1000,
  news: [],
  seenAt: 900,
  settlesAt: 0,
  mayBeOutdated: false,
  triedAt: 0,
  readAt: 0,
};
const read = { triedAt: 950, readAt: 950 };
const late = 1000 + LONGEST_DEPLOYMENT_MS;

it.each<[string, Partial<Situation>, unknown]>([
  ["nothing new", { settlesAt: 5000, deployingSince: 0 }, undefined],
  ["a person's edit", { news: [person] }, undefined],
  ["a controller's edit", { news: [other] }, undefined],
  ["a removal", { news: [person, nobody] }, ["unread", "read"]],
  ["a removal, once the sources are read", { news: [nobody], ...read }, undefined],
  ["an edit beside the deployer's write", { news: [person], mayBeOutdated: true }, ["unread", "read"]],
  ["an edit just after a file's change", { news: [person], settlesAt: 5000, ...read }, ["settling", 5000]],
  [
    "a removal that has settled since the last reading",
    { news: [nobody], settlesAt: 990, ...read },
    ["unread", "read"],
  ],
  ["a person's edit during an update", { news: [person], deployingSince: 0, ...read }, undefined],
  ["a controller's edit during an update", { news: [other], deployingSince: 0, ...read }, ["deploying", 2950]],
  ["the same, a while later", { news: [other], deployingSince: 0, ...read, now: 3000 }, ["deploying", "read"]],
  ["a removal in an update that was killed", { news: [nobody], deployingSince: 0, ...read, now: late }, undefined],
  ["a removal while the sources are broken", { news: [nobody], triedAt: 950 }, ["unreadable", late - 100]],
  ["a person's edit while they are", { news: [person], triedAt: 950, mayBeOutdated: true }, undefined],
  ["a removal when they stay broken", { news: [nobody], triedAt: 950, now: late }, undefined],
])("decides on %s", (_, situation, expected) => {
  const wait = waitFor({ ...usual, ...situation });
  expect(wait && [wait.rule, wait.until]).toEqual(expected);
});

it("waits for the latest of the other halves", () => {
  expect(settlingTime({})).toBe(0);
  expect(settlingTime({ deletedAt: 100, appliedAt: undefined })).toBe(1100);
  expect(settlingTime({ deletedAt: 3000, fileChangedAt: 100 })).toBe(5100);
});

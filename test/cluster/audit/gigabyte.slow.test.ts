import { createWriteStream, rmSync } from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { AUDITED_NAMESPACE as namespace } from "../../../dev/cluster/audit";
import { atLevel } from "../../support/audit-events";
import { testCluster } from "../../support/cluster";
import { tempDirectory, uniqueName } from "../../support/files";
import { deployment, manifestFile, reportOf } from "../cli/support";
import { as, CI, DEVELOPER, eventsWith, ONCALL } from "./support";

const GIGABYTE = 2 ** 30;
const USAGE = `process.on("exit", () => require("fs").writeSync(2, JSON.stringify(process.resourceUsage())));`;

it("reads a gigabyte about one drifted object in the memory that a tenth needs", async () => {
  await testCluster().apply({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
  const web = deployment(namespace, uniqueName("web"));
  const target = `deployment/${web.metadata.name}`;
  await as(CI).apply(web, { fieldManager: "helm" });
  await as(ONCALL).kubectl(["set", "image", target, "app=app:2"], { namespace });
  await as(DEVELOPER).kubectl(["label", target, "team=blue"], { namespace });
  const story = eventsWith(web.metadata.name).filter(({ stage }) => stage === "ResponseComplete");
  const patches = story.filter(({ verb, user }) => verb === "patch" && [ONCALL, DEVELOPER].includes(user.username));

  const { responseObject } = patches[1];

  // Ever new users send the same patches again, some of them with no bodies in the log.
  function* events(bytes: number) {
    const start = Date.now() + 2000;
    for (let count = 0, size = 0; size < bytes; count++) {
      const [from, to] = [0, 1].map((offset) => new Date(start + count * 2 + offset).toISOString());
      const patch = atLevel(
        { ...patches[count % 2], responseObject },
        count % 7 === 0 ? "Metadata" : "RequestResponse",
      );
      const repeated = {
        ...patch,
        user: { username: `user-${count}` },
        requestReceivedTimestamp: from,
        stageTimestamp: to,
      };
      const text = JSON.stringify(story[count] ?? repeated);
      size += text.length + 1;
      yield text;
    }
  }
  function* lines(bytes: number) {
    for (const event of events(bytes)) yield `${event}\n`;
  }
  function* oneLine(bytes: number) {
    yield '{"kind":"EventList","items":[';
    for (const event of events(bytes)) yield `${event},`;
    yield `${JSON.stringify(story[0])}]}`;
  }

  async function measure(text: Iterable<string>) {
    const file = path.join(tempDirectory(), "audit.log");
    await pipeline(text, createWriteStream(file));
    const env = { NODE_OPTIONS: `--require ${path.join(tempDirectory({ "usage.js": USAGE }), "usage.js")}` };
    const { objects, stderr } = await reportOf(["diff", "-f", manifestFile(web), "--audit-log", file], { env });
    rmSync(file);
    expect(objects[0].drift.map(({ user }: any) => user)).toEqual([DEVELOPER, ONCALL]);
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(stderr);
    return { processorSeconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024 };
  }

  const tenth = await measure(lines(GIGABYTE / 10));
  const [whole, list] = [await measure(lines(GIGABYTE)), await measure(oneLine(GIGABYTE / 4))];
  console.table({ "a tenth": tenth, "a gigabyte": whole, "a quarter on one line": list });
  expect(Math.max(whole.megabytes, list.megabytes)).toBeLessThan(tenth.megabytes * 1.5);
});

import type { Finished } from "../../dev/process";
import type { Both } from "./versions";

/** Sentences for people, which a later version may improve. */
const PROSE = /\/(reason|error|detail|note|notices\/\[\d+\])$/;

const isStructure = (value: unknown) => typeof value === "object" && value !== null;

/** What tells an item of a report or of a state from its neighbours. Other items go by position. */
function identity(item: any): string | undefined {
  if (item?.urn) return item.urn;
  return item?.kind && item.name ? [item.kind, item.namespace, item.name].join("/") : item?.path;
}

function entries(value: any): Map<string, unknown> {
  if (!Array.isArray(value)) return new Map(Object.entries(value));
  const items = new Map<string, unknown>();
  value.forEach((item, index) => {
    let key = `[${identity(item) ?? index}]`;
    while (items.has(key)) key += "'";
    items.set(key, item);
  });
  return items;
}

/** Each JSON value of `was` that `now` has lost or changed. What it has added does not count. */
export function losses(was: unknown, now: unknown, at = ""): string[] {
  if (now === undefined && was !== undefined) return [`${at} is gone`];
  if (isStructure(was) && isStructure(now) && Array.isArray(was) === Array.isArray(now)) {
    const current = entries(now);
    return [...entries(was)].flatMap(([key, value]) => losses(value, current.get(key), `${at}/${key}`));
  }
  const isReworded = PROSE.test(at) && typeof was === typeof now;
  // A pattern with one more alternative still takes all that it took.
  const isWidened = at.endsWith("/pattern") && String(now).startsWith(`${was}|`);
  return was === undefined || was === now || isReworded || isWidened
    ? []
    : [`${at} was ${JSON.stringify(was)}, and is ${JSON.stringify(now)}`];
}

/** The JSON that a command printed. */
export function printed({ code, stdout, stderr }: Finished): any {
  if (!stdout) throw new Error(`Exit code ${code}, and no output:\n${stderr}`);
  return JSON.parse(stdout);
}

/** 0.1.0 said of a person's edit that a dry run might have explained it, which was wrong. */
function corrected(report: any): any {
  for (const finding of report.objects?.flatMap(({ drift }: any) => drift) ?? [])
    if (finding.by?.startsWith("kubectl") && finding.note?.startsWith("a dry run might have")) delete finding.note;
  return report;
}

export const lostFields = ({ was, now }: Both<Finished>) => losses(corrected(printed(was)), printed(now));
export const exitCodes = ({ was, now }: Both<Finished>) => ({ was: was.code, now: now.code });

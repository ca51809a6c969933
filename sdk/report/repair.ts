import { describeRef } from "../kube/object";
import type { RepairStep } from "../repair/repair";
import type { RepairedObject } from "../repair/repair-all";
import { escapeText } from "./escape";
import { objectJson, safeJson } from "./json";
import { countByStatus, plural, spansClusters, summarize } from "./report";
import { objectLines } from "./text";

const ACTIONS = {
  patch: { planned: "patch the drifted fields", done: "patched" },
  create: { planned: "create it", done: "created" },
  replace: { planned: "save it to a file, DELETE it and create it again", done: "replaced" },
};

function describeStep({ action = "patch", outcome, detail, backup }: RepairStep): string {
  const lead = {
    planned: `plan: ${ACTIONS[action].planned}.`,
    repaired: `${ACTIONS[action].done}.`,
    refused: "not repaired:",
    failed: "repair failed:",
  }[outcome];
  return escapeText(
    [lead, detail ?? [], backup === undefined ? [] : `The old object is in ${backup}`].flat().join(" "),
  );
}

function summarizeSteps(objects: RepairedObject[]): string {
  const count = (outcome: string) => objects.filter(({ repair }) => repair?.outcome === outcome).length;
  const parts = ["planned", "repaired", "refused", "failed"].filter(count).map((it) => `${count(it)} ${it}`);
  const total = objects.filter(({ repair }) => repair).length;
  return total === 0 ? "Nothing to repair." : `${plural(total, "repair")}: ${parts.join(", ")}.`;
}

export function formatPlan(objects: RepairedObject[], color: boolean): string {
  const style = { color, showServer: spansClusters(objects), explain: false };
  const blocks = objects
    .filter(({ status }) => status !== "clean")
    .map((it) => [...objectLines(it, style), ...(it.repair ? [`  ${describeStep(it.repair)}`] : [])].join("\n"));
  return `${[...blocks, `${summarize(objects)} ${summarizeSteps(objects)}`].join("\n\n")}\n`;
}

export function formatOutcomes(objects: RepairedObject[]): string {
  const lines = objects.flatMap((it) =>
    it.repair ? `${escapeText(describeRef(it))}: ${describeStep(it.repair)}` : [],
  );
  return `\n${lines.join("\n")}\n\n${summarizeSteps(objects)}\n`;
}

export function formatRepairJson(objects: RepairedObject[]): string {
  return safeJson({
    summary: countByStatus(objects),
    objects: objects.map((object) => ({ ...objectJson(object), repair: object.repair })),
  });
}

import fc from "fast-check";
import { testCluster } from "../../support/cluster";
import { deployment } from "./support";
import { inProcess } from "./terminal";

// Generated edits of one Deployment, of which a generated subset is repaired.

export function editable(namespace: string, name: string): any {
  const object = deployment(namespace, name);
  object.metadata.labels = { tier: "web" };
  Object.assign(object.spec, { paused: true, minReadySeconds: 1 });
  const { spec } = object.spec.template;
  spec.tolerations = ["a", "b"].map((key) => ({ key, operator: "Equal", value: "1" }));
  spec.nodeSelector = { disk: "ssd", zone: "a" };
  const env = ["A", "B"].map((it) => ({ name: it, value: "1" }));
  Object.assign(spec.containers[0], { args: ["--a", "--b", "--c"], env });
  return object;
}

const POD = "/spec/template/spec";
const APP = `${POD}/containers/0`;
/** Each is one finding, whatever the others do. `tolerations`, `nodeSelector` and `args` are atomic. */
const EDITS: [op: string, path: string, value?: unknown][] = [
  ["replace", "/spec/minReadySeconds", 9],
  ["replace", "/metadata/labels/tier", "edited"],
  ["add", "/metadata/labels/added", "yes"],
  ["replace", `${APP}/image`, "app:hotfix"],
  ["replace", `${APP}/env/0/value`, "2"],
  ["remove", `${APP}/env/1`],
  ["add", `${APP}/env/-`, { name: "DEBUG", value: "1" }],
  ["add", `${APP}/securityContext`, { runAsUser: 7 }],
  ["add", `${APP}/args/-`, "--last"],
  ["add", `${APP}/args/0`, "--first"],
  ["replace", `${POD}/tolerations/0/value`, "2"],
  ["remove", `${POD}/tolerations/1`],
  ["add", `${POD}/tolerations/-`, { key: "c", operator: "Exists" }],
  ["replace", `${POD}/nodeSelector/disk`, "hdd"],
  ["add", `${POD}/nodeSelector/rack`, "7"],
];

export function rounds(seed: number, numRuns: number) {
  const writers = fc.constantFrom("kubectl-edit", "kubectl-patch", "k9s", "acme-console");
  const fate = fc.record({ isMade: fc.nat(3).map(Boolean), writer: writers, isChosen: fc.boolean() });
  return fc.sample(fc.array(fate, { minLength: EDITS.length, maxLength: EDITS.length }), { seed, numRuns });
}

type Round = ReturnType<typeof rounds>[number];

export async function makeEdits(object: any, round: Round): Promise<void> {
  for (const [index, [op, path, value]] of EDITS.entries()) {
    const { isMade, writer } = round[index]!;
    // A label that an unknown writer adds is no finding.
    const fieldManager = path.endsWith("labels/added") ? "kubectl-label" : writer;
    if (isMade) await testCluster().patch(object, [{ op, path, value }], { fieldManager });
  }
}

async function driftOf(source: string[]): Promise<any[]> {
  const { objects } = JSON.parse((await inProcess(["diff", ...source, "-o", "json"])).stdout);
  expect(objects.flatMap(({ pending }: any) => pending)).toEqual([]);
  return objects.flatMap(({ drift }: any) => drift);
}

/** An item's position moves when one before it is undone. */
function essence(findings: any[]): string[] {
  return findings
    .map(({ path, change, live, by }) => JSON.stringify([path.replace(/\[\d+\]/, ""), change, live, by]))
    .sort();
}

/** Repairs the round's subset, and gives the findings that stay, which must be the others with their writers. */
export async function repairSubset(object: any, source: string[], round: Round): Promise<any[]> {
  const before = await driftOf(source);
  expect(before).toHaveLength(round.filter(({ isMade }) => isMade).length);
  const chosen = before.filter((_, index) => index === 0 || round[index]!.isChosen);
  const paths = chosen.flatMap(({ path }) => ["--path", path]);
  const repair = await inProcess(["repair", `deploy/${object.metadata.name}`, ...paths, ...source, "-y", "-o", "json"]);
  expect(repair).toMatchObject({ code: 0 });
  expect(JSON.parse(repair.stdout).objects).toMatchObject([{ drift: chosen, repair: { outcome: "repaired" } }]);
  const after = await driftOf(source);
  expect(essence(after)).toEqual(essence(before.filter((it) => !chosen.includes(it))));
  return after;
}

export async function repairRest(source: string[]): Promise<void> {
  expect(await inProcess(["repair", ...source, "-y"])).toMatchObject({ code: 0 });
  expect(await driftOf(source)).toEqual([]);
}

import { readFileSync } from "node:fs";
import path from "node:path";
import { Readable } from "node:stream";
import { kubeconfigText } from "../../../dev/cluster/api";
import { AUDIT_LOG, type AuditLevel, AUDITED_USERS, auditedToken } from "../../../dev/cluster/audit";
import { run } from "../../../dev/process";
import { kubernetesPrograms } from "../../../dev/toolchain/conda";
import { Attribution } from "../../../sdk/audit/attribution";
import { readLog } from "../../../sdk/audit/read-log";
import { checkAll } from "../../../sdk/check/check-all";
import { examinedTarget } from "../../../sdk/check/target";
import { loadSource } from "../../../sdk/sources/load";
import { jsonLines } from "../../support/audit-events";
import { TestCluster, testCluster } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { manifestFile } from "../cli/support";

export const [CI, ONCALL, DEVELOPER, DBA] = AUDITED_USERS as [string, string, string, string];

export const auditLog = () => path.join(testCluster().directory, AUDIT_LOG);

/** The cluster as a user whose writes are logged at that level. */
export function as(user: string, level: AuditLevel = "RequestResponse"): TestCluster {
  const { server, ca, token } = testCluster();
  const kubeconfig = kubeconfigText({ server, ca, token: auditedToken(token, user, level) });
  return new TestCluster(tempDirectory({ kubeconfig }));
}

/** Runs kubectl, which may fail. `edit` is the body of a function that changes `it`, in place of an editor. */
export async function kubectl(
  user: TestCluster,
  args: string[],
  { input, edit }: { input?: object; edit?: string } = {},
) {
  const editor = `const fs = require("fs"), file = process.argv[2], it = JSON.parse(fs.readFileSync(file));
    const before = JSON.stringify(it); ${edit};
    if (JSON.stringify(it) !== before) fs.writeFileSync(file, JSON.stringify(it));`;
  const env = {
    KUBECONFIG: user.kubeconfig,
    KUBECACHEDIR: path.join(testCluster().directory, "kubectl-cache"),
    KUBE_EDITOR: edit && `${process.execPath} ${path.join(tempDirectory({ "editor.js": editor }), "editor.js")}`,
  };
  return run(path.join(await kubernetesPrograms(), "kubectl"), args, { env, input: JSON.stringify(input) });
}

/** The server's events that have this text. */
export function eventsWith(text: string): any[] {
  const lines = readFileSync(auditLog(), "utf8").split("\n").slice(0, -1);
  return lines.filter((line) => line.includes(text)).map((line) => JSON.parse(line));
}

/** Checks the objects once, as a user whose reads are logged. The result attributes that check by any log. */
export async function checked(objects: object[]) {
  const checkedAt = Date.now();
  const options = { stacks: [], states: [], releases: [], paths: [manifestFile(...objects)] };
  const streams = { warn: () => undefined, input: () => Readable.from([]) };
  const source = await loadSource({ ...options, kubeconfig: as(CI).kubeconfig }, streams, {});
  const examined = (await checkAll(source, { policy: {} })).checked.map(examinedTarget);
  return async (records: unknown[]) => {
    const attribution = await Attribution.of(examined, checkedAt);
    const summary = await readLog(Readable.from([jsonLines(records)]), (event) => attribution.see(event));
    expect(summary).toEqual({ events: records.length, skipped: 0 });
    return attribution.objects();
  };
}

import { ClusterError, type Cluster } from "../../cluster/cluster";
import { Snapshot } from "../../cluster/snapshot";
import { exportObject, type Export } from "../../export/export-object";
import { refusalsOf, warningsOf } from "../../export/messages";
import { describeRef, refOf, type KubeObject } from "../../kube/object";
import { escapeText } from "../../report/escape";
import { plural } from "../../report/report";
import { CommandError } from "../../validation/problems";
import { EXIT } from "../exit";
import { FORMATS, purposeOf, type Format } from "../export/formats";
import { parseRequest, type Request } from "../export/request";
import { selectByName, type Selection } from "../export/selection";
import { choice, type Arguments } from "../flags";
import type { Terminal } from "../terminal";
import type { ExportFlag } from "../usage";

export async function exportObjects(args: Arguments<ExportFlag>, terminal: Terminal): Promise<number> {
  const format = choice("output", args.get("output") ?? "yaml", Object.keys(FORMATS) as Format[]);
  const request = parseRequest(args);
  const isNamed = "names" in request;
  const selection = await select(request, args, terminal);
  const { secrets, urns } = selection;
  const { exported, refusals } = await exportAll(selection, format, terminal);
  // What is named is wanted whole. A selection is still of use without one of its objects.
  if (isNamed && refusals.length > 0) throw new CommandError([...refusals, "Nothing was exported."].join("\n"));

  const kubectlFlags = (["kubeconfig", "context"] as const).flatMap((flag) =>
    args.has(flag) ? [`--${flag}`, args.get(flag) ?? ""] : [],
  );
  const { text, notes } = FORMATS[format](exported, { secrets, isNamed, kubectlFlags, urns });
  const errors = [...selection.errors, ...refusals];
  terminal.print(text);
  const lines = [
    ...(isNamed
      ? []
      : [exported.length > 0 ? `Exported ${plural(exported.length, "object")}.` : "Found nothing to export."]),
    ...selection.notes,
    ...exported.flatMap((result) => warningsOf(result, secrets)).map((warning) => `warning: ${warning}`),
    ...notes,
    ...[...new Set(errors)].map((error) => `error: ${error}`),
    ...(errors.length > 0 && exported.length > 0 ? ["error: The export is incomplete."] : []),
  ];
  for (const line of lines) terminal.tell(`${escapeText(line)}\n`);
  return errors.length > 0 ? EXIT.error : EXIT.ok;
}

function select(request: Request, args: Arguments<ExportFlag>, terminal: Terminal): Promise<Selection> {
  if ("names" in request) return selectByName(request.names, args);
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- An export by name loads no judge of creators.
  const { selectBySearch } = require("../export/search") as typeof import("../export/search");
  return selectBySearch(request.kinds, args, terminal);
}

async function exportAll({ objects, secrets }: Selection, format: Format, terminal: Terminal) {
  let snapshot: Snapshot | undefined;
  const attempt = async (cluster: Cluster, live: KubeObject): Promise<{ result?: Export; refusals: string[] }> => {
    try {
      const result = await exportObject(cluster, live, (snapshot ??= new Snapshot(cluster)), purposeOf(live, format));
      return { result, refusals: refusalsOf(result, secrets) };
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      return { refusals: [`${describeRef(refOf(live))} could not be exported. ${secrets.mask(error.message)}`] };
    }
  };
  terminal.progress(`Exporting ${plural(objects.length, "object")}...`);
  const attempts = await Promise.all(
    objects.map(async ({ cluster, live }) => ({ live, ...(await attempt(cluster, live)) })),
  );
  return {
    exported: attempts.flatMap(({ live, result, refusals }) =>
      result && refusals.length === 0 ? { ...result, live } : [],
    ),
    refusals: attempts.flatMap(({ refusals }) => refusals),
  };
}

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../../cluster/errors";
import { withValuesAt } from "../../kube/draft";
import { isFields, valueAt, type Fields, type Location } from "../../kube/object";
import { hasUnknowns, UNKNOWN, unknownLocations } from "../../kube/unknown";
import { sourcesOf } from "../../pulumi/outputs";
import { readProps } from "../../pulumi/props";
import { currentRun, isMocked, warnOn } from "../../pulumi/run";
import { urnOf } from "../../pulumi/urns";
import { escapeLines } from "../../report/escape";
import { SecretSet } from "../../secrets/secret-set";
import type { Problems } from "../../validation/problems";
import { checksum } from "../common/checksums";
import { chartMembers, STAND_IN } from "./chart-objects";
import type { OperatorContext } from "./context";
import { template, templateOptions } from "./helm-template";
import type { Member } from "./members";
import { renderingsOf, type Renderings } from "./renderings";

const GUESSED =
  "The chart is rendered with stand-ins for values that are not known yet, so pulumi up may create, change or keep " +
  "other objects than this preview shows.";
const NOT_PREVIEWED =
  "So this preview lacks the chart's objects, and shows those that are deployed as deleted. pulumi up renders the " +
  "chart, and deletes only what it no longer has.";

/** The values with each unknown one replaced, or left out for `undefined`. */
function guessed(values: unknown, standIn: string | undefined): unknown {
  if (values === UNKNOWN) return {};
  const changes = unknownLocations(values).map((at) => [at, standIn] as const);
  return withValuesAt(values, changes.reverse());
}

/** Undefined where the provider is not known yet. */
async function render(parent: pulumi.Resource, options: Fields, values: unknown, secrets: Location[]) {
  const renderWith = (standIn: string | undefined) =>
    renderingsOf((given) => template(parent, options, guessed(given, standIn)), values, secrets);
  // A stand-in is text, which a chart may refuse.
  return hasUnknowns(values) ? renderWith(STAND_IN).catch(() => renderWith(undefined)) : renderWith(undefined);
}

function digestOfFiles(path: string): string {
  const names = statSync(path).isDirectory() ? readdirSync(path, { recursive: true, encoding: "utf8" }) : [""];
  const files = names.filter((name) => !/(^|[\\/])\./.test(name)).map((name) => join(path, name));
  const hash = createHash("sha256");
  for (const file of files.sort()) if (statSync(file).isFile()) hash.update(readFileSync(file));
  return hash.digest("hex");
}

/** The chart's objects. Undefined, with a warning, in a preview that cannot render it. */
export async function renderChart(context: OperatorContext, problems: Problems): Promise<Member[] | undefined> {
  const { component, args } = context;
  const giveUp = async (why: string): Promise<undefined> => {
    // An update that went on would delete the operator.
    if (pulumi.runtime.isDryRun() || isMocked()) await warnOn(component, `${why} ${NOT_PREVIEWED}`);
    else problems.add("", why);
  };
  const given = await readProps({ chart: args.chart, namespace: args.namespace });
  const chart = typeof given.values.chart === "string" ? { path: given.values.chart } : given.values.chart;
  if (!isFields(chart) || hasUnknowns({ ...chart, values: undefined })) return giveUp("The chart is not known yet.");

  const namespace = given.values.namespace === UNKNOWN ? STAND_IN : String(given.values.namespace);
  const options = templateOptions(chart, args.name ?? context.name, namespace);
  const values = chart.values ?? {};
  const places = given.secrets.flatMap(([top, key = "values", ...at]) =>
    top === "chart" && key === "values" ? [at] : [],
  );
  const secrets = places.map((at) => valueAt(values, at));
  const isGuess = hasUnknowns(given.values);
  // What the chart asks of the cluster may come with the component's `dependsOn`.
  await urnOf(component);

  let renderings: Renderings | undefined;
  try {
    renderings = await render(component, options, values, places);
  } catch (error) {
    const cause = currentRun().secrets.mask(messageOf(error), SecretSet.ofValues([secrets, chart.password]));
    if (isGuess) return giveUp(`The chart cannot be rendered without values that are not known yet (${cause}).`);
    problems.add("chart", `cannot be rendered: ${escapeLines(cause)}`);
    return undefined;
  }
  const lack = isMocked() ? "the mocks give no result for kubernetes:helm:template" : "its provider is not known yet";
  if (!renderings) return giveUp(`The chart cannot be rendered, since ${lack}.`);
  if (isGuess) await warnOn(component, GUESSED);
  // An empty chart, as from a value that turns it off by mistake, would otherwise delete all that it used to have.
  else if (renderings.objects.length === 0)
    problems.add("chart", "renders no objects. Check its values, or remove it.");

  const files = typeof options.path === "string" ? digestOfFiles(options.path) : [chart.name, chart.version];
  const members = chartMembers(renderings, { namespace, secrets, digest: checksum([files, values]) }, problems);
  const dependsOn = sourcesOf(args.chart);
  return members.map((member) => ({ ...member, options: { dependsOn } }));
}

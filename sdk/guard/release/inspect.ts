import type * as pulumi from "@pulumi/pulumi";
import { today } from "../../check/judge-input";
import { messageOf } from "../../cluster/errors";
import { readStoredRelease, type ReleaseOptions } from "../../helm/release";
import { secretsAmong, secretValuesIn, type StoredRelease } from "../../helm/stored-release";
import { releaseRef } from "../../kube/helm";
import { field, listAt, textAt } from "../../kube/object";
import { AUTONAMED_RELEASE } from "../../kube/pulumi-provider";
import { readProps } from "../../pulumi/props";
import type { ClusterDestination } from "../../pulumi/providers";
import { currentRun } from "../../pulumi/run";
import { shareMarked } from "../../secrets/collect";
import { sayOnce } from "../log";
import { otherCluster } from "../messages";
import { guardRun } from "../run";
import type { StackState } from "../state";
import { notChecked, reviewRelease, stopFor, type ReleaseReview } from "./review";
import { Stashes } from "./stash";
import { releaseIn } from "./stored";

/** Checks a `helm.v3.Release` and its objects, and plans their repair. The Release's inputs pass on as they are. */
export async function inspectRelease(
  args: pulumi.ResourceTransformArgs,
  urn: string,
): Promise<pulumi.ResourceTransformResult | undefined> {
  const { aliases, hooks, log } = currentRun();
  const state = await guardRun().state();
  if (!state) {
    if (guardRun().mode() !== "off")
      sayOnce("warn", notChecked(`Release ${args.name}`, "the state could not be read."));
    return undefined;
  }
  const storedUrn = (await aliases.storedUrnOf(urn, (it) => state.resources.has(it))) ?? urn;
  const stored = releaseIn(state.resources.get(storedUrn));
  const review = stored && guardRun().mode() !== "off" ? await reviewStored(args, urn, stored, state) : undefined;
  await log.flush();

  await currentRun().part(Stashes).register(urn, storedUrn, state, review?.step);
  if (!review?.beforeUpgrade) return undefined;
  const beforeUpdate = [...(args.opts.hooks?.beforeUpdate ?? []), hooks.add("beforeUpdate", urn, review.beforeUpgrade)];
  return { props: args.props, opts: { ...args.opts, hooks: { ...args.opts.hooks, beforeUpdate } } };
}

async function reviewStored(
  args: pulumi.ResourceTransformArgs,
  urn: string,
  inState: StoredRelease,
  state: StackState,
): Promise<ReleaseReview | undefined> {
  const destination = await currentRun().providers.destinationOf(args.opts.provider);
  if (destination.is === "not known yet")
    sayOnce("info", `Release ${args.name} is not checked for drift: its cluster is not known yet.`);
  if (destination.is !== "cluster") return undefined;
  const stored = await withProgram(inState, args, urn, destination);
  if (!stored) return undefined;
  const ref = releaseRef(stored);
  try {
    const checker = guardRun().checkerFor(await destination.connect());
    const { ignore = [] } = guardRun().settings();
    const options: ReleaseOptions = { ignore, today: today(), secrets: currentRun().secrets, isInUpdate: true };
    const release = await readStoredRelease(stored, guardRun().storageOf(checker.cluster), options);
    const isOwnName = release.newest !== undefined && AUTONAMED_RELEASE.test(stored.name) && args.props.name == null;
    if (isOwnName || !(await guardRun().proof.fails(state, destination, checker.snapshot)))
      return await reviewRelease({ release, stored, checker, options });
    const message = otherCluster(ref, checker.cluster.server);
    if (guardRun().mode() === "fail") return stopFor(ref, message);
    return void sayOnce("warn", message);
  } catch (error) {
    const failure = notChecked(`Release ${args.name}`, currentRun().secrets.mask(messageOf(error)));
    if (guardRun().mode() === "fail" && !destination.mayBeUnreachable) return stopFor(ref, failure);
    return void sayOnce("warn", failure);
  }
}

/** With what only the running program says. Undefined if it now means another release, or may. */
async function withProgram(
  stored: StoredRelease,
  { props, opts }: pulumi.ResourceTransformArgs,
  urn: string,
  destination: ClusterDestination,
): Promise<StoredRelease | undefined> {
  const { secretInputs, secrets: shared } = currentRun();
  const read = await readProps(props);
  const { name, namespace = destination.namespace, values } = read.values;
  if ((name || stored.name) !== stored.name || (namespace || stored.namespace) !== stored.namespace) return undefined;
  const marked = await secretInputs.narrow(urn, read);
  for (const location of marked) shareMarked(shared, read.values, location);
  const isWhole =
    listAt(read.values, "valueYamlFiles").length === 0 && typeof field(read.values, "values") !== "symbol";
  return {
    ...stored,
    secrets: secretsAmong(stored, { values, secrets: secretValuesIn(marked) }),
    ignoreChanges: opts.ignoreChanges ?? [],
    protect: opts.protect === true,
    driver: destination.helmDriver,
    program: { version: textAt(read.values, "version"), values, isWhole },
  };
}

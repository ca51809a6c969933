import type * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../../cluster/errors";
import { readStoredRelease } from "../../helm/release";
import { secretsOfDeployed, secretValuesIn, type StoredRelease } from "../../helm/stored-release";
import { releaseRef } from "../../kube/helm";
import { field, listAt, textAt, withValueAt } from "../../kube/object";
import { AUTONAMED_RELEASE } from "../../kube/pulumi-provider";
import { readProps } from "../../pulumi/props";
import type { ClusterDestination } from "../../pulumi/providers";
import { currentRun } from "../../pulumi/run";
import { shareMarked } from "../../secrets/collect";
import { sayOnce } from "../log";
import { otherCluster } from "../messages";
import { warnOfExpiredRules } from "../rule-warnings";
import { guardRun } from "../run";
import { isPatch, type StackState } from "../state";
import { ReleaseObjects } from "./objects";
import { warningOfResets } from "./resets";
import { notChecked, reviewRelease, type GuardedRelease } from "./review";
import { Stashes } from "./stash";
import { planFailure, planRelease, type ReleasePlan } from "./step";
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
  const inspected = stored && guardRun().mode() !== "off" ? await inspectStored(args, urn, stored, state) : undefined;
  await log.flush();

  const { step, beforeUpgrade, noteObjects } = inspected ?? {};
  const { mayStart, done } = currentRun().part(Stashes).register(urn, storedUrn, state, step);
  noteObjects?.(done);
  await mayStart;
  if (!beforeUpgrade) return undefined;
  const beforeUpdate = [...(args.opts.hooks?.beforeUpdate ?? []), hooks.add("beforeUpdate", urn, beforeUpgrade)];
  return { props: args.props, opts: { ...args.opts, hooks: { ...args.opts.hooks, beforeUpdate } } };
}

interface Inspected extends ReleasePlan {
  /** @param repaired settles when the step is over */
  noteObjects?(repaired: Promise<unknown>): void;
}

async function inspectStored(
  args: pulumi.ResourceTransformArgs,
  urn: string,
  inState: StoredRelease,
  state: StackState,
): Promise<Inspected | undefined> {
  const destination = await currentRun().providers.destinationOf(args.opts.provider);
  if (destination.is === "not known yet")
    sayOnce("info", `Release ${args.name} is not checked for drift: its cluster is not known yet.`);
  if (destination.is !== "cluster") return undefined;
  const stored = await withProgram(inState, args, urn, destination);
  if (!stored) return undefined;
  const stopOrWarn = (stop: string, mayStop = true): Inspected | undefined =>
    guardRun().mode() === "fail" && mayStop
      ? planFailure([{ ref: releaseRef(stored), shown: "not checked", stop }])
      : void sayOnce("warn", stop);
  try {
    const checker = guardRun().checkerFor(await destination.connect());
    warnOfExpiredRules();
    const { ignore = [] } = guardRun().settings();
    const patches = state
      .objects()
      .filter(isPatch)
      .map(({ inputs, ref }) => withValueAt(inputs, ["metadata", "namespace"], ref.namespace));
    const options = { ignore, today: guardRun().now, secrets: currentRun().secrets, isInUpdate: true, patches };
    const release = await readStoredRelease(stored, guardRun().storageOf(checker.cluster), options);
    const isOwnName = release.newest !== undefined && AUTONAMED_RELEASE.test(stored.name) && args.props.name == null;
    if (!isOwnName && (await guardRun().proof.isDisproven(state, destination, checker.snapshot)))
      return stopOrWarn(otherCluster(releaseRef(stored), checker.cluster.server));
    return await planFor({ release, stored, checker, options });
  } catch (error) {
    const cause = currentRun().secrets.mask(messageOf(error));
    return stopOrWarn(notChecked(`Release ${args.name}`, cause), !destination.mayBeUnreachable);
  }
}

async function planFor(guarded: GuardedRelease): Promise<Inspected> {
  const { release, checker } = guarded;
  const { items, checked } = await reviewRelease(guarded);
  const plan = planRelease(guarded, items, warningOfResets(checked, checker));
  const created = new Set(
    items.flatMap(({ object, isMissing, stop }) => (plan.step && isMissing && !stop ? [object] : [])),
  );
  const objects = currentRun().part(ReleaseObjects);
  const noteObjects = (repaired: Promise<unknown>): void => {
    for (const { object } of release.entry.status === "unchecked" ? [] : release.declarations)
      objects.note(checker.cluster, object, { isCreated: created.has(object) }, repaired);
  };
  return { ...plan, noteObjects };
}

/** With what only the running program says. Undefined if it now means another release. */
async function withProgram(
  stored: StoredRelease,
  { props, opts }: pulumi.ResourceTransformArgs,
  urn: string,
  destination: ClusterDestination,
): Promise<StoredRelease | undefined> {
  const { secretInputs, secrets: shared } = currentRun();
  const read = await readProps(props);
  const { name, namespace = destination.namespace, values } = read.values;
  // What a preview does not know yet is most often the same again, and the update must plan as the preview did.
  const differs = (given: unknown, kept: string): boolean =>
    typeof given === "string" && given !== "" && given !== kept;
  if (differs(name, stored.name) || differs(namespace, stored.namespace)) return undefined;
  const marked = await secretInputs.narrow(urn, read);
  for (const location of marked) shareMarked(shared, read.values, location);
  const isWhole =
    listAt(read.values, "valueYamlFiles").length === 0 && typeof field(read.values, "values") !== "symbol";
  return {
    ...stored,
    secrets: secretsOfDeployed(stored, { values, secrets: secretValuesIn(marked) }),
    ignoreChanges: opts.ignoreChanges ?? [],
    protect: opts.protect === true,
    driver: destination.helmDriver,
    program: { version: textAt(read.values, "version"), values, isWhole },
  };
}

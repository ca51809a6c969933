import * as pulumi from "@pulumi/pulumi";
import { failingFast } from "../../pulumi/failing-fast";
import { resolveOutputs, unknownValue } from "../../pulumi/outputs";
import { clusterOf, warnOn } from "../../pulumi/run";
import { urnOf } from "../../pulumi/urns";
import { Problems } from "../../validation/problems";
import { checkArguments } from "../common/arguments";
import { providerOf } from "../common/children";
import type { OperatorApplicationArgs } from "./args";
import type { OperatorContext } from "./context";
import { createChildren } from "./create-children";
import { listingOf, type Listing } from "./listing";
import { keyOf, loadMembers } from "./members";
import { unwatched, type Plan } from "./plan";
import { operatorApplicationCheck } from "./validate";

interface Registered {
  ready: pulumi.Resource;
  crds: string[];
}

/** An operator with its CRDs and its resources, installed in order in one run and removed in the opposite order. */
export class OperatorApplication extends pulumi.ComponentResource {
  /**
   * For `dependsOn`: the moment when the operator runs and its CRDs are established. What depends on it is also
   * deleted while the operator still runs.
   */
  readonly ready: pulumi.Output<pulumi.Resource>;
  /** The names of the bundled and the installed CRDs. It resolves at the same moment as `ready`. */
  readonly crds: pulumi.Output<string[]>;
  /** The operator's namespace. */
  readonly namespace: pulumi.Output<string>;
  readonly #registered: Promise<Registered>;

  constructor(name: string, args: OperatorApplicationArgs, opts?: pulumi.ComponentResourceOptions) {
    super("plumbline:index:OperatorApplication", name, {}, opts);
    const subject = `OperatorApplication ${JSON.stringify(name)}`;
    const checked = checkArguments(subject, args, operatorApplicationCheck(name), { keepPromises: true });
    const cluster = () => urnOf(this).then(() => clusterOf(providerOf(this)));
    const context: OperatorContext = { component: this, name, subject, args: checked, cluster };
    const problems = new Problems(subject);
    const listing = listingOf(context, loadMembers(checked, problems), problems);
    this.#registered =
      listing instanceof Promise
        ? failingFast(async () => register(context, await listing))
        : Promise.resolve(register(context, listing));

    const whenReady = <T>(value: (registered: Registered) => T) =>
      pulumi.output(this.#registered.then((it) => it.ready.urn.apply(() => value(it)))) as pulumi.Output<T>;
    this.ready = whenReady(({ ready }) => ready);
    this.crds = whenReady(({ crds }) => crds);
    this.namespace = pulumi.output(checked.namespace);
    this.registerOutputs({ crds: this.crds, namespace: this.namespace });
  }

  /** Pulumi waits for this before it looks for the children that `dependsOn: component` stands for. */
  protected override async initialize(): Promise<void> {
    // The base class calls it before this class's constructor has run.
    await Promise.resolve();
    await this.#registered;
  }
}

function register(context: OperatorContext, listing: Listing): Registered {
  const ready = createChildren(context, listing.plan, listing.revisions);
  void warnOfUnwatched(context, listing.plan);
  return { ready, crds: listing.isComplete ? listing.plan.crds.map((crd) => crd.name) : unknownValue() };
}

async function warnOfUnwatched({ args, component }: OperatorContext, planned: Plan): Promise<void> {
  for (const member of unwatched(planned, args, (await resolveOutputs(args.namespace)).known)) {
    const object = `${member.manifest.kind} ${keyOf(member)}`;
    await warnOn(component, `${member.source}: ${object} is in a namespace that is not in watchNamespaces.`);
  }
}

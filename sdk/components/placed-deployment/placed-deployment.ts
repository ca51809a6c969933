import * as pulumi from "@pulumi/pulumi";
import { failingFast } from "../../pulumi/failing-fast";
import { unknownOutput } from "../../pulumi/outputs";
import { checkArguments } from "../common/arguments";
import type { PlacedDeploymentArgs } from "./args";
import { createChildren } from "./children";
import type { Placement } from "./place";
import { placedDeploymentCheck } from "./validate";

/** A Deployment whose replicas are divided among clusters, by the scheduling policy and the placement annotations. */
export class PlacedDeployment extends pulumi.ComponentResource {
  /** Replicas, by each cluster that has a Deployment. It is empty with `karmada`, which divides them itself. */
  readonly split: pulumi.Output<Record<string, number>>;
  /** Why each of the other clusters was left out. */
  readonly excluded: pulumi.Output<Record<string, string>>;
  readonly #placed: Promise<Placement | undefined>;

  constructor(name: string, args: PlacedDeploymentArgs, opts?: pulumi.ComponentResourceOptions) {
    super("plumbline:index:PlacedDeployment", name, {}, opts);
    const subject = `PlacedDeployment ${JSON.stringify(name)}`;
    const checked = checkArguments<PlacedDeploymentArgs>(subject, args, placedDeploymentCheck, { keepPromises: true });

    this.#placed = failingFast(() => createChildren(this, subject, name, checked));
    const placement = pulumi.output(this.#placed.then((placed) => placed ?? unknownOutput<Placement>()));
    this.split = placement.apply(({ split }) => split);
    this.excluded = placement.apply(({ excluded }) => excluded);
    this.registerOutputs({ split: this.split, excluded: this.excluded });
  }

  /** Pulumi waits for this before it lists the children that `dependsOn` this component stands for. */
  protected override async initialize(): Promise<void> {
    // The base class calls it before the constructor's own body has run.
    await Promise.resolve();
    if (#placed in this) await this.#placed;
  }
}

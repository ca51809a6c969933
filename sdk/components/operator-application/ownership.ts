import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { changeAt } from "../../pulumi/inputs";
import { unknownValue } from "../../pulumi/outputs";
import { childOptions } from "../common/children";
import { manifestChild } from "../common/manifest-child";
import type { ApplicationArgs, OperatorManifest } from "./args";
import type { OperatorContext } from "./context";
import type { Plan, Planned } from "./plan";
import {
  APPLICATION_LABEL,
  mayBeOwned,
  ownerReference,
  renderApplication,
  renderAssembled,
} from "./render-application";

/** The Application object, and its ownership of the members. It is created before them, since they need its UID. */
export class Ownership {
  readonly resource: pulumi.Resource;
  private readonly name: string;
  private readonly uid: pulumi.Output<unknown>;

  constructor(
    private readonly context: OperatorContext,
    private readonly args: ApplicationArgs,
    plan: Plan,
    dependsOn: pulumi.Resource[],
  ) {
    this.name = context.args.name ?? context.name;
    const kinds = plan.members.filter(({ namespaced }) => namespaced !== false).map(({ manifest }) => manifest);
    const manifest = renderApplication(this.name, context.args.namespace, args, kinds);
    const child = manifestChild(context.component, context.name, manifest, {
      dependsOn,
      ignoreChanges: ["spec.assemblyPhase"],
    });
    this.resource = child;
    // A preview gives a made-up UID for a new object, whose ID is unknown, and none where it skips the dry run.
    this.uid = pulumi.all([child.id, child.metadata]).apply(([, { uid }]) => uid ?? unknownValue<string>());
  }

  /**
   * The member's manifest with the Application's label and, where that is legal, its owner reference. The garbage
   * collector takes an owner in another namespace for a deleted one, and deletes the object.
   * @param namespaced undefined where even the cluster cannot tell
   */
  withOwner(
    member: Planned,
    manifest: OperatorManifest,
    namespaced: pulumi.Input<boolean | undefined>,
  ): OperatorManifest {
    if (namespaced === false) return manifest;
    const labelled = changeAt(manifest, ["metadata", "labels", APPLICATION_LABEL], () => this.name);
    if (!mayBeOwned(member, this.args)) return labelled;
    const own = this.context.args.namespace;
    return changeAt(labelled, ["metadata", "ownerReferences"], (given) =>
      pulumi.all([namespaced, member.manifest.metadata.namespace ?? own, own]).apply(([legal, where, home]) => {
        if (legal !== true || where !== home) return given;
        return [...(Array.isArray(given) ? (given as unknown[]) : []), ownerReference(this.name, this.uid)];
      }),
    );
  }

  /** Moves the assembly phase from Pending to Succeeded once everything is there. */
  assembled(dependsOn: pulumi.Resource[]): void {
    const { component, name, args } = this.context;
    const patch = renderAssembled(this.name, args.namespace);
    // There is nothing to undo on removal: the Application itself goes a moment later.
    const options = childOptions(component, { dependsOn, retainOnDelete: true });
    new k8s.apiextensions.CustomResourcePatch(`${name}-assembled`, patch, options);
  }
}

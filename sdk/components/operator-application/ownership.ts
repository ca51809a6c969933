import * as pulumi from "@pulumi/pulumi";
import { changeAt } from "../../pulumi/inputs";
import { unknownValue } from "../../pulumi/outputs";
import type { ApplicationArgs, OperatorManifest } from "./args";
import { applicationName, assembledPatch, PHASE } from "./assembly";
import type { OperatorContext } from "./context";
import { expires, runsOnce } from "./kinds";
import { objectChild } from "./object-child";
import type { Plan, Planned } from "./plan";
import { APPLICATION_LABEL, mayBeOwned, ownerReference, renderApplication } from "./render-application";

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
    this.name = applicationName(context);
    // A Job or a Pod that may be gone by the next run would make an update of the Application.
    const passes = ({ manifest, hook }: Planned) => expires(manifest) || (hook !== undefined && runsOnce(manifest));
    const kinds = plan.members.filter((it) => it.namespaced !== false && !passes(it)).map(({ manifest }) => manifest);
    const manifest = renderApplication(this.name, context.args.namespace, args, kinds);
    const child = objectChild(context, context.name, manifest, { dependsOn, ignoreChanges: [PHASE] });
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

  /** Makes the assembly phase Succeeded once everything is there. */
  assembled(dependsOn: pulumi.Resource[]): void {
    assembledPatch(this.context, dependsOn);
  }
}

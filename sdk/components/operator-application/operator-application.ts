import * as pulumi from "@pulumi/pulumi";
import { resolveOutputs } from "../../pulumi/outputs";
import { clusterOf, warnOn } from "../../pulumi/run";
import { urnOf } from "../../pulumi/urns";
import { Problems } from "../../validation/problems";
import { checkArguments } from "../common/arguments";
import { providerOf } from "../common/children";
import type { OperatorApplicationArgs } from "./args";
import type { OperatorContext } from "./context";
import { crdGate } from "./crd-gate";
import { OPERATOR_STAGES, RESOURCE_STAGES, type Stage } from "./kinds";
import { memberChild } from "./member-child";
import { keyOf, loadMembers } from "./members";
import { Ownership } from "./ownership";
import { plan, unwatched, type Plan } from "./plan";
import { operatorApplicationCheck } from "./validate";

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

  constructor(name: string, args: OperatorApplicationArgs, opts?: pulumi.ComponentResourceOptions) {
    super("plumbline:index:OperatorApplication", name, {}, opts);
    const subject = `OperatorApplication ${JSON.stringify(name)}`;
    const checked = checkArguments(subject, args, operatorApplicationCheck(name), { keepPromises: true });
    const problems = new Problems(subject);
    const planned = plan(loadMembers(checked, problems), checked, checked.name ?? name, problems);
    problems.throwIfAny();

    const cluster = () => urnOf(this).then(() => clusterOf(providerOf(this)));
    const context: OperatorContext = { component: this, name, subject, args: checked, cluster };
    const gate = createChildren(context, planned);
    void warnOfUnwatched(context, planned);

    this.ready = gate.urn.apply(() => gate);
    this.crds = gate.urn.apply(() => planned.crds.map((crd) => crd.name));
    this.namespace = pulumi.output(checked.namespace);
    this.registerOutputs({ crds: this.crds, namespace: this.namespace });
  }
}

/** Gives the gate between the operator and its resources. */
function createChildren(context: OperatorContext, planned: Plan): pulumi.Resource {
  // Each child depends on all earlier ones, not only the last stage: Pulumi orders deletions by direct edges alone.
  let earlier: pulumi.Resource[] = [];
  let owner: Ownership | undefined;
  const create = (stage: Stage) => {
    const members = planned.members.filter((member) => member.stage === stage);
    earlier = [...earlier, ...members.map((member) => memberChild(context, planned, member, earlier, owner))];
  };

  for (const stage of OPERATOR_STAGES) {
    create(stage);
    if (stage === "namespaces" && context.args.application) {
      owner = new Ownership(context, context.args.application, planned, earlier);
      earlier = [...earlier, owner.resource];
    }
  }
  const gate = crdGate(context, planned, earlier);
  earlier = [...earlier, gate];
  RESOURCE_STAGES.forEach(create);
  owner?.assembled(earlier);
  return gate;
}

async function warnOfUnwatched({ args, component }: OperatorContext, planned: Plan): Promise<void> {
  for (const member of unwatched(planned, args, (await resolveOutputs(args.namespace)).known)) {
    const object = `${member.manifest.kind} ${keyOf(member)}`;
    await warnOn(component, `${member.source}: ${object} is in a namespace that is not in watchNamespaces.`);
  }
}

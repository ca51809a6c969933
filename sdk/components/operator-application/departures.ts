import * as pulumi from "@pulumi/pulumi";
import type { StoredResource } from "../../guard/state";
import { isCrd } from "../../kube/kinds";
import { describeRef, field, groupKind } from "../../kube/object";
import { kindOfResource } from "../../kube/pulumi-provider";
import { isRegistered, possibleParents } from "../../pulumi/declared";
import { failAtEnd, hostOfRun } from "../../pulumi/host";
import { resolveOutputs } from "../../pulumi/outputs";
import { programResources } from "../../pulumi/program-resources";
import { currentRun, isMocked } from "../../pulumi/run";
import { partsOfUrn, urnOf } from "../../pulumi/urns";
import type { OperatorContext } from "./context";
import { containsData, isWorkload } from "./kinds";
import { lossIn } from "./namespace-contents";
import { COMPONENT_TYPE, storedChildren, type StoredChildren } from "./stored-children";
import { successionOf } from "./succession";

// The engine deletes what the program has not registered, once the program has ended well. So only at its end is it
// known what is about to be deleted, and a failure there still prevents it.

/** A resource of this run. */
interface Registered {
  urn: string;
  /** Under which the state has it. */
  storedUrn: string | undefined;
  uid: unknown;
}

/** A stored resource that the program no longer has. */
interface Departure {
  stored: StoredResource;
  children: StoredChildren;
  /** The component that it was a child of, if that is still in the program. */
  context: OperatorContext | undefined;
  /** A resource of this run that has the same object. */
  successor: Registered | undefined;
  /** The UIDs of the objects that leave its component along with it. */
  leaving: Set<string | undefined>;
}

const isNamespace = ({ ref }: StoredResource): boolean => groupKind(ref) === "Namespace";

/** The state does not show `retainOnDelete`, so this goes by what the component would have set. */
function mayDelete({ stored, children, context }: Departure): boolean {
  const component = children.componentOf(stored.urn);
  if (component === undefined || isWorkload(stored.ref)) return true;
  const keepsNamespaces = children.keepsNamespaces(component);
  // 0.1 did not record it.
  const keepData = children.keepDataOf(component) ?? (keepsNamespaces ? undefined : context?.args.keepData);
  const isKept = keepData ?? (isNamespace(stored) && keepsNamespaces);
  return children.isCreatorsChild(stored) && !isKept;
}

function stillListed({ stored, children, successor }: Departure): string | undefined {
  const isOurs = children.componentOf(stored.urn) !== undefined;
  if (!successor || !(isOurs || partsOfUrn(successor.urn).parentType.endsWith(COMPONENT_TYPE))) return undefined;
  const { name } = partsOfUrn(successor.urn);
  const ways = [
    ...(successor.storedUrn ? [] : [`give ${name} the option aliases: ["${stored.urn}"]`]),
    ...(isOurs && containsData(stored.ref) ? ["deploy keepData: true first, and move it in the next run"] : []),
    `run pulumi state delete '${stored.urn}'`,
  ];
  return `would be deleted with its old resource, though ${name} still has it. To keep it, ${ways.join(", or ")}.`;
}

async function containsOthers({ stored, context, leaving }: Departure): Promise<string | undefined> {
  const cluster = isNamespace(stored) && context?.args.keepData !== false ? await context?.cluster() : undefined;
  const loss = cluster && (await lossIn(cluster, stored.ref.name, leaving));
  return (
    loss &&
    `may be deleted with its old resource, and ${loss}. To keep it, deploy keepData: true first, and take it out of ` +
      "the list in the next run. To delete it with all that is in it, set keepData: false."
  );
}

async function registeredOfKinds(
  kinds: Set<string>,
  children: StoredChildren,
  asker: pulumi.Resource,
): Promise<Registered[]> {
  const { aliases } = currentRun();
  const resources = programResources(asker).filter((resource) => {
    const kind = kindOfResource(pulumi.resourceType(resource), undefined);
    return !kind.partial && kinds.has(groupKind(kind));
  });
  for (const resource of resources) aliases.note(resource);
  return Promise.all(
    resources.map(async (resource) => {
      const [urn, metadata] = await Promise.all([urnOf(resource), resolveOutputs(field(resource, "metadata"))]);
      const storedUrn = await aliases.storedUrnOf(urn, (candidate) => children.state.resources.has(candidate));
      return { urn, storedUrn, uid: field(metadata.known, "uid") };
    }),
  );
}

/** The children of the Kubernetes provider's components come back to the program as outputs. Other plugins' need not. */
async function isInPlugin(urn: string, asker: pulumi.Resource): Promise<boolean> {
  const isOpaque = (parent: pulumi.Resource): boolean => !pulumi.resourceType(parent).startsWith("kubernetes:");
  return possibleParents(urn, asker).some(isOpaque) && isRegistered(urn);
}

async function departuresOf(contexts: OperatorContext[], children: StoredChildren): Promise<Departure[]> {
  const [first] = contexts;
  if (!first) return [];
  const watched = children.objects.filter(({ ref }) => containsData(ref) || isCrd(ref) || isWorkload(ref));
  const registered = await registeredOfKinds(
    new Set(watched.map(({ ref }) => groupKind(ref))),
    children,
    first.component,
  );
  const staying = new Set(registered.map(({ storedUrn }) => storedUrn));
  const byUid = new Map(registered.map((it) => [it.uid, it]));
  const byComponent = new Map<string | undefined, OperatorContext>();
  for (const context of contexts) {
    for (const urn of await children.urnsOf(context.component)) byComponent.set(urn, context);
  }
  const leavingOf = (context: OperatorContext | undefined): Departure["leaving"] => {
    const kept = new Set(context && successionOf(context).stored());
    const former = context
      ? children.objects.filter((it) => byComponent.get(children.componentOf(it.urn)) === context)
      : [];
    return new Set(former.filter((it) => !kept.has(it)).map(({ uid }) => uid));
  };
  const departures = watched
    .filter(({ urn }) => !staying.has(urn))
    .map((stored) => {
      const context = byComponent.get(children.componentOf(stored.urn));
      const successor = stored.uid ? byUid.get(stored.uid) : undefined;
      return { stored, children, context, successor, leaving: leavingOf(context) };
    })
    .filter((it) => (it.context ?? it.successor) && mayDelete(it));
  const isElsewhere = await Promise.all(departures.map(({ stored }) => isInPlugin(stored.urn, first.component)));
  return departures.filter((_, index) => !isElsewhere[index]);
}

/** The run's components, which are checked together. */
class Departures {
  readonly contexts = new Set<OperatorContext>();

  constructor() {
    process.once("beforeExit", (code) => void (code === 0 && this.check()));
  }

  private async check(): Promise<void> {
    const children = await storedChildren();
    for (const departure of children ? await departuresOf([...this.contexts], children) : []) {
      const problem = stillListed(departure) ?? (await containsOthers(departure));
      if (problem === undefined) continue;
      const { log, secrets } = currentRun();
      failAtEnd();
      log.once("error", secrets.mask(`${describeRef(departure.stored.ref)} ${problem}`));
      await log.flush();
    }
  }
}

/** Fails the run before it deletes data, a CRD or an operator by mistake. A plugin or an inline program has no such end. */
export function checkDeparturesAtEnd(context: OperatorContext): void {
  if (!isMocked() && hostOfRun() === "program") currentRun().part(Departures).contexts.add(context);
}

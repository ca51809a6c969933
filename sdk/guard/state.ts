import { messageOf } from "../cluster/errors";
import type { Snapshot } from "../cluster/snapshot";
import type { StoredObject } from "../drift/stored/resource";
import { field, isKubeObject, refOf, textAt, type Fields, type KubeObject, type ObjectRef } from "../kube/object";
import { kindOfResource, PROVIDER_TYPE } from "../kube/pulumi-provider";
import { currentRun } from "../pulumi/run";
import { readStoredResources } from "../pulumi/stack-state";
import { typeOfUrn } from "../pulumi/urns";
import { openProperties, withoutProviderKeys } from "../sources/stack/properties";

/** A Kubernetes resource as the state has it. Its values are in the clear, and may be secret. */
export interface StoredResource extends StoredObject {
  urn: string;
  ref: ObjectRef;
  uid?: string;
}

export function isPatch({ urn, inputs }: StoredResource): boolean {
  return kindOfResource(typeOfUrn(urn), inputs).partial;
}

/** The stack's state from before this run. */
export class StackState {
  private readonly announced = new Set<Snapshot>();
  private readonly opened = new Map<string, StoredResource | undefined>();

  /** @param resources the `type` and `outputs` of every resource, by URN */
  constructor(readonly resources: ReadonlyMap<string, Fields>) {}

  /** Undefined, with a warning, if the engine does not give it. */
  static async read(): Promise<StackState | undefined> {
    const { log, secrets } = currentRun();
    try {
      return new StackState(await readStoredResources());
    } catch (error) {
      const cause = secrets.mask(messageOf(error).split("\n")[0] ?? "");
      log.once(
        "warn",
        `The stack's state could not be read, so Plumbline writes and repairs nothing in this run: ${cause}. ` +
          "It reports the drift of named objects, and masks only the secrets of resources that are registered so far.",
      );
      return undefined;
    }
  }

  /** The resource with this URN, or with one of its aliases. */
  async find(urn: string): Promise<StoredResource | undefined> {
    const stored = await currentRun().aliases.storedUrnOf(urn, (candidate) => this.resources.has(candidate));
    return stored === undefined ? undefined : this.open(stored);
  }

  objects(): StoredResource[] {
    return [...this.resources.keys()].flatMap((urn) => this.open(urn) ?? []);
  }

  /** Resources are registered one after another, but their objects are best read together. */
  announceTo(snapshot: Snapshot): void {
    if (!this.announced.has(snapshot)) snapshot.expect(this.objects().map(({ ref }) => ref));
    this.announced.add(snapshot);
  }

  /** Whether more than one resource has this object. */
  isShared({ metadata }: KubeObject): boolean {
    return this.objects().filter(({ uid }) => uid === metadata.uid).length > 1;
  }

  /** The default providers of several versions count as one. */
  hasSeveralProviders(): boolean {
    const urns = [...this.resources].flatMap(([urn, { type }]) => (type === PROVIDER_TYPE ? [urn] : []));
    return new Set(urns.map((urn) => urn.replace(/::default(_\d\w*)?$/, ""))).size > 1;
  }

  private open(urn: string): StoredResource | undefined {
    if (!this.opened.has(urn)) this.opened.set(urn, resourceFrom(urn, this.resources.get(urn)?.outputs));
    return this.opened.get(urn);
  }
}

function resourceFrom(urn: string, properties: unknown): StoredResource | undefined {
  const { value: inputs, secrets } = openProperties(field(properties, "__inputs"));
  if (!isKubeObject(inputs)) return undefined;
  const { value: outputs } = openProperties(withoutProviderKeys(properties));
  if (!isKubeObject(outputs)) return undefined;
  const fieldManager = textAt(properties, "__fieldManager");
  return { urn, ref: refOf(outputs), uid: outputs.metadata.uid, inputs, outputs, fieldManager, secrets };
}

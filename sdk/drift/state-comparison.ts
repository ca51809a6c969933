import { isDeepStrictEqual } from "node:util";
import { LocationIndex } from "../kube/location-index";
import { overlapsAny } from "../kube/locations";
import { once, remembered } from "../kube/lookup";
import { field, valueAt, type KubeObject, type Location } from "../kube/object";
import type { Schema } from "../kube/schema";
import { compare, type Difference } from "./compare/compare";
import { creatorOf } from "./creation/creator";
import { normalize } from "./declaration";
import { isForeign, ownersOf } from "./field-managers";
import { rememberedByPlace, samePlaceFinder, type Place } from "./same-place";
import {
  fingerprintOf,
  hashesIn,
  matchFingerprint,
  revisionOf,
  sealOf,
  type FingerprintMatch,
} from "./stored/fingerprint";
import { isOn, programsPart, storedFingerprint, storedManagers, type StoredObject } from "./stored/resource";

/** A program's resource, and what the state has of it. */
export interface LastDeployment {
  stored: StoredObject;
  /** The program's object as its fingerprint is taken, and the places that this leaves out. */
  fingerprinted: { declared: KubeObject; secrets: readonly Location[]; ignoreChanges: readonly string[] };
}

/** The program is compared with the stored inputs, the stored object (the outputs), and the live object. */
type Side = "inputs" | "outputs" | "live";

/** The facts from which history.ts tells what a program last said. Each is worked out when it is first needed. */
export class StateComparison {
  /** What the fingerprint of the last write says of each place. Undefined without one. */
  readonly fingerprintSays: FingerprintMatch | undefined;
  /** The same for a newer fingerprint on the live object, from an update that the state missed. */
  readonly missedUpdateSays: FingerprintMatch | undefined;
  private readonly fingerprint: string | undefined;
  /** False if the server refused the last write. The provider stores its inputs all the same. */
  private readonly isWritten: boolean;

  constructor(
    private readonly declared: KubeObject,
    private readonly live: KubeObject,
    private readonly schema: Schema,
    private readonly last: LastDeployment,
  ) {
    const { stored, fingerprinted } = last;
    const annotation = storedFingerprint(stored);
    const valueOn = ({ metadata }: KubeObject) => annotation && metadata.annotations?.[annotation.key];
    const match = (fingerprint: string | undefined) =>
      matchFingerprint(fingerprint, fingerprinted.declared, fingerprinted.secrets, fingerprinted.ignoreChanges);

    this.isWritten = isOn(stored.outputs, annotation) || isOn(live, annotation);
    this.fingerprint = this.isWritten ? annotation?.value : valueOn(stored.outputs);
    this.fingerprintSays = match(this.fingerprint);
    const isLiveNewer = revisionOf(valueOn(live)) > revisionOf(annotation?.value);
    this.missedUpdateSays = isLiveNewer ? match(valueOn(live)) : undefined;
  }

  readonly differences: Record<Side, () => Difference[]> = {
    inputs: once(() => this.fromInputs()),
    outputs: once(() => this.from(this.last.stored.outputs)),
    live: once(() => this.from(this.live)),
  };

  /** How one side differs from the program at a place. */
  at(side: Side, place: Place): Difference[] {
    const differences = this.differences[side]();
    return differences.length > 0 ? finderFor(differences)(place) : [];
  }

  isMissingFrom(side: Side, place: Place): boolean {
    return this.at(side, place).some(({ change }) => change === "removed");
  }

  isLiveAsStored(place: Place): boolean {
    const valuesIn = (side: Side): unknown[] => this.at(side, place).map(({ live }) => live);
    return isDeepStrictEqual(valuesIn("outputs"), valuesIn("live"));
  }

  /** Whether someone else had written this place by the time the object was stored. */
  readonly wasForeign = rememberedByPlace((place) =>
    this.at("outputs", place).some((it) => ownersOf(this.managers(), it).some(isForeign)),
  );

  /** Whether the place still has the value that the tool which deployed the object before its import gave it. */
  isAsImported(place: Place): boolean {
    const deployer = this.formerDeployer();
    const isDeployers = (difference: Difference): boolean => {
      const owners = difference.change === "changed" ? ownersOf(this.managers(), difference) : [];
      return owners.length > 0 && owners.every((owner) => owner === deployer);
    };
    return deployer !== undefined && this.at("outputs", place).some(isDeployers) && this.isLiveAsStored(place);
  }

  isSecret({ declaredAt }: Difference): boolean {
    return overlapsAny(declaredAt, this.last.fingerprinted.secrets);
  }

  /** An item whose name is secret shows a change as one item that is gone and another that is new. */
  mayBeSecret(difference: Difference): boolean {
    const { declaredAt } = difference;
    const isNewItem = declaredAt.at(-1) === -1;
    return this.isSecret(difference) || (isNewItem && this.removedSecrets().hasWithin(declaredAt.slice(0, -1)));
  }

  /** Whether the fingerprint has a seal of this edit: an update kept it, while the program said what it says now. */
  readonly isSealed = remembered(({ declaredAt, live }: Difference): boolean => {
    const uid = this.last.stored.outputs.metadata.uid ?? "";
    const seals = this.possibleSeals();
    return seals.size > 0 && seals.has(sealOf(valueAt(this.declared, declaredAt), live, uid));
  });

  private readonly managers = once(() => storedManagers(this.last.stored));

  /** An import that needs no update leaves no fingerprint, and leaves every field to the tool that created the object. */
  private readonly formerDeployer = once(() => {
    const { outputs, isImporting } = this.last.stored;
    const isOnlyImported = !this.fingerprintSays && !isImporting && this.managers().every(isForeign);
    return isOnlyImported ? creatorOf(outputs, this.managers()) : undefined;
  });

  private readonly removedSecrets = once(() =>
    byPlace(this.differences.inputs().filter((it) => it.change === "removed" && this.isSecret(it))),
  );

  /** A seal is slow to make, and can only be among the hashes that the program's own fingerprint lacks. */
  private readonly possibleSeals = once(() => {
    const { declared, secrets, ignoreChanges } = this.last.fingerprinted;
    const own = hashesIn(fingerprintOf(declared, secrets, ignoreChanges));
    return new Set([...hashesIn(this.fingerprint)].filter((hash) => !own.has(hash)));
  });

  private readonly outputsByPlace = once(() => byPlace(this.differences.outputs()));

  private from(object: KubeObject): Difference[] {
    return compare(this.declared, object, this.schema).filter(({ equivalence }) => equivalence === undefined);
  }

  private fromInputs(): Difference[] {
    const inputs = programsPart(normalize(this.last.stored.inputs, []).declared, this.declared);
    const refused = this.isWritten ? [] : this.differences.outputs().filter(({ change }) => change !== "added");
    return [...this.from(inputs).flatMap((it) => this.unlessPushedOut(it)), ...refused];
  }

  /**
   * A refresh cuts the stored lists by position, so a sidecar in front pushes the declared item out of the inputs.
   * The stored object still has that item, and stands in for them.
   */
  private unlessPushedOut(difference: Difference): Difference[] {
    const { change, declaredAt, atomicFrom, declared } = difference;
    const isKeyed = this.schema.isKnown ? atomicFrom === Infinity : field(declared, "name") != null;
    if (change !== "removed" || typeof declaredAt.at(-1) !== "number" || !isKeyed) return [difference];
    const inOutputs = this.outputsByPlace();
    const isInOutputs = inOutputs.around(declaredAt).every((it) => it.change === "reordered");
    return isInOutputs ? inOutputs.within(declaredAt) : [difference];
  }
}

const finderFor = remembered(samePlaceFinder<Difference>);

function byPlace(differences: readonly Difference[]): LocationIndex<Difference> {
  return new LocationIndex(differences, ({ declaredAt }) => declaredAt);
}

import type { Cluster } from "../cluster/cluster";
import { isFields, textAt, withValueAt, type Fields, type KubeObject, type Location } from "../kube/object";
import { escapeText } from "../report/escape";
import { maskedPlaces, redact } from "../secrets/redact-object";
import { SecretSet } from "../secrets/secret-set";
import type { Decision } from "./decision";
import { Denial, denialEvent, describeObject } from "./denial";
import { assumptionWarning, denialFor, dependenceOf, mayHoldMarker, warningFor, type Withheld } from "./masked-values";
import type { SchedulingPolicyOptions } from "./options";
import type { PolicyLookup } from "./policy-namespace";
import type { Policy } from "./rego/dependence";
import { SentSecrets } from "./sent-secrets";

/** One object that the policy is to decide. */
export interface Review {
  /** The resource's name in Pulumi. */
  name: string;
  object: KubeObject;
  secrets: readonly Location[];
  hasUnknowns: boolean;
  /** The clusters that it may be written to. One is undefined where it is not known, or there is none. */
  clusters(): Promise<(Cluster | undefined)[]>;
  /** More top-level fields for the engine's input. */
  context?: Fields;
  /** The decision chooses its clusters, so no option lets it pass over a masked label or annotation. */
  isPlaced?: boolean;
}

/** The annotations that the policy adds or changes, or "deferred" if a preview cannot decide yet. */
export type ReviewOutcome = Record<string, string> | "deferred";

/** The options, resolved. */
export interface Engine {
  ask(input: Fields): Promise<Decision>;
  policy(): Promise<Policy | Withheld>;
  lookup?: PolicyLookup;
  /** The cluster that has the policy namespace, where that is not the object's own. */
  host?(): Promise<Cluster | undefined>;
}

export interface Surroundings {
  /** Undefined while the options are not known. */
  engine(): Promise<Engine | undefined>;
  preview: boolean;
  /** Under mocks no cluster will ever be known, so there is nothing to wait for. */
  mocked: boolean;
  secrets?: SchedulingPolicyOptions["secrets"];
  secretsOfRun?: SecretSet;
  warn(message: string): void;
}

/** An object as it is put before the engine. */
interface Question {
  review: Review;
  real: KubeObject;
  shown: KubeObject;
  masked: Location[];
}

/** The annotations that would change the object. Throws if it is denied. */
function changesIn({ errors, annotations }: Decision, sent: KubeObject): Record<string, string> {
  if (errors.length > 0) throw new Error(reasonsIn(errors));
  // A policy that repeats what it was sent must not replace a secret annotation with its mask.
  const changed = ([key, value]: [string, string]) => value !== textAt(sent, "metadata", "annotations", key);
  return Object.fromEntries(Object.entries(annotations).filter(changed));
}

function reasonsIn(errors: readonly string[]): string {
  return `reason(s): ${errors.join("; ")}`;
}

/** Decides objects. Whatever goes wrong on the way denies. */
export class Reviewer {
  private announcedSkip = false;
  private announcedAssumption = false;

  constructor(private readonly around: Surroundings) {}

  /** @throws Denial */
  async review(review: Review): Promise<ReviewOutcome> {
    const masked = maskedPlaces(review.object, review.secrets);
    let shown = redact(review.object, masked).object;
    try {
      const engine = await this.around.engine();
      if (engine === undefined) return this.defer(shown, review, "the policy's options are not known yet");
      const enforced = await this.isEnforced(engine, review);
      if (enforced === false) return {};
      if (review.hasUnknowns) return this.defer(shown, review, "some of its values are not known yet");
      const real = enforced && (await this.asAdmissionSeesIt(review.object, review));
      if (real === undefined) return this.defer(shown, review, "its cluster is not known yet");
      shown = redact(real, masked).object;

      if (masked.length === 0) return changesIn(await engine.ask({ ...real, ...review.context }), real);
      const question = { review, real, shown, masked };
      return await (this.around.secrets === "send"
        ? this.askOpenly(engine, question)
        : this.askMasked(engine, question));
    } catch (error) {
      return this.deny({ ...review, object: shown }, (error as Error).message);
    }
  }

  private async askOpenly(engine: Engine, { review, real, shown, masked }: Question): Promise<Record<string, string>> {
    const sent = new SentSecrets(real, shown, masked, this.around.secretsOfRun ?? new SecretSet());
    const decision = await engine.ask({ ...real, ...review.context }).catch((error: unknown) => {
      throw new Error(sent.mask((error as Error).message));
    });
    const changes = changesIn({ ...decision, errors: decision.errors.map((error) => sent.mask(error)) }, real);
    sent.refuseIn(changes);
    return changes;
  }

  private async askMasked(engine: Engine, question: Question): Promise<Record<string, string>> {
    const decision = await engine.ask({ ...question.shown, ...question.review.context });
    const objection = await this.objectionToMasks(engine, question);
    if (objection === undefined) return changesIn(decision, question.shown);
    // The policy's own reasons may be right, or may be about a mask.
    throw new Error(decision.errors.length > 0 ? `${reasonsIn(decision.errors)}. Also, ${objection}` : objection);
  }

  /** Why a decision about the masked object does not hold for the real one. */
  private async objectionToMasks(engine: Engine, question: Question): Promise<string | undefined> {
    const { review, real, shown, masked } = question;
    const onlyWarns = this.around.secrets === "warn";
    const policy = await engine.policy().catch((error: unknown): Withheld => {
      const why = `the engine's rules cannot be read: ${(error as Error).message}`;
      if (onlyWarns) return { why };
      throw new Error(denialFor({ places: masked, doubt: why }, !review.isPlaced));
    });
    const dependence = dependenceOf(policy, { ...real, ...review.context }, masked, maskedPlaces(real, []));
    if (dependence.isAssumed && dependence.doubt && !onlyWarns && !this.announcedAssumption) {
      this.around.warn(assumptionWarning(dependence.doubt));
      this.announcedAssumption = true;
    }
    if (dependence.places.length === 0) return undefined;

    const markers = review.isPlaced ? dependence.places.filter(mayHoldMarker) : [];
    if (!onlyWarns) return denialFor(dependence, markers.length === 0);
    if (markers.length > 0) return denialFor({ ...dependence, places: markers }, false);
    this.warn(shown, review, warningFor(dependence, real));
    return undefined;
  }

  /** Records the Event, unless this is a preview, and throws. */
  async deny(review: Review, reason: string): Promise<never> {
    const { object } = redact(review.object, review.secrets);
    if (!this.around.preview) await this.record(object, review, reason);
    throw new Denial(describeObject(object, review.name), reason);
  }

  private async record(shown: KubeObject, review: Review, reason: string): Promise<void> {
    const failed = (error: unknown) =>
      this.warn(shown, review, `the denial's Event was not recorded: ${(error as Error).message}`);
    const clusters = (await review.clusters().catch(failed)) ?? [];
    const writes = [...new Set(clusters)].map(async (cluster) => {
      await cluster?.create(denialEvent(shown, review.name, reason, new Date()), { fieldManager: "plumbline" });
    });
    await Promise.all(writes.map((write) => write.catch(failed)));
  }

  /** Undefined means that a later `up` will know. */
  private async isEnforced({ lookup, host }: Engine, review: Review): Promise<boolean | undefined> {
    if (lookup === undefined) return true;
    const clusters = host ? [await host()] : await review.clusters();
    const found = await Promise.all(clusters.map(async (cluster) => cluster && lookup.hasPolicy(cluster)));
    if (found.includes(true)) return true;
    // Only a look-up that found nothing turns the policy off.
    if (found.includes(undefined)) return this.mayKnowLater() ? undefined : true;
    if (!this.announcedSkip) {
      const servers = [...new Set(clusters.map((cluster) => cluster?.server))].join(", ");
      this.around.warn(
        `The scheduling policy is skipped while policyNamespace holds no policy ConfigMap on ${servers}.`,
      );
    }
    this.announcedSkip = true;
    return false;
  }

  /** Fills in what the provider will, or a rule about a namespace would miss the objects that rely on the default. */
  private async asAdmissionSeesIt(object: KubeObject, review: Review): Promise<KubeObject | undefined> {
    if (!isFields(object.metadata) || object.kind.endsWith("List")) return object;
    const { name, generateName, namespace } = object.metadata;
    const named = name || generateName ? object : withValueAt(object, ["metadata", "generateName"], `${review.name}-`);
    if (namespace) return named;

    const all = await review.clusters();
    const clusters = all.filter((cluster) => cluster !== undefined);
    if (clusters.length < all.length && this.mayKnowLater()) return undefined;
    const [first] = clusters;
    // As for the provider, a kind whose CRD is not there yet is namespaced.
    if (first === undefined || (await first.resolve(object))?.namespaced === false) return named;
    if (clusters.some(({ defaultNamespace }) => defaultNamespace !== first.defaultNamespace)) {
      throw new Error("its clusters have different default namespaces. Set metadata.namespace.");
    }
    return withValueAt(named, ["metadata", "namespace"], first.defaultNamespace);
  }

  private mayKnowLater(): boolean {
    return this.around.preview && !this.around.mocked;
  }

  private defer(shown: KubeObject, review: Review, why: string): "deferred" {
    if (!this.around.preview) throw new Error(`it cannot be decided, since ${why}`);
    this.warn(
      shown,
      review,
      `the scheduling policy's decision is deferred, since ${why}. pulumi up decides before it writes the object.`,
    );
    return "deferred";
  }

  private warn(shown: KubeObject, review: Review, message: string): void {
    this.around.warn(escapeText(`${describeObject(shown, review.name)}: ${message}`));
  }
}

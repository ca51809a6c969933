/** One default that a LimitRange offers. */
export interface DefaultCandidate {
  limitRange: string;
  value: string;
}

/** One request or limit, and where it comes from. */
export interface EffectiveValue {
  /** In the server's canonical form. Absent when the source is `undetermined`. */
  value?: string;
  /**
   * `limit` is a request that the server copies from the declared limit, and `containers` a request of the whole Pod
   * that it sums from theirs. `undetermined` is a default on which LimitRanges disagree.
   */
  source: "declared" | "limit" | "containers" | "LimitRange" | "undetermined";
  /** The name of the LimitRange, when that is the source. */
  limitRange?: string;
  /** The defaults that the server may choose from, when the source is `undetermined`. */
  candidates?: DefaultCandidate[];
}

/** Requests and limits by resource name. */
export interface EffectiveRequirements {
  requests: Record<string, EffectiveValue>;
  limits: Record<string, EffectiveValue>;
}

export type QosClass = "Guaranteed" | "Burstable" | "BestEffort";

/** What a Pod gets when it is created. */
export interface EffectiveResources {
  /** By container name, with init containers and sidecars. */
  containers: Record<string, EffectiveRequirements>;
  /** Only for a Pod that has `resources` of its own. */
  pod?: EffectiveRequirements;
  qosClass: QosClass | "undetermined";
  /** False when LimitRanges disagree on a default that this Pod takes. */
  determined: boolean;
}

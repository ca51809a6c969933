/** The annotations that the guard writes. Their names and formats are a promise to stored objects. */
// The dot matters: the provider cannot ignore a difference at a key that has a slash and no dot.
export const GUARD_PREFIX = "guard.plumbline/";

export const GUARD_ANNOTATIONS = {
  /** Changes whenever the guard needs Pulumi to write the object. */
  token: `${GUARD_PREFIX}token`,
  /** The fingerprint of what was last deployed. */
  declared: `${GUARD_PREFIX}declared`,
  /** A hash of the URN, by which an auto-named object is found. */
  resource: `${GUARD_PREFIX}resource`,
  /** A Pod's images that were changed in place, since Pulumi's stored inputs keep the old ones until the next run. */
  images: `${GUARD_PREFIX}images`,
} as const;

/** Put before a manager's name to keep Pulumi's provider from taking over, and then removing, its fields. */
export const KEPT_PREFIX = "plumbline-kept:";

import { hash } from "node:crypto";
import { normalize } from "../../drift/declaration";
import { GUARD_ANNOTATIONS } from "../../drift/stored/annotations";
import { fingerprintOf } from "../../drift/stored/fingerprint";
import { PATCH_FORCE } from "../../kube/pulumi-provider";
import { UNKNOWN } from "../../kube/unknown";
import type { GuardedResource } from "../resource";

/** A token that is unknown in a preview, which makes the provider skip its dry run of the object. */
export const UNKNOWN_TOKEN = UNKNOWN as unknown as string;

export const shortHash = (text: string): string => hash("sha256", text, "hex").slice(0, 12);

/** One resource's annotations. Several patches may share an object with its owner, so each has keys of its own. */
export class GuardAnnotations {
  readonly tokenKey: string;
  readonly fingerprintKey: string;
  readonly identity: string;
  /** Whether Pulumi or the server chooses the object's name. */
  readonly autoNamed: boolean;

  constructor(private readonly resource: GuardedResource) {
    this.identity = shortHash(resource.urn);
    const suffix = resource.partial ? `-${this.identity}` : "";
    this.tokenKey = `${GUARD_ANNOTATIONS.token}${suffix}`;
    this.fingerprintKey = `${GUARD_ANNOTATIONS.declared}${suffix}`;
    this.autoNamed = !resource.object.metadata.name;
  }

  /** Every key that the guard may have set. */
  get keys(): string[] {
    const ofWhole = this.resource.partial ? [] : [GUARD_ANNOTATIONS.resource, GUARD_ANNOTATIONS.images];
    return [this.tokenKey, this.fingerprintKey, PATCH_FORCE, ...ofWhole];
  }

  get fingerprint(): string {
    const { object, secrets, rendering, opts } = this.resource;
    const normalized = normalize(object, rendering?.notInFingerprint ?? secrets);
    return fingerprintOf(normalized.declared, normalized.secrets, opts.ignoreChanges);
  }

  /** The annotations that every write sets. */
  get onEveryWrite(): Record<string, string> {
    return {
      [this.fingerprintKey]: this.fingerprint,
      ...(this.autoNamed ? { [GUARD_ANNOTATIONS.resource]: this.identity } : {}),
    };
  }
}

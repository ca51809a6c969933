import { hash } from "node:crypto";
import { normalize } from "../../drift/declaration";
import { MARKS, PATCH_FORCE } from "../../drift/stored/annotations";
import { fingerprintOf } from "../../drift/stored/fingerprint";
import { UNKNOWN } from "../../kube/unknown";
import type { Subject } from "../resource";

/** A token that a preview does not know. The provider makes no dry run of an object that has one. */
export const LEFT_OPEN = UNKNOWN as unknown as string;

export const shortHash = (text: string): string => hash("sha256", text, "hex").slice(0, 12);

/** One resource's annotations. Several patches may share an object with its owner, so each has keys of its own. */
export class Marking {
  readonly tokenKey: string;
  readonly fingerprintKey: string;
  readonly identity: string;
  /** Whether Pulumi or the server chooses the object's name. */
  readonly autoNamed: boolean;

  constructor(private readonly subject: Subject) {
    this.identity = shortHash(subject.urn);
    const suffix = subject.partial ? `-${this.identity}` : "";
    this.tokenKey = `${MARKS.token}${suffix}`;
    this.fingerprintKey = `${MARKS.declared}${suffix}`;
    this.autoNamed = !subject.object.metadata.name;
  }

  /** Every key that the guard may have set. */
  get keys(): string[] {
    const ofWhole = this.subject.partial ? [] : [MARKS.resource, MARKS.images];
    return [this.tokenKey, this.fingerprintKey, PATCH_FORCE, ...ofWhole];
  }

  get fingerprint(): string {
    const { declared, secrets } = normalize(this.subject.object, this.subject.secrets);
    return fingerprintOf(declared, secrets, this.subject.opts.ignoreChanges);
  }

  /** What every write records. */
  get stamp(): Record<string, string> {
    return { [this.fingerprintKey]: this.fingerprint, ...(this.autoNamed ? { [MARKS.resource]: this.identity } : {}) };
  }
}

import { isFields, leavesOf, valueAt, type KubeObject, type Location } from "../kube/object";
import { ownSecrets } from "../secrets/collect";
import { MEDIUM, SecretSet } from "../secrets/secret-set";

/** Maps whose keys are the user's own text, and so as secret as the map. */
const FREE_KEYS = ["labels", "annotations", "data", "stringData", "binaryData", "nodeSelector", "matchLabels"];

function keysIn(value: unknown, name: unknown): string[] {
  if (typeof value !== "object" || value === null) return [];
  const own = isFields(value) && FREE_KEYS.includes(String(name)) ? Object.keys(value) : [];
  return [...own, ...Object.entries(value).flatMap(([key, item]) => keysIn(item, key))];
}

/** The secrets that a trusted engine was sent with one object, and may repeat in its answer. */
export class SentSecrets {
  private readonly all: SecretSet;
  private readonly telling: SecretSet;

  /**
   * @param shown the object with its masks
   * @param ofRun a value in a chart's child is masked whole, and only these know which part of it is the secret
   */
  constructor(
    object: KubeObject,
    shown: KubeObject,
    masked: readonly Location[],
    private readonly ofRun: SecretSet,
  ) {
    const keys = masked.flatMap((at) => keysIn(valueAt(object, at), at.at(-1)));
    this.all = ownSecrets({ object, secrets: masked });
    const values = masked.map((at) => valueAt(object, at));
    for (const text of [...keys, ...leavesOf(values).map(([, leaf]) => leaf)]) this.all.add(text);

    // A weight of 1 or "rebalance": true is in an annotation by chance, and the object's name is no secret there.
    const open = new Set(["true", "false", ...leavesOf(shown).map(([, text]) => text)]);
    this.telling = new SecretSet(this.all.texts().filter((text) => text.length >= MEDIUM && !open.has(text)));
  }

  mask(text: string): string {
    return this.all.mask(text, this.ofRun);
  }

  /** An annotation is there for all who may read the object. */
  refuseIn(annotations: Record<string, string>): void {
    for (const [key, value] of Object.entries(annotations)) {
      if (!this.telling.occursIn(key) && !this.telling.occursIn(value)) continue;
      throw new Error(
        `the policy's annotation "${this.mask(key)}" would reveal a secret. Keep secrets out of its annotations.`,
      );
    }
  }
}

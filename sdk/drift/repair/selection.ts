import { LocationIndex } from "../../kube/location-index";
import { identityOf } from "../../kube/lookup";
import type { KubeObject } from "../../kube/object";
import { formatPath } from "../../kube/path";
import type { Schema } from "../../kube/schema";
import { compare, withParts, type Difference } from "../compare/compare";
import type { Judged, Verdict } from "../judge/verdict";
import { planRepair } from "./plan";

const NOT_SELECTED = "it is not selected";

export function isUnselected({ unrepairable }: Judged<"drift">): boolean {
  return unrepairable === NOT_SELECTED;
}

/** The same for an edit in two reads of an object. */
export function keyOfEdit({ path, change, live }: Difference): string {
  return JSON.stringify([formatPath(path), change, live]);
}

/** The part of one object's drift that a repair is to undo. It is known again in a later read of the object. */
export class Selection {
  private readonly others: Judged<"drift">[];
  private readonly otherKeys: Set<string>;
  private readonly restored: KubeObject;
  /** What the repair leaves. An undone item moves those after it, so these can differ from the others. */
  private readonly keysAfter: Set<string>;

  constructor(
    private readonly verdict: Verdict,
    private readonly chosen: readonly Judged<"drift">[],
    private readonly schema: Schema,
  ) {
    const isChosen = new Set(chosen);
    this.others = verdict.drift.filter((judged) => !isChosen.has(judged));
    this.otherKeys = new Set(this.others.map(keyOfEdit));
    this.restored = planRepair({ ...verdict, drift: [...chosen] }).restored;
    this.keysAfter = new Set(compare(verdict.declared, this.restored, schema).flatMap(withParts).map(keyOfEdit));
  }

  /** A verdict on the object in which no repair touches the drift that is not selected. */
  narrow(verdict: Verdict): Verdict {
    const selected = new Set(verdict === this.verdict ? this.chosen : this.selectedIn(verdict));
    const drift = verdict.drift.map((it) => (selected.has(it) ? it : { ...it, unrepairable: NOT_SELECTED }));
    return { ...verdict, drift };
  }

  /**
   * The other edits that the server takes along, as it drops a Service's `externalTrafficPolicy` with its type.
   * @param answer what a dry run of the repair gave
   */
  lostIn(answer: KubeObject): Judged<"drift">[] {
    const changes = compare(this.restored, answer, this.schema).filter(({ equivalence }) => !equivalence);
    return overlapping(this.others, changes);
  }

  /** A new edit at a chosen place counts as selected, so that the repair stops for it. One elsewhere just stays. */
  private selectedIn({ drift }: Verdict): Judged<"drift">[] {
    const near = overlapping(drift, this.chosen);
    const isUndone = near.every((judged) => this.keysAfter.has(keyOfEdit(judged)));
    if (!isUndone) return near.filter((judged) => !this.otherKeys.has(keyOfEdit(judged)));
    const unrepairable = new Set(this.chosen.filter((it) => it.unrepairable).map(keyOfEdit));
    return near.filter((judged) => unrepairable.has(keyOfEdit(judged)));
  }
}

/** The edits whose place may contain, or lie in, that of one of the others. Nothing tells two items without keys apart. */
function overlapping(edits: readonly Judged<"drift">[], others: readonly Difference[]): Judged<"drift">[] {
  const stepsTo = ({ path }: Difference): string[] =>
    path.map((step) => identityOf(typeof step === "string" ? step : step.key));
  const index = new LocationIndex(others, stepsTo);
  return edits.filter((edit) => index.hasOverlapping(stepsTo(edit)));
}

import type { Difference } from "../../drift/compare/compare";
import type { History } from "../../drift/history";
import type { Judged, Verdict } from "../../drift/judge/verdict";
import type { Mode } from "../../drift/settings";
import type { LastDeployment } from "../../drift/state-comparison";
import type { DeclaredValue } from "../../drift/stored/declared-values";
import type { StoredObject } from "../../drift/stored/resource";
import type { Fields, KubeObject, Location } from "../../kube/object";
import type { Redactor } from "../../secrets/redactor";

/** What a program says of one resource. */
export interface Program {
  /** Tells the resource from those of other stacks. */
  identity: string;
  /** In the form that the server stores. Values that a preview does not know are `UNKNOWN`. */
  declared: KubeObject;
  secrets: readonly Location[];
  fingerprinted: LastDeployment["fingerprinted"];
  /** A `*Patch` resource. */
  partial: boolean;
  ignoreChanges: readonly string[];
  replaceOnChanges: readonly string[];
}

interface PlanSettings {
  mode: Mode;
  allowReplace?: readonly string[];
  /** ConfigMap and Secret, if the provider updates their data and does not replace them for it. */
  mutableKinds: readonly string[];
  /** The update must send what this preview sends. */
  savesPlan: boolean;
}

/** All that is known of a resource that the stack has. */
export interface Situation {
  program: Program;
  stored: StoredObject;
  /** Unless the object is `there`, the verdict is that of the stored object. */
  object: "there" | "deleted" | "not read";
  verdict: Verdict;
  history: History;
  redactor: Redactor;
  settings: PlanSettings;
}

/** What only a dry run can tell. */
export interface DryRunAnswers {
  /** The drift can be undone only by a new object. */
  needsNewObject?: boolean;
  /** Image changes that the hook makes in place. */
  inPlace?: readonly Judged<"pending">[];
}

/** The part of a difference that puts its live side into the inputs. */
export type LiveValue = Pick<Difference, "change" | "live" | "path" | "declaredAt" | "liveAt" | "follows">;

/** What the guard does to one resource's registration. */
export interface Plan {
  /** The step that the engine is expected to take. `stop` is an update that the hook refuses. */
  step: "create" | "same" | "update" | "replace" | "create again" | "stop";
  annotations: Record<string, string>;
  /** Paths to add to `ignoreChanges`. */
  ignored?: Location[];
  /** Live values to send in place of the program's, so that a write leaves them alone. */
  liveValues?: LiveValue[];
  /** The program's values at those two kinds of place. */
  declaredValues?: DeclaredValue[];
  /** In place of the user's list. */
  replaceOnChanges?: string[];
  deleteBeforeReplace?: boolean;
  /** Annotations whose change means nothing to a reviewer. */
  hidden?: string[];
  /** Inputs that only a preview has. */
  previewInputs?: Fields;
}

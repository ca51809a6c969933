import type { Hook, ReleaseFacts } from "../drift/judge/input";
import type { LastDeployment } from "../drift/state-comparison";
import type { KubeObject, Location } from "../kube/object";
import { shareSecrets, type SecretBearer } from "../secrets/collect";
import type { SecretSet } from "../secrets/secret-set";

/** Where a declaration comes from, which decides who its deployer is and whether it is known to be deployed. */
export type Origin =
  /** A stack's stored inputs, which are what was deployed. */
  | {
      kind: "stack";
      outputs?: KubeObject;
      fieldManager?: string;
      protect?: boolean;
      /** Where an update kept an edit of a secret value. The state does not have the program's. */
      withheld?: readonly Location[];
    }
  /** A running program. */
  | {
      kind: "program";
      /** Absent for a new resource, and when the state cannot be read. */
      last?: LastDeployment;
      /** For a chart's child, whose `secrets` include values that merely contain one: those that Pulumi marks. */
      marked?: readonly Location[];
    }
  | ReleaseOrigin
  /** A file. Nothing tells whether it was deployed. */
  | { kind: "manifest" };

/** The stored manifest of a Helm release's deployed revision. */
export interface ReleaseOrigin extends ReleaseFacts {
  kind: "release";
  /** That of the program which deployed the revision, as far as its record tells. */
  fieldManager: string;
  /** Finds the chart's file that the object comes from. */
  template?(): string | undefined;
  /** It was deployed by server-side apply. */
  applies: boolean;
  /** When the release's newest record was last written, in milliseconds. */
  writtenAt: number;
  protect?: boolean;
  isInUpdate?: boolean;
  /** Reads the hooks of the revisions that were being deployed at these times. */
  hooksAt(times: readonly number[]): Promise<Hook[]>;
  /** Reads whether the release still has the same revisions. */
  isCurrent(): Promise<boolean>;
}

/** An object as someone declared it. */
export interface Declaration {
  object: KubeObject;
  origin: Origin;
  /** Where Pulumi marks it as secret. */
  secrets?: readonly Location[];
  /** It is a `*Patch` resource, and speaks only for the fields that it has. */
  partial?: boolean;
  ignoreChanges?: readonly string[];
}

/**
 * Adds a declaration's secrets to a run's.
 * @param copies other forms of the object, such as the live one
 */
export function shareSecretsOf(shared: SecretSet, declaration: Declaration, copies?: SecretBearer["copies"]): void {
  shareSecrets(shared, { object: declaration.object, secrets: markedSecretsOf(declaration), copies });
}

function markedSecretsOf({ origin, secrets }: Declaration): readonly Location[] | undefined {
  // A release's `secrets` are the values that contain one, and the secrets themselves are the run's already.
  if (origin.kind === "release") return [];
  return origin.kind === "program" ? (origin.marked ?? secrets) : secrets;
}

/** The live object as Pulumi last saw it, if the declaration is a stack's. */
export function stateOutputsOf({ origin }: Declaration): KubeObject | undefined {
  return origin.kind === "stack" ? origin.outputs : undefined;
}

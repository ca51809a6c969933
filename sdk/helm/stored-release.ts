import type { ReleaseId } from "../kube/helm";
import { field, leavesOf, textAt, valueAt, type Location } from "../kube/object";
import { startsWith } from "../kube/path";

/** A chart's version and the values for it, as a program gives them or a record has them. */
export interface ChartInputs {
  version?: string;
  values: unknown;
}

/** What a stack says of a `helm.v3.Release`. */
export interface StoredRelease extends ReleaseId, ChartInputs {
  /** The revision that the provider last wrote or, in a refresh, read. The inputs stay as the program gave them. */
  revision?: number;
  /** Where the values are secret. */
  secrets: Location[];
  reusesValues: boolean;
  ignoreChanges: readonly string[];
  protect: boolean;
  driver?: string;
  /** What a running program says now. `isWhole` is false if it has more values in files. */
  program?: ChartInputs & { isWhole: boolean };
}

/** @param secrets where the inputs are secret */
export function storedRelease(id: ReleaseId, inputs: unknown, secrets: readonly Location[], outputs: unknown) {
  const revision = valueAt(outputs, ["status", "revision"]);
  return {
    ...id,
    version: textAt(inputs, "version"),
    values: field(inputs, "values"),
    revision: typeof revision === "number" ? revision : undefined,
    secrets: secretValuesIn(secrets),
    reusesValues: field(inputs, "reuseValues") === true,
  };
}

/** The places of a Release's inputs that lie in its values. */
export function secretValuesIn(secrets: readonly Location[]): Location[] {
  return secrets.filter(([input]) => input === "values").map((at) => at.slice(1));
}

/**
 * Where the deployed values are secret. The state may mark all of them for one secret, so a value that the program
 * still has, and has in the clear, is none.
 */
export function secretsOfDeployed(
  stored: StoredRelease,
  program: Pick<StoredRelease, "values" | "secrets">,
): Location[] {
  const isClear = (at: Location): boolean =>
    valueAt(program.values, at) === valueAt(stored.values, at) && !program.secrets.some((it) => startsWith(at, it));
  const marked = stored.secrets.flatMap((secret) => leavesOf(valueAt(stored.values, secret), secret).map(([at]) => at));
  return [...marked.filter((at) => !isClear(at)), ...program.secrets];
}

import type { Cluster } from "../cluster/cluster";
import { computedIn } from "../kube/lookup";
import { Checker } from "./checker";
import { shareSecretsOf, stateOutputsOf } from "./declaration";
import { today, type JudgeOptions } from "./judge-input";
import { resultOf } from "./results";
import type { CheckedTarget, Source, Target } from "./target";
import { presenceOf, unrecognizedAmong, type Unrecognized } from "./unrecognized";

export interface CheckAllOptions extends Omit<JudgeOptions, "today"> {
  /** Called after each object. */
  onProgress?(done: number, total: number): void;
}

export interface CheckedSource {
  checked: CheckedTarget[];
  unrecognized: Unrecognized[];
}

/** A checker remembers what it has read, so a new one sees the cluster as it is now. */
export function newChecker(cluster: Cluster, { secrets }: Source, { policy, deployers }: CheckAllOptions): Checker {
  return new Checker(cluster, { policy, deployers, secrets, today: today() });
}

/** Checks every object of a source. A failure is that object's result. */
export async function checkAll(source: Source, options: CheckAllOptions): Promise<CheckedSource> {
  const { targets, secrets } = source;
  const checkers = new Map<Cluster, Checker>();
  let done = 0;
  const check = async (target: Target): Promise<CheckedTarget> => {
    const checker = computedIn(checkers, target.cluster, (cluster) => newChecker(cluster, source, options));
    const checked = await checker.check(target.declaration);
    options.onProgress?.(++done, targets.length);
    return { ...checked, target };
  };

  for (const { declaration } of targets) shareSecretsOf(secrets, declaration);
  const declaredSecrets = secrets.size;
  const first = await Promise.all(targets.map(check));
  // A live Secret had a value that no declaration has, and some results were masked before it was read.
  const checked = secrets.size > declaredSecrets ? first.map(maskedAgain) : first;
  return { checked, unrecognized: unrecognizedAmong(checked.map((it) => ({ ...presenceOf(it), target: it.target }))) };
}

/** With the secrets that the run has met since. It starts from the verdict, where no mask has broken up a secret. */
function maskedAgain(checked: CheckedTarget): CheckedTarget {
  const { result, verdict, redactor, target } = checked;
  const masked = verdict
    ? resultOf(verdict, redactor, stateOutputsOf(target.declaration))
    : { ...result, error: result.error && redactor.text(result.error) };
  return { ...checked, result: masked };
}

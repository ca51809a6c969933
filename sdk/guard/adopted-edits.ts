import type { Checker } from "../check/checker";
import { programsPart } from "../drift/stored/resource";
import { describeRef } from "../kube/object";
import { formatPath } from "../kube/path";
import { reportDrift, sayOnce } from "./log";
import { judgedPlaces } from "./plan/differences";
import type { CheckedLiveObject } from "./resource";
import type { Subject } from "./subject";

/**
 * A chart can read the cluster with `lookup`, as many do to keep a password. It then renders a hand edit as its own
 * value, and only the stored inputs still show that it is one.
 */
export async function warnOfAdoptedEdits(subject: Subject, found: CheckedLiveObject, checker: Checker): Promise<void> {
  const { resource, stored, declaration, shown } = subject;
  const { verdict, history } = found;
  if (!/helm\.sh\/v\d+:Chart\$/.test(resource.urn)) return;
  const remains = judgedPlaces(verdict);
  const adopted = (history?.differences ?? []).filter((it) => !remains(it));
  if (adopted.length === 0) return;

  const inputs = programsPart(stored.inputs, resource.object);
  const secrets = [...(declaration.secrets ?? []), ...(stored.secrets ?? [])];
  const { outputs, fieldManager } = stored;
  const before = await checker.check({
    ...declaration,
    object: inputs,
    secrets,
    origin: { kind: "stack", outputs, fieldManager },
  });
  const paths = new Set(adopted.map(({ path }) => formatPath(path)));
  const edits = (before.verdict?.drift ?? []).filter(({ path }) => paths.has(formatPath(path)));
  await reportDrift(edits, { ...before, result: { ...before.result, ...shown } }, checker);
  if (edits.length > 0)
    sayOnce("warn", `${describeRef(shown)}: its chart now renders the edited value, so an update keeps it.`);
}

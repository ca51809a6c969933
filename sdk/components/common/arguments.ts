import * as pulumi from "@pulumi/pulumi";
import { UNKNOWN } from "../../kube/unknown";
import { failingFast } from "../../pulumi/failing-fast";
import { mapDeferred, resolveOutputs } from "../../pulumi/outputs";
import { currentRun } from "../../pulumi/run";
import { shareMarked } from "../../secrets/collect";
import type { Check } from "../../validation/checks";
import { Problems } from "../../validation/problems";
import { SecretSafeProblems } from "../../validation/secret-safe-problems";

/**
 * Checks a component's arguments: the plain values now, by throwing, and everything again when the Outputs have
 * resolved. An Output that a preview does not know stays `UNKNOWN`, and does not keep the others from being checked.
 *
 * Returns a deep copy to build the children from. Plain values stay plain. Each Output stays an Output of its own,
 * no more unknown or secret than it was, and fails if the second check does, so a renderer sees only valid values.
 *
 * @param subject such as `Pod "web"`
 * @param options.keepPromises for manifests that pass through. `podSpec()` gives Promises that contain Outputs, and as one
 * Output all of its containers would be secret or unknown for a single value.
 */
export function checkArguments<Args>(subject: string, args: Args, check: Check, { keepPromises = false } = {}): Args {
  let waiting = false;
  const now = mapDeferred(args ?? {}, () => ((waiting = true), UNKNOWN));
  const problems = new Problems(subject);
  check(problems, "", now);
  problems.throwIfAny();
  if (!waiting) return now as Args;

  const passed = failingFast(async () => {
    const { known, secrets } = await resolveOutputs(args);
    for (const secret of secrets) shareMarked(currentRun().secrets, secret, []);
    const later = new SecretSafeProblems(subject, secrets);
    check(later, "", known);
    later.throwIfAny();
  });
  return mapDeferred(args, (deferred) =>
    keepPromises && deferred instanceof Promise
      ? passed.then(() => deferred as unknown)
      : pulumi.all([deferred, passed]).apply(([value]) => value),
  ) as Args;
}

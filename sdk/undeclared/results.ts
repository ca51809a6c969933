import { emptyResult } from "../check/results";
import { bareResult, type Examined, type Source } from "../check/target";
import type { Cluster } from "../cluster/cluster";
import type { ObjectResult } from "../drift/result";
import { refOf, type KubeObject, type ObjectRef } from "../kube/object";
import { Redactor, secretNames } from "../secrets/redactor";
import { MASK, SecretSet } from "../secrets/secret-set";
import type { Findings, Found } from "./find";

/** What a search found in one cluster, as it may be shown. A list that failed is an error under the name `*`. */
export function examinedAmong({ found, failures }: Findings, cluster: Cluster, source: Source): Examined[] {
  const mask = maskOfNames(source);

  const examined = (object: KubeObject, result: ObjectResult): Examined => ({
    reported: { ...masked(result, mask), server: cluster.server },
    ref: refOf(object),
    cluster,
    live: object,
    redactor: new Redactor(object, [], [], source.secrets),
  });
  return [
    ...found.map((it) => examined(it.object, resultOf(it))),
    ...failures.map(({ kind: { apiVersion, kind }, error }) => {
      const all = { apiVersion, kind, metadata: { name: "*" } };
      return examined(all, bareResult(refOf(all), "error", `Undeclared objects could not be listed. ${error.message}`));
    }),
  ];
}

function maskOfNames({ targets, uncompared, secrets }: Source): (text: string) => string {
  const declared = [
    ...targets.map(({ declaration }) => ({ ...declaration, ref: refOf(declaration.object) })),
    ...uncompared,
  ];
  // A namespace's name can be a Pulumi secret, and a ReplicaSet's name repeats its Deployment's.
  const names = new SecretSet([], 1);
  for (const it of declared) names.addAll(secretNames(it.ref, it.secrets));
  // A Secret's user name may well be the namespace's name too, which the report shows anyway.
  const words = new Set(declared.flatMap(({ ref }) => [ref.namespace ?? [], ref.name].flat()));
  const shown = [...words].filter((word) => !names.occursIn(word) && secrets.mask(word) === MASK);
  return (text) => {
    const masked = names.mask(text, secrets);
    return masked === shown.reduce((rest, word) => rest.replaceAll(word, MASK), text) ? text : masked;
  };
}

function resultOf({ object, is, rule, reason, creator }: Found): ObjectResult {
  const ref: ObjectRef = refOf(object);
  if (is === "explained") return { ...emptyResult(ref, "clean"), ignored: [{ path: "", reason: reason ?? "", rule }] };
  const { creationTimestamp, deletionTimestamp } = object.metadata;
  const leaving = deletionTimestamp && `it has been marked for deletion since ${deletionTimestamp}`;
  const notices = [reason, leaving].filter((notice) => notice !== undefined);
  if (is === "unknown") return { ...emptyResult(ref, "unchecked"), notices };
  return { ...emptyResult(ref, "undeclared"), by: creator?.name, at: creationTimestamp, notices };
}

function masked(result: ObjectResult, mask: (text: string) => string): ObjectResult {
  const { namespace, name, ignored, notices, error } = result;
  return {
    ...result,
    namespace: namespace && mask(namespace),
    name: mask(name),
    ignored: ignored.map((it) => ({ ...it, reason: mask(it.reason) })),
    notices: notices.map(mask),
    error: error && mask(error),
  };
}

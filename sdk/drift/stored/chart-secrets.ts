import { leavesOf, type KubeObject, type Location } from "../../kube/object";

// The values of a chart's child that plainly repeat a secret. The fingerprint leaves these out, so the rule is a part of
// its stored format. If it followed `SecretSet`, each secret that a newer version found would change a fingerprint, and plan an update.

const SHORTEST_PART = 6;

/** @param secrets the secret inputs of the chart */
export function omittedForChart(object: KubeObject, secrets: readonly unknown[]): Location[] {
  const texts = leavesOf(secrets).flatMap(([, secret]) => {
    const lines = secret.split("\n").map((line) => line.trim());
    const whole =
      secret === "" ? [] : [secret, JSON.stringify(secret).slice(1, -1), Buffer.from(secret).toString("base64")];
    return [...whole, ...lines.filter((line) => line.length >= SHORTEST_PART)];
  });
  const isOmitted = (text: string): boolean =>
    texts.some((secret) => (secret.length < SHORTEST_PART ? text === secret : text.includes(secret)));
  return leavesOf({ ...object, apiVersion: undefined, kind: undefined }).flatMap(([at, text]) =>
    isOmitted(text) ? [at] : [],
  );
}

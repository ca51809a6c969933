import { createHash, scryptSync } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { isFields } from "../../kube/object";

/** With sorted keys, so that reordering the program's properties changes nothing. */
export function stableJson(value: unknown): string {
  const sorted = (_key: string, entry: unknown) =>
    isFields(entry) ? Object.fromEntries(Object.entries(entry).sort(([a], [b]) => (a < b ? -1 : 1))) : entry;
  return JSON.stringify(value, sorted);
}

/** Machine templates are named by this, so a change here would replace every user's machines. */
export function checksum(value: unknown): string {
  return createHash("sha256").update(stableJson(value)).digest("hex");
}

/** Rolls Pods when a secret changes. Anyone who can read a Pod sees it, so it is salted and slow to guess at. */
export function secretChecksum(
  secret: pulumi.Input<string>,
  { namespace = "", name }: { namespace?: pulumi.Input<string>; name: pulumi.Input<string> },
): pulumi.Output<string> {
  const digest = ([text, ...salt]: [string, string, string]) => scryptSync(text, salt.join("/"), 12).toString("hex");
  return pulumi.unsecret(pulumi.all([secret, namespace, name]).apply(digest));
}

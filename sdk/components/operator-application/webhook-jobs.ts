import { groupOf, leavesOf, listAt, textAt } from "../../kube/object";
import { mapDeferred } from "../../pulumi/outputs";
import { isJob, isWorkload } from "./kinds";
import { nameOf, type Member } from "./members";
import { needsOf, plainPodSpec } from "./pod-needs";

// Without hook annotations, only a Job's command says whether it needs the webhook configurations. A Job that is not
// found here starts with the workloads, and the configurations do not wait for it. So it gets them too, if it can wait.

/** A flag such as `--webhook-name`, or the kind as kubectl takes it. */
const NAMES_A_WEBHOOK = /webhook[-_]?(name|config)|apiservice/i;
/** The command of cert-manager's startupapicheck, which asks the webhook. */
const CHECKS_THE_API = /\bcheck\s+api\b/;

function commandOf({ manifest }: Member): string {
  return leavesOf(plainPodSpec(manifest))
    .flatMap(([[, , key], text]) => (["command", "args", "env"].includes(String(key)) ? text : []))
    .join(" ");
}

function mentions(job: Member, name: string): boolean {
  return commandOf(job)
    .split(/[^\w.-]+/)
    .includes(name);
}

/** Whether a configuration refuses every new Pod or Job until it is given a certificate. */
function blocksPods({ manifest }: Member): boolean {
  if (groupOf(manifest) !== "admissionregistration.k8s.io") return false;
  const coversPods = (rule: unknown) => listAt(rule, "resources").some((it) => /^(pods|jobs|\*.*)$/.test(String(it)));
  return listAt(mapDeferred(manifest.webhooks, () => "an Output")).some(
    (webhook) =>
      textAt(webhook, "failurePolicy") !== "Ignore" &&
      !textAt(webhook, "clientConfig", "caBundle") &&
      listAt(webhook, "rules").some(coversPods),
  );
}

/** The Secrets that the workloads need and the bundle lacks, so that a Job may be what makes them. */
function missingSecrets(members: Member[]): string[] {
  const listed = members.filter(({ manifest }) => manifest.kind === "Secret").map(nameOf);
  return members
    .flatMap(({ manifest }) => (isWorkload(manifest) ? needsOf(manifest) : []))
    .flatMap(({ kind, name }) => (kind === "Secret" && !listed.includes(name) ? name : []));
}

/**
 * The Jobs that are created after the webhook configurations.
 * @param members the operator's, without its hooks
 */
export function jobsAfterWebhooks<T extends Member>(members: T[], configurations: Member[]): T[] {
  if (configurations.length === 0) return [];
  const jobs = members.filter(({ manifest }) => isJob(manifest));
  const secrets = missingSecrets(members);
  // ingress-nginx gives its Secret the name of its configuration.
  const names = configurations.map(nameOf).filter((name) => !secrets.includes(name));
  const patches = (job: T) => NAMES_A_WEBHOOK.test(commandOf(job)) || names.some((name) => mentions(job, name));
  const isBlocked = configurations.some(blocksPods);
  const wanting = jobs.filter((job) => (patches(job) ? !isBlocked : CHECKS_THE_API.test(commandOf(job))));

  // The configurations wait for the workloads, and those for their Secrets. So a Job that may make one starts early.
  const onlyMakers = secrets.flatMap((secret) => {
    const naming = jobs.filter((job) => mentions(job, secret));
    const makers = naming.length > 0 ? naming : jobs.filter((job) => !CHECKS_THE_API.test(commandOf(job)));
    return makers.every((job) => wanting.includes(job)) ? makers : [];
  });
  return wanting.filter((job) => !onlyMakers.includes(job));
}

import type * as k8s from "@pulumi/kubernetes";
import * as checks from "../../validation/checks";
import { dnsLabel, dnsSubdomain } from "../../validation/names";

const { anyObject, anything, listOf, nonEmptyText, required, text, trueOrFalse, wholeNumber } = checks;
type Check = checks.Check;

export type Kind = "Deployment" | "StatefulSet" | "DaemonSet" | "Job" | "CronJob";

/** A check for each field of a native spec that passes through. The compiler demands them all. */
type Native<Spec> = Record<Exclude<keyof Spec, "selector" | "manualSelector" | "template" | "jobTemplate">, Check>;

const count = wholeNumber();
const seconds = wholeNumber(0, Number.MAX_SAFE_INTEGER);
const rollouts = { minReadySeconds: count, revisionHistoryLimit: count };

const deployment: Native<k8s.types.input.apps.v1.DeploymentSpec> = {
  ...rollouts,
  paused: trueOrFalse,
  progressDeadlineSeconds: count,
  replicas: count,
  strategy: anyObject,
};

const statefulSet: Native<k8s.types.input.apps.v1.StatefulSetSpec> = {
  ...rollouts,
  ordinals: anyObject,
  persistentVolumeClaimRetentionPolicy: anyObject,
  podManagementPolicy: checks.oneOf("OrderedReady", "Parallel"),
  replicas: count,
  serviceName: text,
  updateStrategy: anyObject,
  volumeClaimTemplates: listOf(anyObject),
};

const daemonSet: Native<k8s.types.input.apps.v1.DaemonSetSpec> = { ...rollouts, updateStrategy: anyObject };

export const JOB_FIELDS: Native<k8s.types.input.batch.v1.JobSpec> = {
  activeDeadlineSeconds: seconds,
  backoffLimit: count,
  backoffLimitPerIndex: count,
  completionMode: checks.oneOf("NonIndexed", "Indexed"),
  completions: count,
  managedBy: nonEmptyText,
  maxFailedIndexes: count,
  parallelism: count,
  podFailurePolicy: anyObject,
  podReplacementPolicy: nonEmptyText,
  scheduling: anything,
  successPolicy: anyObject,
  suspend: trueOrFalse,
  ttlSecondsAfterFinished: count,
};

const cronJob: Native<k8s.types.input.batch.v1.CronJobSpec> = {
  concurrencyPolicy: checks.oneOf("Allow", "Forbid", "Replace"),
  failedJobsHistoryLimit: count,
  schedule: required(nonEmptyText, 'Give a cron schedule, such as "0 3 * * *".'),
  startingDeadlineSeconds: seconds,
  successfulJobsHistoryLimit: count,
  suspend: trueOrFalse,
  timeZone: nonEmptyText,
};

interface KindFacts {
  apiVersion: string;
  name: Check;
  /** The fields of its own spec that are arguments of the same name. */
  fields: Record<string, Check>;
  /** What the server refuses to update, and the provider (4.25 to 4.34) does not replace the object for. */
  immutable?: string[];
}

export const KINDS: Record<Kind, KindFacts> = {
  Deployment: { apiVersion: "apps/v1", name: dnsSubdomain(), fields: deployment },
  // The server takes a longer name, and then refuses the Pods: a label of theirs has the name and a hash.
  StatefulSet: { apiVersion: "apps/v1", name: dnsLabel(52), fields: statefulSet },
  DaemonSet: { apiVersion: "apps/v1", name: dnsSubdomain(), fields: daemonSet },
  Job: {
    apiVersion: "batch/v1",
    name: dnsSubdomain(63),
    fields: JOB_FIELDS,
    immutable: ["backoffLimitPerIndex", "completionMode", "managedBy", "podFailurePolicy", "successPolicy"],
  },
  CronJob: { apiVersion: "batch/v1", name: dnsSubdomain(52), fields: cronJob },
};

export function isBatch(kind: Kind): kind is "Job" | "CronJob" {
  return kind === "Job" || kind === "CronJob";
}

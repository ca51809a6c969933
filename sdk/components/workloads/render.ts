import type * as pulumi from "@pulumi/pulumi";
import { field, type Fields } from "../../kube/object";
import { detached } from "../../pulumi/detached";
import { derive, mergeMaps, readAt, type StringMap } from "../../pulumi/inputs";
import { isDeferred } from "../../pulumi/outputs";
import type { PodSpecArgs } from "../pod/args";
import { compact } from "../pod/argument-node";
import { expandSpec } from "../pod/pod-spec";
import type { CronJobArgs, JobArgs } from "./args";
import { isBatch, JOB_FIELDS, KINDS, type Kind } from "./kinds";
import { madeLabels } from "./selector";
import { argumentsOf } from "./validate";

/** The checked arguments of any kind. */
export type AnyArgs = Partial<JobArgs & CronJobArgs> & { name: pulumi.Input<string> };

export interface Rendered {
  metadata: Fields;
  spec: Fields;
  podSpec: object;
}

/** The object for valid arguments. Each Output ends up in a place of its own. */
export function renderWorkload(kind: Kind, args: AnyArgs): Rendered {
  const { name, namespace, annotations } = args;
  const made = isBatch(kind) ? undefined : madeLabels(kind, name);
  const selector = orElse(args.selector, made && { matchLabels: made });
  const labels = mergeMaps(args.labels, detached(derive(args.selector, (given) => (given ? undefined : made))));
  const podLabels = mergeMaps(orElse(args.podLabels, args.labels), readAt(selector, ["matchLabels"]) as StringMap);

  const podSpec = renderPodSpec(kind, args);
  const template = compact({
    metadata: templateMetadata(args.podMetadata, podLabels, args.podAnnotations),
    spec: podSpec,
  });
  const own = only(args, Object.keys(KINDS[kind].fields));
  const spec =
    kind === "CronJob"
      ? { ...own, jobTemplate: jobTemplate(args, template) }
      : compact({ ...own, selector, manualSelector: kind === "Job" ? manualSelector(args) : undefined, template });
  return { metadata: compact({ name, namespace, labels, annotations }), spec, podSpec };
}

/** Every argument that is not the workload's is the Pod's, so that a field of a newer Kubernetes passes through. */
function renderPodSpec(kind: Kind, args: AnyArgs): object {
  const workloads = argumentsOf(kind);
  const ofPod = Object.fromEntries(Object.entries(args).filter(([key]) => !Object.hasOwn(workloads, key)));
  return expandSpec({
    ...(ofPod as unknown as PodSpecArgs),
    activeDeadlineSeconds: args.podActiveDeadlineSeconds,
    // A Pod's default is Always, which the server refuses in a Job.
    restartPolicy: orElse(args.restartPolicy, isBatch(kind) ? "Never" : undefined),
  });
}

function jobTemplate(args: AnyArgs, template: Fields): Fields {
  return compact({
    metadata: templateMetadata(args.jobMetadata, args.jobLabels, args.jobAnnotations),
    spec: compact({ ...only(args, Object.keys(JOB_FIELDS)), suspend: args.jobSuspend, template }),
  });
}

/** The server refuses a Job's selector without it. */
function manualSelector({ selector, manualSelector: given }: AnyArgs): unknown {
  return orElse(
    given,
    derive(selector, (it) => (it ? true : undefined)),
  );
}

function templateMetadata(rest: pulumi.Input<object | undefined>, labels: StringMap, annotations: StringMap): unknown {
  return derive(rest, (others) => {
    const metadata = compact({ ...others, labels, annotations });
    return Object.keys(metadata).length > 0 ? metadata : undefined;
  });
}

/** `??` for an Input, whose Output may resolve to nothing. */
function orElse<T>(
  given: pulumi.Input<T | undefined>,
  fallback: pulumi.Input<T | undefined>,
): pulumi.Input<T | undefined> {
  if (!isDeferred(given) || fallback === undefined) return given ?? fallback;
  return derive(given, (value) => value ?? fallback) as pulumi.Input<T | undefined>;
}

function only(args: AnyArgs, keys: readonly string[]): Fields {
  return compact(Object.fromEntries(keys.map((key) => [key, field(args, key)])));
}

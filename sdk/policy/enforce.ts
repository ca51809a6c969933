import * as pulumi from "@pulumi/pulumi";
import { addStage } from "../guard/install";
import type { GuardedResource } from "../guard/resource";
import { once } from "../kube/lookup";
import { sourcesOf } from "../pulumi/outputs";
import { resolveInputs } from "../pulumi/props";
import { clusterOf, currentRun, isMocked } from "../pulumi/run";
import { beforePrintingErrors } from "../pulumi/unhandled-errors";
import { InputError } from "../validation/problems";
import { readConfigFile, type AdmissionConfig } from "./config-file";
import { unwrapDenial } from "./denial";
import { endpointOf, type PlainOptions } from "./endpoint";
import { askEngine, readPolicy } from "./opa-client";
import type { SchedulingPolicyOptions } from "./options";
import { PolicyLookup } from "./policy-namespace";
import { Reviewer, type Engine, type Review, type ReviewOutcome } from "./reviewer";
import { policyRun } from "./run";
import { checkOptions } from "./validate";

const NOTICE_AFTER_MS = 60_000;
const CIRCLE =
  "Its options cannot come from a Kubernetes object that it has to decide, as each would wait for the other.";

function warn(message: string): void {
  void pulumi.log.warn(message);
}

async function connect(options: SchedulingPolicyOptions, config?: AdmissionConfig): Promise<Engine | undefined> {
  const { policyProvider, ...inputs } = options;
  // A longer circle than the stage can see would otherwise look like a hang.
  const notice = setTimeout(
    warn,
    NOTICE_AFTER_MS,
    `enforceSchedulingPolicy is still waiting for its options. ${CIRCLE}`,
  );
  const { value, unknowns } = await resolveInputs(inputs).finally(() => clearTimeout(notice));
  if (unknowns.length > 0) return undefined;
  checkOptions(value);

  const plain = value as PlainOptions;
  const endpoint = endpointOf(plain, config);
  return {
    ask: (input) => askEngine(endpoint, input),
    policy: once(() => readPolicy(endpoint)),
    lookup: plain.policyNamespace === undefined ? undefined : new PolicyLookup(plain.policyNamespace),
    host: policyProvider && (() => clusterOf(policyProvider)),
  };
}

/**
 * Sends each Kubernetes object of the program to Open Policy Agent before it is registered. The policy's `errors` deny
 * the object and its `annotations` are merged into it. The object is denied if there is no decision, or if the decision
 * could depend on a secret that the engine was not shown.
 *
 * Call it once, before any resource is created. It covers what this program deploys, and is not cluster admission.
 */
export function enforceSchedulingPolicy(options: SchedulingPolicyOptions): void {
  checkOptions(options);
  const run = policyRun();
  if (run.reviewer !== undefined) {
    const message = "was called twice. Call it once, and combine the rules in one Rego package.";
    throw new InputError("enforceSchedulingPolicy", [{ path: "", message }]);
  }
  const config = options.configFile === undefined ? undefined : readConfigFile(options.configFile);
  const copy = { ...options, tls: options.tls && { ...options.tls } };
  const sources = sourcesOf([copy.url, copy.token, copy.tls, copy.policyNamespace]);

  let engine: Promise<Engine | undefined> | undefined;
  const reviewer = new Reviewer({
    engine: () => (engine ??= connect(copy, config)),
    preview: pulumi.runtime.isDryRun(),
    mocked: isMocked(),
    secrets: options.secrets,
    secretsOfRun: currentRun().secrets,
    warn,
  });
  run.reviewer = reviewer;
  beforePrintingErrors(unwrapDenial);

  async function decide(resource: GuardedResource): Promise<ReviewOutcome> {
    const childReview = await run.reviewOf(resource);
    if (childReview) return childReview(resource, reviewer);
    const { type, name, object, secrets, hasUnknowns } = resource;
    const review: Review = { name, object, secrets, hasUnknowns, clusters: async () => [await resource.cluster()] };
    const circular = sources.some(
      (source) => pulumi.resourceType(source) === type && pulumi.resourceName(source) === name,
    );
    return circular
      ? reviewer.deny(review, `enforceSchedulingPolicy depends on it. ${CIRCLE}`)
      : reviewer.review(review);
  }

  addStage(async (resource) => {
    const outcome = await decide(resource);
    return outcome === "deferred" || Object.keys(outcome).length === 0 ? undefined : { annotations: outcome };
  });
}

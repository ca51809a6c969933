import * as pulumi from "@pulumi/pulumi";
import type { Refusal } from "../../guard/resource";
import { isIdle, templateWarnings } from "../../limits/workloads";
import { resolveOutputs } from "../../pulumi/outputs";
import { currentRun, isMocked, warnOn } from "../../pulumi/run";
import { escapeText } from "../../report/escape";
import { providerOf } from "../common/children";
import { rejectionError } from "../common/limit-ranges";
import { forecastPod, type Forecast } from "../pod/forecast";
import type { Kind } from "./kinds";
import { startQuotaCheck } from "./quota-check";
import type { AnyArgs, Rendered } from "./render";

export interface Candidate {
  component: pulumi.ComponentResource;
  /** Such as `Deployment "web"`. */
  subject: string;
  kind: Kind;
  args: AnyArgs;
  rendered: Rendered;
  /** @default the component's */
  provider?: pulumi.ProviderResource;
  /** What `earlierRanges` returned. */
  earlier: readonly pulumi.Resource[];
}

export interface Admission extends Forecast {
  /** For the guard, which knows whether the run needs new Pods, to stop the run or to warn. */
  refusal?: Refusal;
}

/** Predicts the resources of a workload's Pods, and what the namespace's LimitRanges and ResourceQuotas say to them. */
export async function checkAdmission(given: Candidate): Promise<Admission> {
  const candidate = { ...given, provider: given.provider ?? providerOf(given.component) };
  const { component, subject, args, rendered, provider, earlier } = candidate;
  const { namespace, limitRanges } = args;
  const forecast = await forecastPod(component, { namespace, limitRanges, provider, earlier }, rendered.podSpec);
  const { prediction } = forecast;
  const { known: check = "fail" } = await resolveOutputs(args.limitCheck);
  const messages = templateWarnings(prediction).map((it) => `${subject}: ${it}`);

  if (prediction.verdict === "rejected" && check === "fail") {
    if (await hasGuard(provider)) return { ...forecast, refusal: messages.map(escapeText) };
    if (!isIdle((await resolveOutputs(rendered)).known)) throw rejectionError(subject, prediction);
  }
  for (const message of messages) await warnOn(component, message);
  await startQuotaCheck(candidate, forecast);
  return forecast;
}

async function hasGuard(provider: pulumi.ProviderResource | undefined): Promise<boolean> {
  return !isMocked() && (await currentRun().providers.destinationOf(provider)).is !== "files";
}

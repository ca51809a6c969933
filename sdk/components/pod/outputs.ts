import * as pulumi from "@pulumi/pulumi";
import type { EffectiveResources } from "../../limits/effective";
import { unknownValue } from "../../pulumi/outputs";
import type { Forecast } from "./forecast";

export function effectiveOutput(
  forecast: Promise<Pick<Forecast, "effective" | "secret">>,
): pulumi.Output<EffectiveResources> {
  const result = forecast.then(({ effective, secret }) => {
    if (effective !== undefined) return secret ? pulumi.secret(effective) : effective;
    // Outside a preview nothing may be unknown: there a LimitRange of the program was not readable.
    const unreadable: EffectiveResources = { containers: {}, qosClass: "undetermined", determined: false };
    return pulumi.runtime.isDryRun() ? unknownValue<EffectiveResources>() : unreadable;
  });
  return pulumi.output(result);
}

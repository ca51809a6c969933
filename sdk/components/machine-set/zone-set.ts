import type * as pulumi from "@pulumi/pulumi";
import { derive } from "../../pulumi/inputs";
import type { MachineSetArgs } from "./args";
import { KEYS } from "./keys";
import type { Pool } from "./pool";
import { inZone, shareOf } from "./zones";

/** One zone's part of a pool. */
export interface ZoneSet {
  zone: string | undefined;
  childName: string;
  name: pulumi.Input<string>;
  /** It has the cluster's label, which Cluster API's webhook would otherwise add. */
  selector: Record<string, pulumi.Input<string>>;
  /** Undefined when the autoscaler decides. */
  replicas?: pulumi.Input<number | undefined>;
  /** Undefined when the size is fixed. */
  min?: pulumi.Input<number>;
  autoscalerAnnotations: Record<string, pulumi.Input<string>>;
  options: pulumi.CustomResourceOptions;
}

export function zoneSets({ args, componentName, name: poolName, clusterName }: Pool<MachineSetArgs>): ZoneSet[] {
  const keys = KEYS[args.api ?? "cluster-api"];
  const zones = args.zones ?? [undefined];
  return zones.map((zone, index) => {
    const share = (total: pulumi.Input<number> | undefined) =>
      derive(total, (value) => shareOf(value ?? zones.length, index, zones.length));
    const name = derive(poolName, (value) => inZone(value, zone));
    const selector = { [keys.cluster]: clusterName, [keys.set]: name };
    const set = { zone, childName: inZone(componentName, zone), name, selector };
    if (args.autoscaling === undefined)
      return { ...set, replicas: share(args.size), autoscalerAnnotations: {}, options: {} };

    const [min, max] = [share(args.autoscaling.min), share(args.autoscaling.max)];
    return {
      ...set,
      min,
      autoscalerAnnotations: { [keys.minSize]: derive(min, String), [keys.maxSize]: derive(max, String) },
      // Without this, a pool that moves from a fixed size to a range would lose `replicas`, and OpenShift would reset it to 1.
      options: { ignoreChanges: ["spec.replicas"] },
    };
  });
}

import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../cluster/cluster";
import type { SparkHistoryServerArgs } from "./args";

/** What the component needs in order to read the cluster and to speak in its own name. */
export interface ServerContext {
  component: pulumi.ComponentResource;
  subject: string;
  /** Undefined under mocks, when rendering to files, and in a preview whose cluster is not known yet. */
  cluster(): Promise<Cluster | undefined>;
  /** The user's `dependsOn`: what a preview misses may yet be created by one of them. */
  dependsOn: unknown[];
  /** The LimitRanges that the program has declared before it. */
  earlierRanges: readonly pulumi.Resource[];
}

/** The checked arguments, with a name and a namespace. */
export type Named = SparkHistoryServerArgs & { name: pulumi.Input<string>; namespace: pulumi.Input<string> };

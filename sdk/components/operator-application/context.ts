import type * as pulumi from "@pulumi/pulumi";
import type { Cluster } from "../../cluster/cluster";
import type { OperatorApplicationArgs } from "./args";

/** What every part of one component needs to know. */
export interface OperatorContext {
  component: pulumi.ComponentResource;
  /** The component's name. */
  name: string;
  /** How errors name the component. */
  subject: string;
  args: OperatorApplicationArgs;
  /** Undefined under mocks, when rendering YAML, and in a preview that does not know the cluster yet. */
  cluster(): Promise<Cluster | undefined>;
}

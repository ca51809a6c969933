import * as pulumi from "@pulumi/pulumi";
import type { Subject } from "../guard/pipeline";
import { isMocked } from "../guard/runtime";
import type { Outcome, Reviewer } from "./reviewer";

/** Stands in for the ordinary review of one child of a component. */
export type Judge = (subject: Subject, reviewer: Reviewer) => Promise<Outcome>;

/** The policy's state in one run of a program. */
export class PolicyRun {
  /** Set by `enforceSchedulingPolicy`. */
  reviewer?: Reviewer;
  private readonly judges = new Map<string, Judge>();

  /**
   * Transforms for a direct child of `parent`, which put it before `judge` in place of the ordinary review.
   *
   * The child is known by carrying these transforms, which the package does not export, and by nothing in its
   * manifest. Only when Pulumi runs them is its URN set aside, and Pulumi refuses a second resource with that URN.
   */
  judgedBy(parent: pulumi.ComponentResource, judge: Judge): pulumi.ResourceTransform[] {
    if (isMocked()) return [];
    const mark: pulumi.ResourceTransform = async (resource) => {
      // Transforms are inherited, so this also runs for anything that takes the child as its parent.
      const [expected, actual] = await Promise.all([urnOf(parent), urnOf(resource.opts.parent)]);
      if (expected === actual) this.judges.set(await identityOf(resource), judge);
      return undefined;
    };
    return [mark];
  }

  async judgeOf(subject: Subject): Promise<Judge | undefined> {
    return this.judges.size === 0 ? undefined : this.judges.get(await identityOf(subject));
  }
}

export function urnOf(resource: pulumi.Resource | undefined): Promise<string | undefined> {
  return new Promise((resolve) => (resource ? resource.urn.apply(resolve) : resolve(undefined)));
}

async function identityOf({ type, name, opts }: Pick<Subject, "type" | "name" | "opts">): Promise<string> {
  return JSON.stringify([await urnOf(opts.parent), type, name]);
}

const runs = new WeakMap<object, PolicyRun>();

/** One process can run many programs, through the Automation API or under mocks. Each has its own monitor. */
export function currentRun(): PolicyRun {
  const key = pulumi.runtime.getMonitor() ?? runs;
  const run = runs.get(key) ?? new PolicyRun();
  runs.set(key, run);
  return run;
}

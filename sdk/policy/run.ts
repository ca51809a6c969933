import * as pulumi from "@pulumi/pulumi";
import type { GuardedResource } from "../guard/resource";
import { currentRun, isMocked } from "../pulumi/run";
import { urnOf } from "../pulumi/urns";
import type { Reviewer, ReviewOutcome } from "./reviewer";

/** Stands in for the ordinary review of one child of a component. */
export type ChildReview = (subject: GuardedResource, reviewer: Reviewer) => Promise<ReviewOutcome>;

/** The policy's part of a run. */
export class PolicyRun {
  /** Set by `enforceSchedulingPolicy`. */
  reviewer?: Reviewer;
  private readonly childReviews = new Map<string, ChildReview>();

  /**
   * Transforms for a direct child of `parent`, which put it before `judge` in place of the ordinary review.
   *
   * The child is known by carrying these transforms, which the package does not export, and by nothing in its
   * manifest. Only when Pulumi runs them is its URN set aside, which no other resource can have.
   */
  reviewedBy(parent: pulumi.ComponentResource, childReview: ChildReview): pulumi.ResourceTransform[] {
    if (isMocked()) return [];
    const mark: pulumi.ResourceTransform = async (resource) => {
      // Transforms are inherited, so this also runs for anything that takes the child as its parent.
      const [expected, actual] = await Promise.all([
        urnOf(parent),
        resource.opts.parent && urnOf(resource.opts.parent),
      ]);
      if (expected === actual) this.childReviews.set(await identityOf(resource), childReview);
      return undefined;
    };
    return [mark];
  }

  async reviewOf(subject: GuardedResource): Promise<ChildReview | undefined> {
    return this.childReviews.size === 0 ? undefined : this.childReviews.get(await identityOf(subject));
  }
}

async function identityOf({ type, name, opts }: Pick<GuardedResource, "type" | "name" | "opts">): Promise<string> {
  return JSON.stringify([opts.parent && (await urnOf(opts.parent)), type, name]);
}

export function policyRun(): PolicyRun {
  return currentRun().part(PolicyRun);
}

/**
 * A transformation for a component with exempt children. Pulumi refuses a second resource with a child's URN too, but
 * only after the transforms of both have run, and by then the wrong one could have come first.
 */
export function refuseTwins(subject: string): pulumi.ResourceTransformation {
  const byParent = new Map<pulumi.Resource | undefined, Set<string>>();
  return ({ type, name, opts }) => {
    const seen = byParent.get(opts.parent) ?? new Set();
    const child = `${type} "${name}"`;
    if (seen.has(child)) throw new pulumi.RunError(`${subject} already has the child ${child}. Choose another name.`);
    byParent.set(opts.parent, seen.add(child));
    return undefined;
  };
}

import * as pulumi from "@pulumi/pulumi";
import { valueAt } from "../../kube/object";
import { formatLocation } from "../../kube/path";
import { HELM_RELEASE_TYPE } from "../../kube/pulumi-provider";
import type { Handler } from "../../pulumi/hooks";
import { currentRun } from "../../pulumi/run";
import { childUrn, urnOf } from "../../pulumi/urns";
import { openProperties } from "../../sources/stack/properties";
import type { StackState } from "../state";
import { nextInput, stashName } from "./stash-input";

const STASH_TYPE = "pulumi:index:Stash";

/** A step of the plan for a release's drift. */
export interface ReleaseStep {
  /** What the plan shows for each object. */
  drift: [object: string, shown: unknown][];
  /** Repairs the drift, or stops the run. */
  handler: Handler;
  /** It comes before the Release's own step. */
  isFirst?: boolean;
}

interface Registration {
  /** Settles when the Stash's step is over. */
  done: Promise<unknown>;
  /** What the Release's own step must wait for. */
  mayStart?: Promise<unknown>;
}

/** The Stashes of a run's Releases. A Release has none until it first drifts. */
export class Stashes {
  private readonly releases = new Map<string, pulumi.Resource>();

  /** The transformation that notes each Release, since a transform is not given the resource. */
  readonly remember: pulumi.ResourceTransformation = ({ type, name, opts, resource }) => {
    if (type !== HELM_RELEASE_TYPE) return undefined;
    const parent = opts.parent ? urnOf(opts.parent) : Promise.resolve(undefined);
    parent.then((urn) => this.releases.set(childUrn(urn, type, name), resource)).catch(() => undefined);
    return undefined;
  };

  /**
   * Registers a Release's Stash: changed for a step, and otherwise as it is stored, so that nothing is planned.
   * @param storedUrn the Release's URN in the state, if it has been renamed
   */
  register(urn: string, storedUrn: string, state: StackState, step?: ReleaseStep): Registration {
    const [name, formerName] = [stashName(urn), stashName(storedUrn)];
    const stored = [name, formerName]
      .map((it) => state.resources.get(childUrn(undefined, STASH_TYPE, it)))
      .find(Boolean);
    const storedInput = openProperties(valueAt(stored, ["outputs", "input"])).value;
    const options = { aliases: formerName === name ? [] : [{ name: formerName }] };
    // With no parent and no dependency, it does not keep the Release from being destroyed by --target.
    if (stored && !step) new pulumi.Stash(name, { input: storedInput ?? {} }, options);
    if (!step) return { done: Promise.resolve() };

    const { input, old } = nextInput(storedInput, step.drift);
    const hook = currentRun().hooks.add("beforeReleaseStep", childUrn(undefined, STASH_TYPE, name), step.handler);
    // A Release of a component plugin is not at hand to wait for.
    const release = step.isFirst ? undefined : this.releases.get(urn);
    const stash = new pulumi.Stash(
      name,
      { input },
      {
        ...options,
        dependsOn: release,
        hooks: { beforeCreate: [hook], beforeUpdate: [hook] },
        hideDiffs: old.map((key) => formatLocation(["input", key])),
      },
    );
    const done = urnOf(stash).catch(() => undefined);
    return { done, mayStart: release ? undefined : done };
  }
}

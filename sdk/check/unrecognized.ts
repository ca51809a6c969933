import { groupBy } from "../kube/lookup";
import type { Checked } from "./checker";
import type { Target } from "./target";

/** A stack none of whose objects on a server has the UID that it stored. That may be the wrong cluster. */
export interface Unrecognized {
  server: string;
  /** Set in a run that may have several sources. */
  source?: string;
  uids: string[];
}

/** What a check found under a declared object's name. */
export interface Presence {
  isRead: boolean;
  liveUid?: string;
}

export function presenceOf({ result, live }: Checked): Presence {
  return { isRead: result.status !== "error", liveUid: live?.metadata.uid };
}

/** Stack by stack, since the UIDs of `prod` say nothing of where `dev` belongs. */
export function unrecognizedAmong(objects: readonly (Presence & { target: Target })[]): Unrecognized[] {
  const stacks = groupBy(
    objects.filter(({ target }) => target.declaration.origin.kind === "stack"),
    ({ target }) => JSON.stringify([target.cluster.server, target.provenance.source]),
  );
  return [...stacks.values()].flatMap((stack) => {
    const isRecognized = stack.some(({ target, liveUid }) => target.uid && target.uid === liveUid);
    if (isRecognized || !stack.some(({ isRead }) => isRead)) return [];
    const { cluster, provenance } = stack[0].target;
    return { server: cluster.server, source: provenance.source, uids: stack.flatMap(({ target }) => target.uid || []) };
  });
}

export function describeUnrecognized({ server, source = "stack" }: Unrecognized): string {
  return `No object on ${server} has the UID that the ${source} stored`;
}

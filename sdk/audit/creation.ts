import { textAt, type KubeObject } from "../kube/object";
import type { Case, Conclusion } from "./case";
import { isDuring, type Write } from "./event";
import { isApply } from "./request";
import { Timeline, type Effect } from "./timeline";

/** Who created a live object, of which the metadata is enough. */
export class Creation implements Case {
  private readonly timeline = new Timeline();

  constructor(private readonly live: KubeObject) {}

  see(write: Write): void {
    if (isDuring(this.live.metadata.creationTimestamp, write)) this.timeline.add(write, this.effectOf(write));
  }

  conclude(): Conclusion {
    return { suspects: this.timeline.causes().suspects };
  }

  private effectOf(write: Write): Effect | undefined {
    if (write.name === "") return this.mayHaveGenerated(write) ? { isSuspect: true } : undefined;
    if (write.creates) return { after: true, isSuspect: true, isFresh: true };
    const mayCreate = write.creates === undefined && write.subresource === "";
    return mayCreate && (!write.request || isApply(write.request)) ? { after: true, isSuspect: true } : undefined;
  }

  /** A generated name is only in the response. */
  private mayHaveGenerated({ creates, request, manager }: Write): boolean {
    const { generateName, managedFields = [] } = this.live.metadata;
    const isItsTool = !manager || managedFields.length === 0 || managedFields.some((it) => it.manager === manager);
    return creates === true && isItsTool && (!request || textAt(request, "metadata", "generateName") === generateName);
  }
}

import { doubtsOf, withDoubts } from "../report/doubts";
import { spansClusters, type Report } from "../report/report";
import type { Watcher, WatchEvent } from "../watch/events";

/** Not every change is an event: a clean object may be added, or become pending. */
const FRESH_MS = 1000;

export type Heading = Pick<Report, "failing" | "explain" | "undeclared" | "source" | "version">;

/** How things stand at one moment. */
export interface Sight {
  isReady: boolean;
  /** Why the report is not the whole truth. Empty if it is. */
  doubts: string[];
  report: Report;
}

/** What a watcher sees, for the outlets that show its state. Between events, they share one look a second. */
export class View {
  readonly counts: Record<WatchEvent["event"], number> = { ready: 0, drift: 0, resolved: 0, error: 0, recovered: 0 };
  /** Absent while the sources are first read. */
  watcher?: Pick<Watcher, "health" | "objects">;
  isStopped = false;
  /** Whether it takes a server to say which object is meant. */
  showsServers = false;
  private firstPassSeconds = 0;
  private last?: { at: number; sight: Sight };

  constructor(readonly heading: Heading) {}

  note({ event }: WatchEvent): void {
    this.counts[event]++;
    this.last = undefined;
    if (event !== "ready") return;
    this.firstPassSeconds = process.uptime();
    this.showsServers = spansClusters(this.look().report.objects);
  }

  health(): Omit<Sight, "report"> {
    const { isReady = false, problems = [] } = this.watcher?.health() ?? {};
    if (this.isStopped) return { isReady, doubts: ["The watcher has stopped."] };
    return { isReady, doubts: doubtsOf({ isReady, problems }) };
  }

  look(): Sight {
    const health = this.health();
    const { last } = this;
    if (last && performance.now() - last.at < FRESH_MS && last.sight.doubts.join() === health.doubts.join())
      return last.sight;
    const objects = this.watcher?.objects() ?? [];
    const report = { ...this.heading, objects, time: new Date(), seconds: this.firstPassSeconds };
    this.last = { at: performance.now(), sight: { ...health, report } };
    return this.last.sight;
  }
}

export function reportOf({ report, doubts }: Sight): Report {
  return { ...report, objects: withDoubts(report.objects, doubts, report.source) };
}

import { codeOf } from "../cluster/errors";
import { formatMetrics, type Measured } from "../outlets/metrics";
import type { Log, Outlet } from "../outlets/outlet";
import { reportOf } from "../outlets/view";
import { CommandError, failWithAll } from "../validation/problems";
import { FORMATS, replaceFile, type ReportOutput } from "./outputs";

const AFTER_EVENT_MS = 500;
/** For what changes with no event, such as the timestamp in metrics. */
const REFRESH_MS = 30_000;

export type ReportFile = Required<ReportOutput>;

/** Keeps a watcher's reports current in their files. */
export class ReportFiles implements Outlet {
  private failures: string[] = [];
  private soon?: NodeJS.Timeout;
  private readonly refresh: NodeJS.Timeout;

  /** Writes them once, and throws if it cannot. */
  constructor(
    private readonly files: ReportFile[],
    private readonly measured: Measured,
    private readonly log: Log,
  ) {
    failWithAll(this.write().map((failure) => new CommandError(failure)));
    this.refresh = setInterval(() => this.update(), REFRESH_MS);
  }

  send(): void {
    this.soon ??= setTimeout(() => this.update(), AFTER_EVENT_MS);
  }

  close(): void {
    clearInterval(this.refresh);
    this.update();
  }

  private update(): void {
    clearTimeout(this.soon);
    this.soon = undefined;
    const failures = this.write();
    for (const failure of failures) if (!this.failures.includes(failure)) this.log("error", failure);
    this.failures = failures;
  }

  /** @returns why some could not be written */
  private write(): string[] {
    return this.files.flatMap(({ format, file }) => {
      const { measured } = this;
      const text =
        format === "prometheus" ? formatMetrics(measured) : FORMATS[format]()(reportOf(measured.view.look()), false);
      try {
        replaceFile(file, text);
        return [];
      } catch (error) {
        return `Cannot write ${file}: ${codeOf(error)}.`;
      }
    });
  }
}

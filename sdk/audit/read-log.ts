import { messageOf } from "../cluster/errors";
import { plainBytes } from "./bytes";
import type { AuditEvent } from "./event";
import { eventIn } from "./formats";
import { JsonRecords } from "./json-records";

export interface LogSummary {
  events: number;
  /** Lines or records that are broken, too long, or no audit events. */
  skipped: number;
  /** Why it could not be read to its end. */
  failure?: string;
}

/** Streams a log in any of the formats. A failure to read ends it early, and is not thrown. */
export async function readLog(
  stream: AsyncIterable<Buffer | string>,
  take: (event: AuditEvent) => void,
): Promise<LogSummary> {
  const summary: LogSummary = { events: 0, skipped: 0 };
  const records = new JsonRecords((record) => {
    const event = eventIn(record);
    summary[event ? "events" : "skipped"]++;
    if (event) take(event);
  });
  try {
    for await (const chunk of plainBytes(stream)) records.write(chunk);
  } catch (error) {
    summary.failure = messageOf(error);
  }
  records.end();
  return summary;
}

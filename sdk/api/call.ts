import { escapeLines } from "../report/escape";
import type { CheckRequest } from "../diff/request";
import type { SourceStreams } from "../sources/options";
import { isExpected } from "../validation/problems";
import { CheckError } from "./check-error";
import type { CheckOptions } from "./options";
import { requestOf } from "./request";

/** One call of `check()` or `watch()`. It stands between a run and the program, as a terminal does for a command. */
export class Call {
  readonly request: CheckRequest;
  readonly streams: SourceStreams;
  /** Aborts when the call is over, for whatever reason. */
  readonly signal: AbortSignal;
  /** What `onWarning` threw, which ends the call. */
  thrown?: { error: unknown };
  private readonly ending = new AbortController();
  /** Kept here, since Node may garbage-collect a timeout's signal that only another signal follows. */
  private readonly causes: AbortSignal[];

  /** @throws CheckError for bad options */
  constructor(options: CheckOptions, subject: string, keepWarning?: (message: string) => void) {
    try {
      this.request = requestOf(options, subject);
    } catch (error) {
      throw publicError(error);
    }
    const { signal, onWarning } = options;
    this.causes = signal ? [signal, this.ending.signal] : [this.ending.signal];
    this.signal = AbortSignal.any(this.causes);
    const warn = (text: string): void => {
      if (this.signal.aborted) return;
      const message = escapeLines(text);
      keepWarning?.(message);
      try {
        onWarning?.(message);
      } catch (error) {
        this.thrown = { error };
        this.ending.abort(error);
      }
    };
    const input = (): never => {
      throw new CheckError("Standard input is not read.");
    };
    this.streams = { warn, input, onPluginStderr: warn, signal: this.signal };
  }

  /** Ends its requests, connections and child processes. */
  end(): void {
    this.ending.abort();
  }
}

/** Only the words that the command line would print. A failure's other properties may quote an object, unmasked. */
export function publicError(error: unknown): Error {
  if (isExpected(error)) return new CheckError(escapeLines(error.message.replaceAll("\nerror: ", "\n")));
  const { message = String(error), stack } = Object(error) as Partial<Error>;
  return Object.assign(new Error(escapeLines(message)), stack && { stack: escapeLines(stack) });
}

import { parseJson } from "../kube/object";

/** An event has at most two bodies of 3 MiB, which an export may escape once more. */
export const RECORD_BYTES = 16 * 1024 * 1024;

/** The key of a list of records: in an EventList, in CloudWatch's two outputs, from Event Hubs and from Cloud Logging. */
const BATCH_KEY = /"(items|events|logEvents|records|entries)"\s*:\s*$/;
const BATCH_KEY_BYTES = 64;
/** CloudWatch's export to S3 puts a time in front of each record. */
const TIME_BYTES = new Set(Buffer.from("0123456789-:.+TZ"));

const [TAB, LINE_FEED, RETURN, SPACE, QUOTE, COMMA, BACKSLASH] = [0x09, 0x0a, 0x0d, 0x20, 0x22, 0x2c, 0x5c];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];

/**
 * Cuts a stream into JSON objects, and holds only one at a time. They may be on lines, in a row, pretty-printed, in a
 * list, or in a batch's list. Each goes to `take`, which gets undefined for one that is broken or too long.
 */
export class JsonRecords {
  /** `rest` is what follows a batch's list, and `junk` a line that is no JSON. */
  private within: "gap" | "record" | "rest" | "junk" = "gap";
  private isInBatch = false;
  private hasTime = false;
  private depth = 0;
  private isInString = false;
  private isEscaped = false;
  /** The record so far. It is emptied once `size` is over the limit. */
  private pieces: Buffer[] = [];
  private size = 0;
  private isIndenting = true;
  private indent = 0;
  private recordIndent = 0;

  constructor(private readonly take: (record: unknown) => void) {}

  write(chunk: Buffer): void {
    for (let at = 0; at < chunk.length;) {
      if (this.within === "gap") at = this.skipGap(chunk, at);
      else if (this.within === "junk") at = this.skipLine(chunk, at);
      else at = this.readObject(chunk, at);
    }
  }

  end(): void {
    if (this.within === "record" || this.hasTime) this.take(undefined);
  }

  private skipGap(chunk: Buffer, at: number): number {
    const byte = chunk[at] ?? 0;
    if (byte === LINE_FEED && this.hasTime) return this.junk(at);
    if (this.isBlank(byte)) return at + 1;
    this.isIndenting = false;
    if (byte === OPEN_OBJECT) {
      this.begin("record", 0);
      return at;
    }
    if (byte === CLOSE_LIST && this.isInBatch) {
      this.isInBatch = false;
      this.begin("rest", 1);
    } else if (TIME_BYTES.has(byte)) this.hasTime = true;
    else if (byte !== OPEN_LIST && byte !== CLOSE_LIST && byte !== COMMA) return this.junk(at);
    return at + 1;
  }

  private junk(at: number): number {
    this.take(undefined);
    this.within = "junk";
    this.hasTime = false;
    return at;
  }

  private skipLine(chunk: Buffer, at: number): number {
    const end = chunk.indexOf(LINE_FEED, at);
    if (end < 0) return chunk.length;
    this.within = "gap";
    return end;
  }

  /** Also measures the indentation of the line. */
  private isBlank(byte: number): boolean {
    if (byte === LINE_FEED) {
      this.isIndenting = true;
      this.indent = 0;
      return true;
    }
    if (byte !== SPACE && byte !== TAB && byte !== RETURN) return false;
    if (this.isIndenting) this.indent++;
    return true;
  }

  private begin(within: "record" | "rest", depth: number): void {
    this.within = within;
    this.depth = depth;
    this.recordIndent = within === "record" ? this.indent : 0;
    this.hasTime = false;
  }

  private readObject(chunk: Buffer, start: number): number {
    for (let at = start; at < chunk.length; at++) {
      if (this.isInString) at = this.skipString(chunk, at);
      const byte = chunk[at];
      if (byte === undefined) break;
      if (this.isInString) {
        this.isInString = false;
        if (byte === QUOTE) continue;
      }
      if (byte <= SPACE && this.isBlank(byte)) continue;
      if (this.isIndenting && this.startsAnother(byte)) {
        if (this.within === "record") this.take(undefined);
        this.isInBatch &&= this.indent > 0;
        return this.leave(at);
      }
      this.isIndenting = false;
      if (byte === QUOTE) this.isInString = true;
      else if (byte === OPEN_LIST && this.depth === 1 && this.followsBatchKey(chunk.subarray(start, at))) {
        this.isInBatch = true;
        return this.leave(at + 1);
      } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) this.depth++;
      else if ((byte === CLOSE_OBJECT || byte === CLOSE_LIST) && --this.depth === 0) {
        this.keep(chunk.subarray(start, at + 1));
        if (this.within === "record") this.take(parseJson(Buffer.concat(this.pieces).toString()));
        return this.leave(at + 1);
      }
    }
    this.keep(chunk.subarray(start));
    return chunk.length;
  }

  /** The position of the closing quote, or of the end of a line that was cut short, or the chunk's length. */
  private skipString(chunk: Buffer, start: number): number {
    let { isEscaped } = this;
    let at = start;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === LINE_FEED || (byte === QUOTE && !isEscaped)) break;
      isEscaped = byte === BACKSLASH && !isEscaped;
    }
    this.isEscaped = isEscaped && at === chunk.length;
    return at;
  }

  /** The further lines of a record are indented, so one that is not shows that the record was cut short. */
  private startsAnother(byte: number): boolean {
    return this.indent <= this.recordIndent && byte !== QUOTE && byte !== CLOSE_OBJECT && byte !== CLOSE_LIST;
  }

  private followsBatchKey(latest: Buffer): boolean {
    const tails = [...this.pieces.slice(-BATCH_KEY_BYTES), latest].map((piece) => piece.subarray(-BATCH_KEY_BYTES));
    return BATCH_KEY.test(Buffer.concat(tails).toString("latin1"));
  }

  private keep(piece: Buffer): void {
    this.size += piece.length;
    if (this.size > RECORD_BYTES) this.pieces = [];
    else this.pieces.push(piece);
  }

  private leave(at: number): number {
    this.within = "gap";
    this.pieces = [];
    this.size = 0;
    return at;
  }
}

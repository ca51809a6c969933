import { escapeLines, escapeText } from "../report/escape";
import { eventJson } from "../report/json";
import { summarizeCounts } from "../report/report";
import { objectLines, type TextStyle } from "../report/text";
import type { WatchEvent } from "../watch/events";

function linesOf(event: WatchEvent, style: TextStyle): string[] {
  switch (event.event) {
    case "ready":
      return [`Watching ${summarizeCounts(event.summary)}`];
    case "drift":
      return objectLines(event.object, style);
    case "resolved": {
      const { status } = event.object;
      return objectLines(event.object, style, status === "clean" ? "resolved" : `resolved, and now ${status}`);
    }
    case "error":
      return event.message.split("\n").map((line, index) => `${index === 0 ? "error: " : "  "}${escapeText(line)}`);
    case "recovered":
      return ["Recovered: the watcher sees everything again."];
  }
}

/** The time to the second, and then what `diff` would say. Escaped. */
export function eventText(event: WatchEvent, style: TextStyle): string {
  return `${event.time.replace(/\.\d+/, "")} ${linesOf(event, style).join("\n")}`;
}

/** One line of JSON that is safe on a terminal. */
export function eventLine(event: WatchEvent): string {
  return escapeLines(JSON.stringify(eventJson(event)));
}

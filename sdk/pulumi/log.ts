import * as pulumi from "@pulumi/pulumi";
import { escapeLines } from "../report/escape";

/** What a run has told the user. */
export class Log {
  private readonly said = new Map<string, Promise<void>>();

  /** A hook looks at an object again, and finds mostly what the transform has already said. */
  once(level: "info" | "warn" | "error", message: string, topic = message): void {
    if (!this.said.has(topic)) this.said.set(topic, pulumi.log[level](escapeLines(message)));
  }

  /** Messages travel one at a time, so a step that fails could otherwise end the run before they are shown. */
  async flush(): Promise<void> {
    await Promise.all(this.said.values());
  }
}

import * as pulumi from "@pulumi/pulumi";
import type { StderrListener } from "../cluster/plugin-stderr";
import { escapeLines } from "../report/escape";

/** What a run has told the user. */
export class Log {
  private readonly said = new Set<string>();
  private sent: Promise<unknown> = Promise.resolve();

  /** A hook looks at an object again, and finds mostly what the transform has already said. */
  once(level: "info" | "warn" | "error", message: string, topic = message): void {
    if (this.said.has(topic)) return;
    this.said.add(topic);
    this.sent = Promise.all([this.sent, pulumi.log[level](escapeLines(message))]);
  }

  /** Messages travel one at a time, so a step that fails could otherwise end the run before they are shown. */
  async flush(): Promise<void> {
    await this.sent;
  }
}

/**
 * Shows an exec plugin's standard error, such as a login prompt, while the run waits for it. Pulumi's interactive
 * display has room for one line, so the lines so far are joined.
 */
export function promptListener(): StderrListener {
  const prompt: string[] = [];
  return (lines) => {
    prompt.push(lines.replaceAll("\n", " "));
    void pulumi.log.info(prompt.join(" "), undefined, undefined, true);
  };
}

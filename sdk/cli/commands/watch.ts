import { concealing } from "../../outlets/concealed";
import { eventLine, eventText } from "../../outlets/event-text";
import type { Log, Outlet } from "../../outlets/outlet";
import { Printer } from "../../outlets/printer";
import { listen } from "../../outlets/server";
import { View } from "../../outlets/view";
import { cloudEventsFormat } from "../../outlets/webhook/cloud-events";
import { postTo } from "../../outlets/webhook/post";
import type { WebhookSettings } from "../../outlets/webhook/settings";
import { slackFormat } from "../../outlets/webhook/slack";
import { Webhook } from "../../outlets/webhook/webhook";
import { escapeLines } from "../../report/escape";
import type { WatchEvent } from "../../watch/events";
import { startWatcher } from "../../watch/watcher";
import { streamsOf, hasColor } from "../check-source";
import { EXIT } from "../exit";
import type { Arguments } from "../flags";
import { ReportFiles } from "../report-files";
import type { Terminal } from "../terminal";
import type { WatchFlag } from "../usage";
import { packageVersion } from "../version";
import { watchSettingsOf } from "../watch-settings";

export async function watch(args: Arguments<WatchFlag>, terminal: Terminal): Promise<number> {
  const log: Log = (level, message) => terminal.tell(`${level}: ${escapeLines(message)}\n`);
  if (process.env.PLUMBLINE_WEBHOOK_URL?.trim() === "")
    log("warning", "PLUMBLINE_WEBHOOK_URL is empty, so no webhook gets the events.");
  const { request, name, printsJson, files, address, webhook: target } = await watchSettingsOf(args, process.env);
  const { failing, explain, undeclared } = request;
  const view = new View({ failing, explain, undeclared, source: name, version: packageVersion() });
  const color = hasColor(args, terminal);
  const printer = new Printer(terminal, printsJson ? eventLine : textOf(view, color), log);
  const webhook = target && webhookFor(target, view, log);
  const measured = { view, stdout: printer.backlog, webhook };
  const outlets: Outlet[] = webhook ? [printer, webhook] : [printer];

  const ended = new AbortController();
  const stop = terminal.stopSignal?.();
  stop?.addEventListener("abort", () => ended.abort());
  // Reading a stack can take long, and probes must be answered meanwhile.
  const listener = address && (await listen(address, measured, log));
  try {
    if (listener) log("note", `Listening on ${listener.url}`);
    const started = await startWatcher(request, { ...streamsOf(terminal), signal: ended.signal });
    const watcher = target ? concealing(target.url.href, started) : started;
    view.watcher = watcher;
    if (files.length > 0) outlets.push(new ReportFiles(files, measured, log));
    for await (const event of watcher) {
      view.note(event);
      for (const outlet of outlets) outlet.send(event);
      // A program that picks out drift must not leave its user thinking that there is none.
      if (printsJson && event.event === "error") log("error", event.message);
      if (printsJson && event.event === "recovered") log("note", "The watcher sees everything again.");
    }
  } catch (error) {
    if (!stop?.aborted) throw error;
  } finally {
    view.isStopped = true;
    ended.abort();
    listener?.close();
    await Promise.all(outlets.map(async (outlet) => outlet.close()));
  }
  return EXIT.ok;
}

function textOf(view: View, color: boolean): (event: WatchEvent) => string {
  return (event) => eventText(event, { color, explain: view.heading.explain, showServer: view.showsServers });
}

function webhookFor({ url, format }: WebhookSettings, view: View, log: Log): Webhook {
  const name = view.heading.source;
  const chosen =
    format === "slack"
      ? slackFormat(url, name, textOf(view, false))
      : cloudEventsFormat(name, format === "cloudevents-batch");
  return new Webhook(chosen, postTo(url), log);
}

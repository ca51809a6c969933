import { CommandError, failWithAll } from "../../validation/problems";
import { didYouMean } from "../../validation/spelling";

const FORMATS = ["slack", "cloudevents", "cloudevents-batch"] as const;

export interface WebhookSettings {
  /** A secret, its host included. */
  url: URL;
  format: (typeof FORMATS)[number];
}

/**
 * Removes the URL from the environment, so that no `pulumi` or credential plugin inherits it.
 * @param flag the value of `--webhook-format`
 */
export function takeWebhookSettings(env: NodeJS.ProcessEnv, flag?: string): WebhookSettings | undefined {
  const text = env.PLUMBLINE_WEBHOOK_URL?.trim() ?? "";
  delete env.PLUMBLINE_WEBHOOK_URL;
  const name = flag ?? (env.PLUMBLINE_WEBHOOK_FORMAT?.trim() || "slack");
  const format = FORMATS.find((known) => known === name);
  const url = /^https?:\/\/\S+$/i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  // What is given for a format may be the URL.
  const shown = /^[a-z-]{1,30}$/i.test(name) ? `"${name}"` : "that value";
  const problems = [
    format === undefined &&
      `${flag ? "--webhook-format" : "PLUMBLINE_WEBHOOK_FORMAT"} does not take ${shown}. ${didYouMean(name, FORMATS)}`,
    text !== "" &&
      url === undefined &&
      "PLUMBLINE_WEBHOOK_URL is not a URL. Give one that starts with https:// or http://, with no quotes or spaces.",
    /%(?![\da-f]{2})/i.test(`${url?.username}:${url?.password}`) &&
      "PLUMBLINE_WEBHOOK_URL has a % in its user or password that starts no escape. Write it as %25.",
    text === "" && flag !== undefined && "--webhook-format needs a URL in the variable PLUMBLINE_WEBHOOK_URL.",
  ];
  failWithAll(problems.flatMap((problem) => (problem ? new CommandError(problem) : [])));
  return url && format && { url, format };
}

import { escapeText, unicodeEscape } from "../../report/escape";
import { plural } from "../../report/report";
import type { WatchEvent } from "../../watch/events";
import type { WebhookFormat } from "./format";

/** Slack splits a longer message, which would end its code block. */
const SLACK_LIMIT = 4000;
const DISCORD_LIMIT = 2000;
const NAME_ROOM = 200;
/** For the title's markup, the fences, and the words that tell of a cut. */
const MARGIN = 100;

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
/** An `@` inside a word, as in an email address or an image's digest, calls nobody unless one of these follows. */
const MENTION = /(?<![a-z\d])@|@(?=here|everyone|channel|all)/gi;

/** Text that ends no code block, links nowhere and calls nobody on Slack, Mattermost or Discord. The escapes are JSON's. */
function inert(text: string): string {
  return text
    .replace(MENTION, unicodeEscape)
    .replaceAll("`", unicodeEscape)
    .replaceAll("://", ":\\/\\/")
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? character);
}

/** The start of an inert text, with no half of a character or of an entity at its end. */
function start(text: string, room: number): string {
  return text.slice(0, room).replace(/(&[a-z]*|\p{Cs})$/u, "");
}

function cut(text: string, room: number): string {
  if (text.length <= room) return text;
  const kept = start(text, room);
  const rest = text.slice(kept.length).split("\n").length - 1;
  return `${kept}...\n  (cut${rest > 0 ? `, with ${plural(rest, "more line")}` : ""}: see plumbline diff)`;
}

/** A title, and the events in one code block. */
export function slackFormat(url: URL, name: string, render: (event: WatchEvent) => string): WebhookFormat {
  const title = `Plumbline \`${start(inert(escapeText(name)), NAME_ROOM)}\``;
  // Discord takes Slack's form at an address that ends so.
  const room = (/\/slack\/?$/.test(url.pathname) ? DISCORD_LIMIT : SLACK_LIMIT) - title.length - MARGIN;
  return {
    contentType: "application/json",
    intervalMs: 1000,
    room,
    item: (event) => cut(inert(render(event)), room),
    gap: (message) => inert(message),
    body: (items) =>
      JSON.stringify({
        text: [title, "```", ...items, "```"].join("\n"),
        parse: "none",
        link_names: false,
        unfurl_links: false,
        unfurl_media: false,
        allowed_mentions: { parse: [] },
      }),
  };
}

import { resolve } from "node:path";
import { parseAddress, type Address } from "../outlets/address";
import { takeWebhookSettings, type WebhookSettings } from "../outlets/webhook/settings";
import type { CheckRequest } from "../diff/request";
import { CommandError, failWithAll } from "../validation/problems";
import { describeSource, requestOf } from "./check-source";
import type { Arguments } from "./flags";
import { FORMATS, parseOutputsAmong, type Format, type ReportOutput } from "./outputs";
import type { ReportFile } from "./report-files";
import type { WatchFlag } from "./usage";

/** What the flags and the environment ask of `watch`. */
interface WatchSettings {
  request: CheckRequest;
  name: string;
  printsJson: boolean;
  files: ReportFile[];
  address?: Address;
  webhook?: WebhookSettings;
}

type Output = ReportOutput<Format | "ndjson">;

/** The first that applies is told. */
const REFUSED_OUTPUTS: ((output: Output) => string | false)[] = [
  ({ format }) => format === "fix" && "watch has no --output fix. Run plumbline diff -o fix.",
  ({ format, file }) =>
    format === "ndjson" && file !== undefined && `Events go to standard output. Redirect it: -o ndjson >> ${file}.`,
  ({ format, file }) =>
    !["text", "ndjson"].includes(format) &&
    file === undefined &&
    `watch prints events, as text or with -o ndjson. To keep a report current, give it a file: -o ${format}=FILE.`,
];

function outputsOf(values: string[]): Pick<WatchSettings, "printsJson" | "files"> {
  const outputs = parseOutputsAmong(values, ["ndjson", ...(Object.keys(FORMATS) as Format[])]);
  const problems = outputs.flatMap((output) => REFUSED_OUTPUTS.map((rule) => rule(output)).find(Boolean) || []);
  failWithAll(problems.map((problem) => new CommandError(problem)));
  return {
    printsJson: outputs.some(({ format }) => format === "ndjson"),
    files: outputs.flatMap(({ format, file }) => (file === undefined || format === "ndjson" ? [] : { format, file })),
  };
}

/** The working directory stays where a link led when it was entered, and git-sync swaps its link at each commit. */
function followingLinks(request: CheckRequest, args: Arguments<WatchFlag>): CheckRequest {
  const given = args.get("cwd");
  if (given === undefined) return request;
  return { ...request, sources: { ...request.sources, directory: resolve(args.startedIn, given) } };
}

/** Rejects with all problems at once. */
export async function watchSettingsOf(args: Arguments<WatchFlag>, env: NodeJS.ProcessEnv): Promise<WatchSettings> {
  const attempt = async <T>(read: () => T): Promise<T> => read();
  const parts = [
    attempt(() => followingLinks(requestOf(args), args)),
    attempt(() => outputsOf(args.all("output"))),
    attempt(() => args.all("listen").map(parseAddress).at(-1)),
    attempt(() => takeWebhookSettings(env, args.get("webhook-format"))),
  ] as const;
  failWithAll((await Promise.allSettled(parts)).flatMap((it) => (it.status === "rejected" ? [it.reason] : [])));
  const [request, outputs, address, webhook] = await Promise.all(parts);
  return { request, name: args.get("name") ?? describeSource(args), ...outputs, address, webhook };
}

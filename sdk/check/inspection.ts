import { withCopiesMasked } from "../cli/copied-secrets";
import type { Arguments } from "../cli/flags";
import { loadSource } from "../cli/source-flags";
import type { Terminal } from "../cli/terminal";
import type { SourceFlag } from "../cli/usage";
import type { Cluster } from "../cluster/cluster";
import { readSettings } from "../config/settings";
import type { Settings } from "../drift/settings";
import { escapeText } from "../report/escape";
import type { ReportedObject } from "../report/report";
import { Checker } from "./checker";
import type { CheckedTarget, Source, Target } from "./target";

const PROGRESS_STEPS = 50;
const ERRORS_TOLD = 20;

/** What `diff` and `repair` have in common: a source, the user's settings, and the check of every object. */
export class Inspection {
  private constructor(
    readonly source: Source,
    readonly settings: Settings,
    private readonly deployers: string[] | undefined,
    private readonly terminal: Terminal,
  ) {}

  static async start(args: Arguments<SourceFlag>, terminal: Terminal): Promise<Inspection> {
    const settings = readSettings({ file: args.get("config"), directory: "." });
    const deployers = args.has("deployer") ? args.list("deployer") : undefined;
    return new Inspection(await loadSource(args, terminal), settings, deployers, terminal);
  }

  /** A checker remembers what it has read, so a new one sees the cluster as it is now. */
  newChecker(cluster: Cluster): Checker {
    const today = new Date().toISOString().slice(0, "YYYY-MM-DD".length);
    return new Checker(cluster, { policy: this.settings, deployers: this.deployers, today });
  }

  /** `strangers` are the servers on which no object has the UID that the stack stored. */
  async checkAll(): Promise<{ checked: CheckedTarget[]; strangers: string[] }> {
    const { targets } = this.source;
    const checkers = new Map<Cluster, Checker>();
    const step = Math.ceil(targets.length / PROGRESS_STEPS);
    let done = 0;
    const check = async (target: Target): Promise<CheckedTarget> => {
      const checker = checkers.get(target.cluster) ?? this.newChecker(target.cluster);
      checkers.set(target.cluster, checker);
      const checked = await checker.check(target.declaration);
      if (++done % step === 0) this.terminal.progress(`Checked ${done} of ${targets.length} objects...`);
      return { ...checked, target };
    };
    const checked = withCopiesMasked(await Promise.all(targets.map(check)));
    return { checked, strangers: this.source.fromStack ? strangersAmong(checked) : [] };
  }
}

function strangersAmong(checked: CheckedTarget[]): string[] {
  const serversOf = (some: CheckedTarget[]) => new Set(some.map(({ target }) => target.cluster.server));
  const recognised = serversOf(checked.filter(({ target, live }) => target.uid && live?.metadata.uid === target.uid));
  const read = serversOf(checked.filter(({ result }) => result.status !== "error"));
  return [...read].filter((server) => !recognised.has(server));
}

/** When the report goes to a file or a program, the log must still say why the run failed. */
export function tellErrors(objects: ReportedObject[], terminal: Terminal): void {
  const errors = [...new Set(objects.flatMap(({ error }) => error ?? []))];
  for (const error of errors.slice(0, ERRORS_TOLD)) terminal.tell(`error: ${escapeText(error)}\n`);
  if (errors.length > ERRORS_TOLD) terminal.tell(`error: and ${errors.length - ERRORS_TOLD} more, in the report.\n`);
}

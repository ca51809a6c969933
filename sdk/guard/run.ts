import * as pulumi from "@pulumi/pulumi";
import { Checker } from "../check/checker";
import { today } from "../check/judge-input";
import type { Cluster } from "../cluster/cluster";
import { mergeSettings, readSettings } from "../config/settings";
import { MODES, type Mode, type Settings } from "../drift/settings";
import { Storage } from "../helm/storage";
import { computedIn } from "../kube/lookup";
import type { KubeObject } from "../kube/object";
import { currentRun } from "../pulumi/run";
import { InputError } from "../validation/problems";
import type { PlannedRepair } from "./late-settings";
import { ClusterProof } from "./proof";
import type { ChildGuarding, RunSettings, Stage } from "./resource";
import { StackSecrets } from "./stack-secrets";
import { StackState } from "./state";

/** The guard's part of a run. */
class GuardRun {
  readonly stages: Stage[] = [];
  /** Whether the stack's transform is registered, for `guard()` or for a stage. */
  coversStack = false;
  /** Whether `guard()` was called. */
  guardsStack = false;
  /** Components' children, by URN, that have left their guarding to the stack's transform, which runs after theirs. */
  readonly children = new Map<string, ChildGuarding>();
  /** The LimitRanges that the program has declared so far. */
  readonly limitRanges = new Map<Cluster, KubeObject[]>();
  readonly repairs: PlannedRepair[] = [];
  /** Whether a replacement has been planned so far. */
  replaces = false;
  /** One time for the whole run, so that no rule expires between a plan and its hook. */
  readonly now = today();
  readonly stackSecrets = new StackSecrets();
  readonly proof = new ClusterProof();
  private readonly checkers = new Map<Cluster, Checker>();
  private readonly storages = new Map<Cluster, Storage>();
  private merged?: Settings;
  private read?: Promise<StackState | undefined>;

  /** The state from before this run, read once. Undefined if the engine does not give it. */
  state(): Promise<StackState | undefined> {
    return (this.read ??= StackState.read());
  }

  /** Adds a call's options to what `plumbline.yaml` and earlier calls have said. */
  addSettings(settings: Settings, file?: string): Settings {
    const directory = pulumi.runtime.getRootDirectory() || process.cwd();
    const fromFile = this.merged && file === undefined ? {} : readSettings({ file, directory });
    return (this.merged = mergeSettings(mergeSettings(fromFile, this.merged ?? {}), settings));
  }

  /** `PLUMBLINE_MODE` comes first, so that nobody has to change code during an incident. */
  settings(): RunSettings {
    const settings = this.merged ?? this.addSettings({});
    return { ...settings, mode: modeFromEnvironment() ?? settings.mode ?? "repair" };
  }

  mode(): Mode {
    return this.settings().mode;
  }

  /** Whether the engine may have deleted objects for a replacement. A preview deletes nothing. */
  hasReplaced(): boolean {
    return this.replaces && !pulumi.runtime.isDryRun();
  }

  /** Helm's records as they were before this run changed them. */
  storageOf(cluster: Cluster): Storage {
    return computedIn(this.storages, cluster, () => new Storage(cluster));
  }

  checkerFor(cluster: Cluster): Checker {
    const { secrets, providers } = currentRun();
    const settings = (): RunSettings => this.settings();
    return computedIn(
      this.checkers,
      cluster,
      () =>
        new Checker(cluster, {
          // A component may be checked before `guard()` adds its rules.
          get policy() {
            return settings();
          },
          today: this.now,
          secrets,
          snapshot: providers.snapshotOf(cluster),
        }),
    );
  }
}

export function guardRun(): GuardRun {
  return currentRun().part(GuardRun);
}

function modeFromEnvironment(): Mode | undefined {
  const text = process.env.PLUMBLINE_MODE?.trim().toLowerCase();
  const mode = MODES.find((candidate) => candidate === text);
  if (!text || mode) return mode;
  const message = `${JSON.stringify(text)} is not valid. Use one of ${MODES.join(", ")}.`;
  throw new InputError("PLUMBLINE_MODE", [{ path: "", message }]);
}

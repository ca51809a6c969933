import * as pulumi from "@pulumi/pulumi";
import { readSettings, mergeSettings } from "../config/settings";
import { MODES, type Mode, type Settings } from "../drift/settings";
import { InputError } from "../validation/problems";

/** Whether the program runs under `pulumi.runtime.setMocks`, or with no engine at all. */
export function isMocked(): boolean {
  const monitor = pulumi.runtime.getMonitor();
  return monitor === undefined || "mocks" in monitor;
}

const NO_RUN = {};

/** State that lasts for one run. The Automation API runs a program several times in one process. */
export function perRun<T>(create: () => T): () => T {
  const byRun = new WeakMap<object, T>();
  return () => {
    const run = pulumi.runtime.getMonitor() ?? NO_RUN;
    const state = byRun.get(run) ?? create();
    byRun.set(run, state);
    return state;
  };
}

const configuration = perRun((): { settings?: Settings } => ({}));

/** Adds a call's options to what `plumbline.yaml` and earlier calls have said. */
export function addSettings(settings: Settings, file?: string): void {
  const state = configuration();
  const directory = pulumi.runtime.getRootDirectory() || process.cwd();
  const fromFile = state.settings && file === undefined ? {} : readSettings({ file, directory });
  state.settings = mergeSettings(mergeSettings(fromFile, state.settings ?? {}), settings);
}

export function currentSettings(): Settings {
  if (configuration().settings === undefined) addSettings({});
  return configuration().settings ?? {};
}

/** `PLUMBLINE_MODE` comes first, so that nobody has to change code during an incident. */
export function currentMode(): Mode {
  const text = process.env.PLUMBLINE_MODE?.trim().toLowerCase();
  if (!text) return currentSettings().mode ?? "repair";
  const mode = MODES.find((candidate) => candidate === text);
  if (mode) return mode;
  const message = `${JSON.stringify(text)} is not valid. Use one of ${MODES.join(", ")}.`;
  throw new InputError("PLUMBLINE_MODE", [{ path: "", message }]);
}

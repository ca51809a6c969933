// What every stack goes through: the release deploys it, the working tree takes over, people edit it, and it is destroyed.
import { readFileSync, realpathSync, symlinkSync, unlinkSync } from "node:fs";
import path from "node:path";
import type { Finished } from "../../dev/process";
import { testCluster } from "../support/cluster";
import { tempDirectory } from "../support/files";
import { type Outcome, type Stack, succeeded } from "../support/stack";
import { exitCodes, losses, lostFields, printed } from "./losses";
import { type Both, fromBoth, released, type Version, workingTree } from "./versions";

export interface Scenario {
  create(): Promise<Stack>;
  /** All that the release does to the stack. */
  deploy(stack: Stack): Promise<void>;
  /** Hand edits after the upgrade, beside the label that each object gets. */
  edit?(stack: Stack): Promise<void>;
  /** Runs while those edits stand. It must leave the cluster as it is. */
  whileEdited?(stack: Stack): Promise<void>;
}

/** The state's resources, and their live objects by URN. */
export interface Snapshot {
  resources: any[];
  live: Record<string, any>;
}

export interface Story {
  /** As the release left it. */
  deployed: Snapshot;
  /** After one more `pulumi up` of the release, which is then undone. */
  reference: Snapshot;
  /** After the working tree's first `pulumi up`. */
  upgraded: Snapshot;
  repaired: Snapshot;
  destroyed: Snapshot;
  runs: Record<"reference" | "preview" | "up" | "editedPreview" | "repair" | "lastPreview" | "destroy", Outcome>;
  diffs: Record<"clean" | "edited" | "editedOldState", Both<Finished>>;
  /** An edit fails if the update has deleted its object. */
  failedEdits: string[];
  /** The folder of the release that deployed. */
  release: string;
  /** The package's files that Node.js loaded for the program or the plugin. */
  loaded: Both<string[]>;
}

const cluster = testCluster();
const LABEL = "edited-by-hand";
const NO_CHANGES = { args: ["--expect-no-changes"] };

const isObject = ({ custom, type }: any) => custom && type.startsWith("kubernetes:");
const isPatch = ({ type }: any) => type.endsWith("Patch");

function refOf({ id, inputs: { apiVersion, kind } }: any) {
  const [name, namespace] = id.split("/").reverse();
  return { apiVersion, kind, namespace, name };
}

async function liveObjects(resources: any[]): Promise<Record<string, any>> {
  const read = async (resource: any) => [resource.urn, await cluster.get(refOf(resource))];
  return Object.fromEntries(await Promise.all(resources.filter(isObject).map(read)));
}

function install(stack: Stack, { directory }: Version): void {
  const link = path.join(stack.directory, "node_modules", "pulumi-plumbline");
  unlinkSync(link);
  symlinkSync(directory, link);
}

/** A run, and which of these folders' files its Node.js processes loaded. */
async function traced(operate: (env: NodeJS.ProcessEnv) => Promise<Outcome>, folders: string[]) {
  const trace = path.join(tempDirectory({ trace: "" }), "trace");
  const NODE_OPTIONS = `${process.env.NODE_OPTIONS ?? ""} --require ${JSON.stringify(path.join(__dirname, "trace.js"))}`;
  const outcome = await operate({ NODE_OPTIONS, TRACE_FILE: trace });
  const files = readFileSync(trace, "utf8").split("\n");
  return { outcome, loaded: files.filter((file) => folders.some((folder) => isIn(folder, file))) };
}

const isIn = (folder: string, file: string) => file.startsWith(realpathSync(folder) + path.sep);

async function play(commit: string, scenario: Scenario): Promise<Story> {
  const [release, stack] = await Promise.all([released(commit), scenario.create()]);
  const folders = [release.directory, workingTree().directory];
  const stateFile = path.join(tempDirectory(), "state.json");
  const snapshot = async (state?: any): Promise<Snapshot> => {
    const { resources = [] } = (state ?? (await stack.export({ showSecrets: true }))).deployment;
    return { resources, live: await liveObjects(resources) };
  };
  const diff = (...source: string[]) =>
    fromBoth(release, (version) =>
      version.plumbline(["diff", ...source, "-o", "json"], { cwd: stack.directory, env: stack.env }),
    );

  install(stack, release);
  await scenario.deploy(stack);
  succeeded(await stack.pulumi(["stack", "export", "--show-secrets", "--file", stateFile]));
  const deployed = await snapshot(JSON.parse(readFileSync(stateFile, "utf8")));

  // Even an update with no changes rewrites the state, so the one to compare with is made here and then put back.
  const again = await traced((env) => stack.up({ env }), folders);
  const reference = await snapshot();
  succeeded(await stack.pulumi(["stack", "import", "--file", stateFile]));

  // From here on a failure is kept for the test of that claim.
  install(stack, workingTree());
  const preview = await stack.preview(NO_CHANGES);
  const clean = await diff("--stack", stack.name);
  const up = await traced((env) => stack.up({ env }), folders);
  const upgraded = await snapshot();

  const label = { metadata: { labels: { [LABEL]: "yes" } } };
  const whole = upgraded.resources.filter((resource) => isObject(resource) && !isPatch(resource));
  const edits = await Promise.allSettled(whole.map((resource) => cluster.patch(refOf(resource), label)));
  edits.push(...(await Promise.allSettled([scenario.edit?.(stack)])));
  const edited = await diff("--stack", stack.name);
  const editedOldState = await diff("--state", stateFile);
  await scenario.whileEdited?.(stack);
  const editedPreview = await stack.preview();
  const repair = await stack.up();
  const repaired = await snapshot();
  const lastPreview = await stack.preview(NO_CHANGES);

  // The release's own state again, so that the working tree must know the delete hooks by the names stored there.
  succeeded(await stack.pulumi(["stack", "import", "--file", stateFile]));
  const destroy = await stack.destroy({ args: ["--run-program"] });
  const destroyed = { ...(await snapshot()), live: await liveObjects(deployed.resources) };

  return {
    ...{ deployed, reference, upgraded, repaired, destroyed },
    runs: { reference: again.outcome, preview, up: up.outcome, editedPreview, repair, lastPreview, destroy },
    diffs: { clean, edited, editedOldState },
    failedEdits: edits.flatMap((edit) => (edit.status === "rejected" ? String(edit.reason) : [])),
    release: release.directory,
    loaded: { was: again.loaded, now: up.loaded },
  };
}

/** The live object of the one Kubernetes resource with this kind and name in the state. */
export function liveOf({ live }: Snapshot, kind: string, name: string): any {
  const urns = Object.keys(live).filter((urn) => urn.endsWith(`:${kind}::${name}`));
  if (urns.length !== 1) throw new Error(`The state has ${urns.length} of ${kind} ${name}: ${Object.keys(live)}`);
  return live[urns[0]!];
}

export const markOf = (object: any, name: string) => object.metadata.annotations?.[`guard.plumbline/${name}`];
export const warningsIn = ({ diagnostics }: Outcome) => diagnostics.filter(({ severity }) => severity === "warning");

/** Each hook in the state, with its resource. Those of machines end in a part that is new in each run. */
export function hooksIn({ resources }: Snapshot): string[] {
  return resources.flatMap(({ urn, resourceHooks = {} }) =>
    Object.entries<string[]>(resourceHooks).flatMap(([when, names]) =>
      names.map((name) => `${urn} ${when} ${name.replace(/-[0-9a-f]{8}$/, "-*")}`),
    ),
  );
}

const mapLive = ({ live }: Snapshot, pick: (object: any) => unknown) =>
  Object.fromEntries(Object.entries(live).map(([urn, object]) => [urn, object && pick(object)]));
const uids = (snapshot: Snapshot) => mapLive(snapshot, ({ metadata }) => metadata.uid);

/** An object without what controllers go on writing. */
function written({ metadata: { labels, annotations, managedFields }, ...object }: any): object {
  const managers = managedFields?.filter(({ subresource }: any) => !subresource);
  return { ...object, status: undefined, labels, annotations, managers };
}

const changedUrns = ({ steps }: Outcome, op: string) =>
  Object.values(steps)
    .flatMap((step) => (step.op === op && step.type.startsWith("kubernetes:") ? step.urn : []))
    .sort();

/** Adds the set-up, and the tests that hold for every stack. The result is filled in before the first test. */
export function upgradeStory(commit: string, scenario: Scenario): Story {
  const story = {} as Story;
  const objectUrns = () => Object.keys(story.deployed.live).sort();

  beforeAll(async () => void Object.assign(story, await play(commit, scenario)));

  it("ran the release before the switch, and the working tree after it", () => {
    const folderOf = (file: string) => (isIn(story.release, file) ? "release" : "working tree");
    expect(new Set(story.loaded.was.map(folderOf))).toEqual(new Set(["release"]));
    expect(new Set(story.loaded.now.map(folderOf))).toEqual(new Set(["working tree"]));
  });

  it("starts from live objects that the release has no more to do to", () => {
    expect(Object.values(uids(story.deployed))).not.toContain(undefined);
    expect(succeeded(story.runs.reference).changes).toEqual({});
    expect(mapLive(story.reference, written)).toEqual(mapLive(story.deployed, written));
  });

  it("plans nothing, and finds no drift", () => {
    expect(story.runs.preview.changes).toEqual({});
    expect(changedUrns(succeeded(story.runs.preview), "same")).toEqual(expect.arrayContaining(objectUrns()));
    expect(warningsIn(story.runs.preview).filter(({ message }) => /\bdrift\b/.test(message))).toEqual([]);
  });

  it("changes no object, annotation or field manager in an update", () => {
    expect(succeeded(story.runs.up).changes).toEqual({});
    expect(mapLive(story.upgraded, written)).toEqual(mapLive(story.deployed, written));
  });

  it("keeps each URN, type token, parent, ID and component output in the state", () => {
    const stored = ({ resources }: Snapshot) =>
      resources.map(({ urn, type, parent, id, protect, retainOnDelete, custom, outputs }) => {
        return { urn, type, parent, id, protect, retainOnDelete, outputs: custom ? undefined : outputs };
      });
    expect(losses(stored(story.reference), stored(story.upgraded))).toEqual([]);
  });

  it("finds a hand edit of each object in the preview, and plans an update", () => {
    const { editedPreview } = story.runs;
    expect(story.failedEdits).toEqual([]);
    expect(changedUrns(succeeded(editedPreview), "update")).toEqual(objectUrns());
    const warnings = warningsIn(editedPreview).map(({ message }) => message);
    const unreported = story.deployed.resources
      .filter((resource) => isObject(resource) && !isPatch(resource))
      .map(refOf)
      .map(({ kind, namespace, name }) => `${kind} ${namespace ? `${namespace}/` : ""}${name}:`)
      .filter((object) => !warnings.some((warning) => warning.includes(object) && warning.includes(LABEL)));
    expect(unreported).toEqual([]);
  });

  it.each([
    ["--stack", "edited"],
    ["--state, in the state that the release wrote", "editedOldState"],
  ] as const)("finds those edits with diff %s", (_, name) => {
    const drifted = printed(story.diffs[name].now).objects.filter(({ status }: any) => status === "drifted");
    expect(drifted.map(({ urn }: any) => urn).sort()).toEqual(objectUrns());
  });

  it.each([
    ["a clean stack", "clean", 0],
    ["an edited stack", "edited", 1],
    ["the release's state", "editedOldState", 1],
  ] as const)("gives the release's exit code and JSON fields for %s", (_, name, code) => {
    expect(lostFields(story.diffs[name])).toEqual([]);
    expect(exitCodes(story.diffs[name])).toEqual({ was: code, now: code });
  });

  it("repairs the edits, and then plans nothing", () => {
    expect(changedUrns(succeeded(story.runs.repair), "update")).toEqual(objectUrns());
    const labels = (snapshot: Snapshot) => mapLive(snapshot, ({ metadata }) => metadata.labels ?? {});
    expect(labels(story.repaired)).toEqual(labels(story.deployed));
    expect(story.runs.lastPreview.changes).toEqual({});
    succeeded(story.runs.lastPreview);
  });

  it("changes no UID, in the update or in the repair", () => {
    expect(uids(story.upgraded)).toEqual(uids(story.deployed));
    expect(uids(story.repaired)).toEqual(uids(story.deployed));
  });

  it("destroys the stack from the state that the release wrote", () => {
    succeeded(story.runs.destroy);
    expect(story.destroyed.resources).toEqual([]);
    const deleted = story.deployed.resources.filter((it) => isObject(it) && !isPatch(it) && !it.retainOnDelete);
    expect(deleted.map(({ urn }) => urn).filter((urn) => story.destroyed.live[urn])).toEqual([]);
  });

  return story;
}

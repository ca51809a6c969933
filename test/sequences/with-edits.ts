import { isDeepStrictEqual } from "node:util";
import { testCluster, waitFor } from "../support/cluster";
import { FaultProxy } from "../support/fault-proxy";
import { killUpAfterWrite } from "../support/kill";
import { createPlainly } from "../support/plain-create";
import { Generated, slotsOf } from "./generate";
import { Random } from "./random";
import { MIRROR, Site } from "./site";
import { asDeclared, nameOf, read, resolved, write, type Slot } from "./slots";

/** A hand edit that may still be there. */
interface Edit {
  value: unknown;
  /** What the program said when it was made. */
  declared: unknown;
  /** Whether every run since has had to keep it. */
  mustStay: boolean;
  /** Whether a refresh has copied it into the stored inputs. */
  isStored?: boolean;
  /** Whether the object had nothing there, as after an earlier removal. */
  isAddition: boolean;
}

/** Rules for some of the slots. The others' edits are drift. */
const IGNORED: Record<string, string> = {
  "metadata/annotations/note": "metadata.annotations.note",
  "metadata/labels/cost-centre": "metadata.labels.cost-centre",
  "data/app.conf": 'data["app.conf"]',
  "stringData/password": "data.password",
  "spec/template/spec/containers/app/env/B": "spec.template.spec.containers[*].env[name=B]",
  "spec/colour": "spec.colour",
};
const GUARD = { ignore: Object.values(IGNORED).map((path) => ({ path })) };

const valueIn = (live: any, slot: Slot) => {
  const value = read(live, slot.at);
  return typeof value === "string" ? value.replace(MIRROR, "") : value;
};

/** Whether a list has all that the program has added since an edit, and otherwise only what it or the edit has. */
function isMerged(found: any = [], wanted: any = [], { value = [], declared = [] }: any): boolean {
  const isIn = (list: unknown[]) => (item: unknown) => list.some((other) => isDeepStrictEqual(item, other));
  if (![found, wanted, value, declared].every(Array.isArray) || isDeepStrictEqual(wanted, declared)) return false;
  return wanted.every(isIn([...declared, ...found])) && found.every(isIn([...wanted, ...value]));
}

/** One generated program among people who edit and delete its objects, change the mode, and kill updates. */
class Sequence {
  private readonly edits = new Map<string, Edit>();
  private readonly ids: string[];
  private marks = 0;
  /** What has happened so far, for a failure's message. */
  private readonly story: string[] = [];
  /** Each slot's value as last deployed. */
  private deployed = new Map<string, unknown>();

  constructor(
    private readonly random: Random,
    private readonly site: Site,
    private readonly proxy: FaultProxy,
    private readonly createsPlainly: boolean,
  ) {
    this.ids = Object.keys(site.generated.resources);
  }

  async start(): Promise<void> {
    this.resetProxy();
    this.site.declare(GUARD);
    await this.site.run("up");
    await this.site.read();
    this.deployed = this.declared();
    for (const [id, resource] of Object.entries(this.site.generated.resources))
      this.story.push(`${id}: ${JSON.stringify(resource).replace(/\{"name":"K\d+","value":"x"\},|"K\d+":"x",/g, "")}`);
  }

  async round(seed: number, round: number): Promise<void> {
    const { random, site } = this;
    const mode = random.pick(["repair", "repair", "repair", "warn", "warn", "off"]);
    const refresh = random.pick(["", "", "", "before", "with"]);
    const isKilled = mode === "repair" && random.chance(25);
    // Without a read, the provider meets hand edits alone, and may well fail on them.
    const deleted = mode === "repair" && !isKilled ? await this.deleteSome() : [];
    if (mode !== "off") await this.editSome(deleted);
    const isSafe = (id: string): boolean =>
      mode !== "off" || ![...this.edits.keys()].some((key) => key.startsWith(`${id} `));
    if (isKilled) await this.killAnUpdate();
    // Nor does the provider wait for a Pod with skipAwait to go, before it creates the replacement.
    const mayReplace = (id: string): boolean => mode !== "off" || !(id === "source" || id.startsWith("pod"));
    site.generated.change((id, slot) => isSafe(id) && (!slot.replaces || mayReplace(id)));
    if (random.chance(20)) site.generated.rename(round);
    site.declare(GUARD);

    const context = `seed ${seed}, round ${round}, mode ${mode}, refresh "${refresh}", killed ${isKilled}, deleted [${deleted}]`;
    this.tellChanges();
    this.story.push(context);
    const before = site.live;
    const refreshes = mode === "off" ? "" : refresh;
    if (refreshes === "before") await site.run("refresh");
    const up = await site.run("up", { mode, args: refreshes === "with" ? ["--refresh"] : [] });
    const [, preview, reported] = await Promise.all([site.read(), site.run("preview", { mode }), site.stack.diff()]);

    if (refreshes || mode === "off") for (const edit of this.edits.values()) edit.mustStay = false;
    if (refreshes) for (const edit of this.edits.values()) edit.isStored = true;
    const inDoubt = this.ids.filter((id) => this.isInDoubt(id, mode));
    const isAnnounced = (id: string): boolean =>
      preview.diagnostics.some(({ message }) => message.includes(id) && message.includes("A refresh has overwritten"));
    const due = refreshes === "with" ? inDoubt.filter((id) => isAnnounced(id) || this.hasStoredRemoval(id)) : [];
    const isDue = (resource: string): boolean =>
      this.ids.some(
        (id) =>
          resource.endsWith(` ${site.generated.nameOf(id)}`) &&
          (due.includes(id) || (due.includes("source") && this.dependsOnSource(id))),
      );
    const replaced = this.ids.filter((id) => site.live[id]?.metadata.uid !== before[id].metadata.uid);
    const faults = [
      ...replaced
        .filter((id) => ![...deleted, ...inDoubt].includes(id) && !this.hasCause(id, replaced))
        .map((id) => `${id} was replaced`),
      ...this.ids.flatMap((id) => this.faultsOf(id, mode, replaced.includes(id), reported[site.generated.nameOf(id)])),
      ...Object.entries(preview.changes)
        .filter(([resource]) => !isDue(resource))
        .map(
          ([resource, step]) =>
            `the next preview plans: ${step} ${resource} at ${Object.values(preview.steps).find(({ name }) => resource.endsWith(` ${name}`))?.diffs}`,
        ),
    ];
    if (faults.length > 0)
      throw new Error(
        [
          ...faults,
          ...up.diagnostics
            .map(({ message }) => message)
            .filter(
              (line) =>
                this.culprits(faults.join()).some((id) => line.includes(id)) && !line.includes("pending operations"),
            ),
        ].join("\n"),
      );
    this.deployed = this.declared();
  }

  /** A failure, with what had happened to the resources that it names. */
  explain(failure: string): string {
    const storyOf = (id: string) => this.story.filter((line) => line.startsWith(id) || line.startsWith("seed"));
    return [failure, ...this.culprits(failure.replace(/^drift.*/gm, "")).flatMap(storyOf)].join("\n");
  }

  private culprits(text: string): string[] {
    return this.ids.filter((id) => text.includes(id));
  }

  private tellChanges(): void {
    for (const [key, value] of this.declared())
      if (!isDeepStrictEqual(value, this.deployed.get(key)))
        this.story.push(`${key}: declared ${JSON.stringify(value)}`);
  }

  private resetProxy(): void {
    this.proxy.clear();
    if (this.createsPlainly) createPlainly(this.proxy);
  }

  private declared(): Map<string, unknown> {
    const { generated, live } = this.site;
    const entries = this.ids.flatMap((id) =>
      slotsOf(id).map(
        (slot) => [`${id} ${nameOf(slot)}`, resolved(read(generated.resources[id]!.object, slot.at), live)] as const,
      ),
    );
    return new Map(entries);
  }

  private async deleteSome(): Promise<string[]> {
    const ids = this.ids.filter((id) => id !== "source" && this.random.chance(6));
    for (const id of ids) {
      await testCluster().delete(this.site.live[id]);
      await waitFor(`${id} to go`, async () => !(await testCluster().get(this.site.live[id])));
    }
    return ids;
  }

  private async editSome(deleted: string[]): Promise<void> {
    const { random } = this;
    for (const id of this.ids.filter((each) => !deleted.includes(each) && random.chance(40))) {
      const slot = random.pick(slotsOf(id).filter(({ edit }) => edit));
      const key = `${id} ${nameOf(slot)}`;
      const declared = this.deployed.get(key);
      const value = slot.optional && declared !== undefined && random.chance(25) ? undefined : slot.edit!(++this.marks);
      await waitFor(`an edit of ${id}`, async () => {
        const live = asDeclared(await testCluster().get(this.site.live[id]));
        write(live, slot.at, value);
        const path = `${await testCluster().objectPath(live)}?fieldManager=kubectl-edit`;
        return testCluster().request("PUT", path, live);
      });
      this.story.push(`${key}: edited to ${JSON.stringify(value)}`);
      const isAddition = this.edits.get(key)?.isAddition || read(this.site.live[id], slot.at) === undefined;
      this.edits.set(key, { value, declared, mustStay: true, isAddition });
    }
  }

  /** Starts to deploy changes that replace nothing, kills that, and takes them back. */
  private async killAnUpdate(): Promise<void> {
    const { generated, stack } = this.site;
    const original = structuredClone(generated.resources);
    generated.change((id, slot) => !slot.replaces && !generated.resources[id]!.opts.replaceOnChanges);
    this.site.declare(GUARD);
    this.tellChanges();
    this.story.push("seed: an update is killed, and those changes are taken back");
    await killUpAfterWrite(stack.stack, this.proxy, 2 + this.random.below(14));
    this.resetProxy();
    Object.assign(generated.resources, original);
    for (const edit of this.edits.values()) edit.mustStay = false;
  }

  /**
   * A limit in docs/guard-limits.md: once a refresh has stored an edit that no fingerprint covers, the program's value is
   * deployed over it. That can take a replacement, and after `up --refresh` it falls to the next run.
   */
  private isInDoubt(id: string, mode: string): boolean {
    const { object, opts } = this.site.generated.resources[id]!;
    const hasNoFingerprint = opts.replaceOnChanges?.some((path) => ["*", "metadata.annotations"].includes(path));
    return slotsOf(id).some((slot) => {
      const isSecret = object.kind === "Secret" || /secret/.test(JSON.stringify(read(object, slot.at) ?? ""));
      const isKept = mode !== "repair" || nameOf(slot) in IGNORED;
      return (isSecret || hasNoFingerprint) && isKept && this.edits.get(`${id} ${nameOf(slot)}`)?.isStored;
    });
  }

  /** An edit of a list also removes the item that was there. */
  private hasStoredRemoval(id: string): boolean {
    return [...this.edits].some(
      ([key, { isStored, value }]) =>
        key.startsWith(`${id} `) && isStored && (value === undefined || Array.isArray(value)),
    );
  }

  private dependsOnSource(id: string): boolean {
    return /\$(output|resource)/.test(JSON.stringify(this.site.generated.resources[id]!.object));
  }

  private hasCause(id: string, replaced: string[]): boolean {
    const { opts } = this.site.generated.resources[id]!;
    const now = this.declared();
    const patterns: string[] = opts.replaceOnChanges ?? [];
    const replaces = (slot: Slot) =>
      slot.replaces || patterns.includes("*") || patterns.includes(slot.at.slice(0, 2).join("."));
    const hasChanged = (slot: Slot) =>
      !isDeepStrictEqual(now.get(`${id} ${nameOf(slot)}`), this.deployed.get(`${id} ${nameOf(slot)}`));
    // With no fingerprint, a removal that a refresh has stored looks like an addition to the program.
    const isLostRemoval = (slot: Slot) => {
      const edit = this.edits.get(`${id} ${nameOf(slot)}`);
      return (
        patterns.length > 0 &&
        edit?.mustStay === false &&
        (edit.value === undefined || typeof edit.value === "object" || slot.at.includes("port"))
      );
    };
    return (
      slotsOf(id).some((slot) => replaces(slot) && (hasChanged(slot) || isLostRemoval(slot))) ||
      (this.dependsOnSource(id) && replaced.includes("source"))
    );
  }

  private faultsOf(id: string, mode: string, isNew: boolean, reported: any): string[] {
    const live = this.site.live[id];
    if (live === undefined) return [`${id} is gone`];
    const declared = this.declared();
    let staying = 0;
    const faults = slotsOf(id).flatMap((slot) => {
      const key = `${id} ${nameOf(slot)}`;
      const [wanted, found, edit] = [declared.get(key), valueIn(live, slot), this.edits.get(key)];
      // What a person removed and then added anew is theirs, even when the program drops its own value.
      if (edit?.isAddition && edit.declared !== undefined && wanted === undefined)
        Object.assign(edit, { declared: undefined, mustStay: false });
      const mayStay =
        edit && !isNew && (mode !== "repair" || nameOf(slot) in IGNORED) && isDeepStrictEqual(edit.declared, wanted);
      if (isDeepStrictEqual(found, wanted)) {
        this.edits.delete(key);
        return mayStay && edit.mustStay ? [`${key}: the edit ${JSON.stringify(edit.value)} was undone`] : [];
      }
      staying++;
      if (edit && !isNew && mode !== "repair" && isMerged(found, wanted, edit)) {
        this.edits.set(key, { ...edit, value: found, declared: wanted });
        return [];
      }
      return mayStay && isDeepStrictEqual(found, edit.value)
        ? []
        : [`${key}: declared ${JSON.stringify(wanted)}, live ${JSON.stringify(found)}`];
    });
    const status = staying > 0 ? "drifted" : "clean";
    const isWhole = reported.status === status && reported.drift.length >= staying;
    return isWhole
      ? faults
      : [
          ...faults,
          `${id}: ${staying} edits stay, and diff --stack says ${JSON.stringify({ ...reported, ignored: undefined })}`,
        ];
  }
}

export async function runWithEdits(seed: number, rounds: number): Promise<void> {
  const random = new Random(`with edits ${seed}`);
  const proxy = await FaultProxy.start(testCluster().kubeconfig);
  const site = await Site.create(new Generated(random), proxy.kubeconfig());
  const sequence = new Sequence(random, site, proxy, seed % 2 === 1);
  try {
    await sequence.start();
    for (let round = 1; round <= rounds; round++) await sequence.round(seed, round);
  } catch (error) {
    throw new Error(sequence.explain((error as Error).message), { cause: error });
  } finally {
    await Promise.all([site.stop(), proxy.stop()]);
  }
}

import type { Cluster } from "../cluster/cluster";
import { messageOf } from "../cluster/errors";
import { Snapshot } from "../cluster/snapshot";
import { normalize } from "../drift/declaration";
import { isForeign } from "../drift/field-managers";
import type { History } from "../drift/history";
import { WANTS, type Evidence, type JudgeInput, type Want } from "../drift/judge/input";
import { judge } from "../drift/judge/judge";
import type { Verdict } from "../drift/judge/verdict";
import type { ObjectResult } from "../drift/result";
import { computedIn } from "../kube/lookup";
import { groupKind, refOf, withValueAt, type KindRef, type KubeObject } from "../kube/object";
import { Schema } from "../kube/schema";
import { Redactor } from "../secrets/redactor";
import { SecretSet } from "../secrets/secret-set";
import { absentResult } from "./absence";
import { shareSecretsOf, stateOutputsOf, type Declaration, type Origin } from "./declaration";
import { dryRunCreate, type DryRun } from "./dry-run";
import { judgeInputFor, type JudgeOptions } from "./judge-input";
import { readRelated, readRelatedForReasons } from "./related-objects";
import { emptyResult, resultOf } from "./results";
import { Survey } from "./survey";

export interface Checked {
  /** Masked, and safe to show. Nothing else here is. */
  result: ObjectResult;
  /** The declaration as the server would take it: with its namespace filled in, and ready to create. */
  declared: KubeObject;
  live?: KubeObject;
  verdict?: Verdict;
  /** Of its kind, if the cluster serves that. */
  schema?: Schema;
  /** Made only when the verdict needed one. */
  dryRun?: DryRun;
  /** What is known of the declaration's past. */
  history?: History;
  /** For a server's errors about this object. */
  redactor: Redactor;
}

export interface CheckerOptions extends JudgeOptions {
  /**
   * The run's secrets, which are masked in every result. Each check adds those of its object.
   * @default a set of the checker's own
   */
  secrets?: SecretSet;
  /**
   * What objects are read through.
   * @default a new one, which remembers for ever
   */
  snapshot?: Snapshot;
}

/** Declared objects in, findings out, for one cluster. Checks that run together share their requests. */
export class Checker {
  readonly snapshot: Snapshot;
  private readonly secrets: SecretSet;
  private readonly survey: Survey;
  private readonly schemas = new Map<string, Schema>();
  private readonly servedKinds = new Map<string, Promise<KindRef | undefined>>();

  constructor(
    readonly cluster: Cluster,
    private readonly options: CheckerOptions,
  ) {
    this.snapshot = options.snapshot ?? new Snapshot(cluster, { maxAgeMs: Infinity });
    this.secrets = options.secrets ?? new SecretSet();
    this.survey = new Survey(cluster, this.snapshot);
  }

  /**
   * Never rejects: a failure is a result with the status `error`.
   * @param options.fresh read the object itself again, as before a write
   * @param options.read gives the live object, for a caller that has it already
   */
  async check(
    declaration: Declaration,
    options: { fresh?: boolean; read?(declared: KubeObject): Promise<KubeObject | undefined> } = {},
  ): Promise<Checked> {
    const { secrets, ...normalized } = normalize(declaration.object, declaration.secrets ?? []);
    let { declared } = normalized;
    let live: KubeObject | undefined;
    const outputs = stateOutputsOf(declaration);
    const newRedactor = (): Redactor => new Redactor(declared, secrets, [live, outputs], this.secrets);
    try {
      const type = await this.cluster.resolve(declared);
      // A program's run may yet add the version.
      if (!type && declaration.origin.kind !== "program") await this.refuseOtherVersion(declared);
      const namespace = type?.namespaced ? declared.metadata.namespace || this.cluster.defaultNamespace : undefined;
      if (type) declared = withValueAt(declared, ["metadata", "namespace"], namespace);
      const ref = refOf(declared);
      const [found, schema] = await Promise.all([
        type && (options.read?.(declared) ?? (options.fresh ? this.cluster : this.snapshot).get(ref)),
        type && this.schemaOf(ref),
      ]);
      live = found;
      const scoped = { ...declaration, object: declared, secrets };
      shareSecretsOf(this.secrets, scoped, [live, outputs]);
      const redactor = newRedactor();
      const absent = (): ObjectResult => absentResult(scoped, this.options);
      // A TTL deletes a Job's Pods first, and the Job is on its way out meanwhile.
      const isLeaving = live?.metadata.deletionTimestamp && absent().status !== "missing";
      if (!live || !schema || isLeaving) return { result: absent(), declared, schema, redactor };

      const input = judgeInputFor(scoped, live, schema, this.options);
      const { verdict, dryRun } = await this.judged(input, declaration.origin);
      const result = resultOf(verdict, redactor, outputs);
      return { result, declared, live, verdict, schema, dryRun, history: input.history, redactor };
    } catch (error) {
      const redactor = newRedactor();
      const message = redactor.text(messageOf(error));
      return { result: { ...emptyResult(refOf(declared), "error"), error: message }, declared, redactor };
    }
  }

  async schemaOf(kind: KindRef): Promise<Schema> {
    const key = `${kind.apiVersion} ${kind.kind}`;
    const document = this.schemas.has(key) ? undefined : await this.cluster.openApi(kind.apiVersion);
    const schema = this.schemas.get(key) ?? Schema.ofKind(document, kind);
    // A new CRD's schema is published a moment after the kind is served.
    if (schema.isKnown) this.schemas.set(key, schema);
    return schema;
  }

  /** An object whose kind is served only in another version cannot be read, and may well exist. */
  private async refuseOtherVersion(wanted: KindRef): Promise<void> {
    const key = groupKind(wanted);
    const served = await computedIn(this.servedKinds, key, () => this.cluster.findKind(key));
    if (served === undefined || groupKind(served) !== key || served.apiVersion === wanted.apiVersion) return;
    throw new Error(
      `The cluster does not serve ${wanted.kind} in ${wanted.apiVersion}, but in ${served.apiVersion}. ` +
        "Declare that version, or deploy the CustomResourceDefinition that has this one.",
    );
  }

  /** managedFields decide most objects. For the rest, evidence is gathered kind by kind, while an outcome is open. */
  private async judged(input: JudgeInput, origin: Origin): Promise<{ verdict: Verdict; dryRun?: DryRun }> {
    const { declared, live, partial } = input;
    let dryRun: DryRun | undefined;
    let evidence: Evidence = { related: await readRelatedForReasons(this.snapshot, live) };
    let verdict = judge(input, evidence);
    const gather: Record<Want, () => Promise<Evidence>> = {
      hooks: async () => {
        const times = verdict.managers.filter(isForeign).map(({ entry }) => Date.parse(entry.time ?? ""));
        return origin.kind === "release" ? { earlierHooks: await origin.hooksAt(times) } : {};
      },
      related: async () => ({ related: await readRelated(this.snapshot, live) }),
      "dry run": async () => (partial ? {} : (dryRun = await dryRunCreate(this.cluster, declared, live))),
      targeting: async () => ({ targeting: await this.survey.targeting(live) }),
      controllers: async () => ({ controllers: await this.survey.workOf(verdict.suspects, live) }),
    };
    for (const want of WANTS) {
      if (!verdict.wants.has(want)) continue;
      evidence = { ...evidence, ...(await gather[want]()) };
      verdict = judge(input, evidence);
    }
    return { verdict, dryRun };
  }
}

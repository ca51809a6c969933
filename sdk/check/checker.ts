import type { Cluster } from "../cluster/cluster";
import { Snapshot } from "../cluster/snapshot";
import { expectedToVanish, normalize } from "../drift/declaration";
import { rulesFor } from "../drift/ignore-rules";
import type { JudgeInput } from "../drift/judge/input";
import { judge } from "../drift/judge/judge";
import type { Verdict } from "../drift/judge/verdict";
import type { ObjectResult } from "../drift/result";
import type { DriftPolicy } from "../drift/settings";
import type { History } from "../drift/stored/fingerprint";
import {
  groupKind,
  refOf,
  withValueAt,
  type KindRef,
  type KubeObject,
  type Location,
  type ObjectRef,
} from "../kube/object";
import { Schema } from "../kube/schema";
import { Redactor } from "../secrets/redactor";
import { dryRunCreate, readRelatedForReasons, readRelated, type DryRun } from "./evidence";
import { judgeInputFor } from "./judge-input";
import { emptyResult, resultOf } from "./results";

/** An object as someone declared it. */
export interface Declaration {
  object: KubeObject;
  /** Where it holds values that Pulumi marks as secret. */
  secrets?: readonly Location[];
  /** It is a patch, and speaks only for the fields that it has. */
  partial?: boolean;
  ignoreChanges?: readonly string[];
  /** Given when it comes from a stack's state, and so is exactly what was deployed. */
  deployed?: { outputs?: KubeObject; fieldManager?: string; protect?: boolean };
  /** Given when it comes from a running program, with the annotation that holds its last deployed fingerprint. */
  program?: { fingerprintKey: string };
}

export interface Checked {
  /** Masked, and safe to show. Nothing else here is. */
  result: ObjectResult;
  /** The declaration as the server would take it: with its namespace settled, and ready to create. */
  declared: KubeObject;
  live?: KubeObject;
  verdict?: Verdict;
  /** Made only when the verdict needed one. */
  dryRun?: DryRun;
  /** For a program's object: what its fingerprint says, if it has one. */
  history?: History;
  /** For a server's errors about this object. */
  redactor: Redactor;
}

export interface CheckerOptions {
  policy: DriftPolicy;
  /** The date in UTC as `YYYY-MM-DD`, for rules that expire. */
  today: string;
  /**
   * Field managers that deploy.
   * @default Pulumi for a stack or a program; for a manifest, the known tool that owns most of it
   */
  deployers?: readonly string[];
  /**
   * How long a list of objects serves later reads.
   * @default for ever
   */
  maxAgeMs?: number;
}

/** Declared objects in, findings out, for one cluster. Checks that run together share their requests. */
export class Checker {
  readonly snapshot: Snapshot;
  private readonly schemas = new Map<string, Schema>();
  private readonly servedKinds = new Map<string, Promise<KindRef | undefined>>();

  constructor(
    readonly cluster: Cluster,
    private readonly options: CheckerOptions,
  ) {
    this.snapshot = new Snapshot(cluster, { maxAgeMs: options.maxAgeMs ?? Infinity });
  }

  /**
   * Never rejects: a failure is a result with the status `error`.
   * @param options.fresh read the object itself again, as before a write
   */
  async check(declaration: Declaration, options: { fresh?: boolean } = {}): Promise<Checked> {
    const { secrets, ...normalized } = normalize(declaration.object, declaration.secrets ?? []);
    let { declared } = normalized;
    let live: KubeObject | undefined;
    const redactor = (): Redactor => new Redactor(declared, secrets, [live, declaration.deployed?.outputs]);
    try {
      const type = await this.cluster.resolve(declared);
      // A program's run may yet add the version.
      if (!type && !declaration.program) await this.refuseOtherVersion(declared);
      const namespace = type?.namespaced ? declared.metadata.namespace || this.cluster.defaultNamespace : undefined;
      if (type) declared = withValueAt(declared, ["metadata", "namespace"], namespace);
      const ref = refOf(declared);
      const [found, schema] = await Promise.all([
        type && (options.fresh ? this.cluster : this.snapshot).get(ref),
        type && this.schemaOf(ref),
      ]);
      live = found;
      // A TTL deletes a Job's Pods first, and the Job is on its way out meanwhile.
      const isLeaving = live?.metadata.deletionTimestamp && this.absent(ref, declared).status === "clean";
      if (!live || !schema || isLeaving) return { result: this.absent(ref, declared), declared, redactor: redactor() };

      const input = judgeInputFor({ ...declaration, object: declared, secrets }, live, schema, this.options);
      const { verdict, dryRun } = await this.judged(input);
      const hider = redactor();
      const result = resultOf(verdict, hider, declaration.deployed?.outputs);
      return { result, declared, live, verdict, dryRun, history: input.history, redactor: hider };
    } catch (error) {
      const message = redactor().text(error instanceof Error ? error.message : String(error));
      return { result: { ...emptyResult(refOf(declared), "error"), error: message }, declared, redactor: redactor() };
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
    const search = this.servedKinds.get(key) ?? this.cluster.findKind(key);
    this.servedKinds.set(key, search);
    const served = await search;
    if (served === undefined || groupKind(served) !== key || served.apiVersion === wanted.apiVersion) return;
    throw new Error(
      `The cluster does not serve ${wanted.kind} in ${wanted.apiVersion}, but in ${served.apiVersion}. ` +
        "Declare that version, or deploy the CustomResourceDefinition that has this one.",
    );
  }

  /** Ownership settles most objects. Only the rest cost further reads, and only what those leave costs a dry run. */
  private async judged(input: JudgeInput): Promise<{ verdict: Verdict; dryRun?: DryRun }> {
    const { declared, live, partial } = input;
    let verdict = judge(input, { related: await readRelatedForReasons(this.snapshot, live) });
    if (!verdict.wantsEvidence) return { verdict };
    const related = await readRelated(this.snapshot, live);
    verdict = judge(input, { related });
    if (!verdict.wantsEvidence || partial) return { verdict };
    const dryRun = await dryRunCreate(this.cluster, declared, live);
    return { verdict: judge(input, { related, ...dryRun }), dryRun };
  }

  private absent(ref: ObjectRef, declared: KubeObject): ObjectResult {
    const { policy, today } = this.options;
    const rule = rulesFor(ref, policy.ignore ?? [], today).find(
      ({ pattern, manager }) => pattern.length === 0 && !manager,
    );
    const reason = expectedToVanish(declared) ?? rule?.reason;
    if (reason === undefined) return emptyResult(ref, "missing");
    return { ...emptyResult(ref, "clean"), ignored: [{ path: "", reason: `it is gone: ${reason}` }] };
  }
}

import { isPod } from "../../kube/kinds";
import { remembered } from "../../kube/lookup";
import { PULUMI_UPDATER } from "../../kube/pulumi-provider";
import type { Difference } from "../compare/compare";
import { repeatsAKey } from "../compare/list-items";
import { managersOf, type FieldManager } from "../field-managers";
import { NO_HISTORY, type Past } from "../history";
import type { RelatedObjects } from "../known/admission-plugins";
import { CONTROLLERS } from "../known/controllers/table";
import { WriteTable, type KnownController } from "../known/known-write";
import { OTHER_CONTROLLERS } from "../known/tools";
import type { ControllerRule } from "../settings";
import { copiersAmong, writersOfOtherVersions } from "./attribution";
import { remainingAfter } from "./dry-run";
import type { Evidence, JudgeInput, Want } from "./input";
import { signOf, type Sign } from "./signs";
import { substitutionsAmong } from "./substitutions";

const BUILT_IN = new WriteTable(CONTROLLERS);
const withUsers = remembered((users: readonly ControllerRule[]) => {
  const rows = users.map((rule) => ({ ...rule, id: "yours", reason: rule.reason ?? "a controller of yours" }));
  return new WriteTable<KnownController>([...rows, ...CONTROLLERS]);
});

/** One object under judgement: what holds for all of its differences, each worked out once. */
export class Inquiry {
  readonly managers: FieldManager[];
  readonly ofOtherVersions: FieldManager[];
  readonly hasDeployer: boolean;
  readonly related: RelatedObjects;
  readonly controllers: WriteTable<KnownController>;
  /** The same difference, if it remains against the dry run's object. */
  readonly afterDryRun: (difference: Difference) => Difference | undefined;
  /** For a removal, the addition that took its place, and the other way round. */
  readonly substitutions: ReadonlyMap<Difference, Difference>;
  /** The evidence that could change an outcome. */
  readonly wants = new Set<Want>();
  /** The field managers for which `controllers` is wanted. */
  readonly suspects = new Set<FieldManager>();
  private readonly signs = new Map<FieldManager, Sign | undefined>();
  private repeatsAKey?: boolean;
  private copiers?: Set<FieldManager>;

  constructor(
    readonly input: JudgeInput,
    readonly evidence: Evidence,
    differences: readonly Difference[],
  ) {
    this.substitutions = substitutionsAmong(differences);
    this.managers = managersOf(input.declared, input.live, input.roles ?? {});
    this.ofOtherVersions = writersOfOtherVersions(this.managers, input.live);
    this.hasDeployer = this.managers.some(({ role }) => role === "deployer");
    this.related = evidence.related ?? {};
    const users = input.policy?.controllers;
    this.controllers = users?.length ? withUsers(users) : BUILT_IN;
    this.afterDryRun = remainingAfter(evidence.admitted, input);
  }

  pastOf({ declaredAt, path }: Difference): Past {
    return (this.input.history ?? NO_HISTORY)(declaredAt, path);
  }

  /** Whether a manager may have created the object from a copy of an earlier one. */
  mayHaveCopied(manager: FieldManager): boolean {
    return !this.hasDeployer && (this.copiers ??= copiersAmong(this.managers, this.input.declared)).has(manager);
  }

  /** From 4.29 the provider creates an object with two list items of one key, and then cannot apply to it. */
  providerCannotUpdate(): boolean {
    const { declared, schema, roles, isInUpdate, release } = this.input;
    if (release) return false;
    const applies = isInUpdate === true && roles?.fieldManager !== undefined && roles.fieldManager !== PULUMI_UPDATER;
    return applies && !isPod(declared) && (this.repeatsAKey ??= repeatsAKey(declared, schema));
  }

  /** What shows a field manager to be a controller, if anything does. */
  signOf(manager: FieldManager): Sign | undefined {
    if (!this.signs.has(manager)) {
      const { declared, live, stored } = this.input;
      const isListed = OTHER_CONTROLLERS.includes(manager.name) || this.controllers.names(manager.name, declared);
      const { managers, hasDeployer, evidence } = this;
      // The deployer's entry also goes when others have taken all of its fields.
      const mayBeCopy =
        !hasDeployer && stored?.metadata.uid !== live.metadata.uid && !(Number(live.metadata.generation) > 1);
      this.signs.set(manager, signOf({ manager, managers, mayBeCopy, declared, live, isListed, evidence }));
    }
    return this.signs.get(manager);
  }
}

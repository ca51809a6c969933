/** Selects differences that are not to be reported. Every field that is given must match; `*` matches any text. */
export interface IgnoreRule {
  /** A kind, alone or with its group: `Deployment`, `Gateway.networking.istio.io`. */
  kind?: string;
  namespace?: string;
  name?: string;
  /** A path as findings print it, and all below it: `spec.template.spec.containers[*].image`. */
  path?: string;
  /** The field manager that wrote the difference. */
  manager?: string;
  /** Shown beside each difference that the rule hides. */
  reason?: string;
  /**
   * The last day (UTC) on which the rule applies, as `YYYY-MM-DD`.
   * @default it never expires
   */
  until?: string;
}

/** What the user has said about drift, in code or in `plumbline.yaml`. */
export interface DriftPolicy {
  /** @default nothing is ignored */
  ignore?: IgnoreRule[];
  /**
   * Unknown writers whose changes `pulumi up` may undo, or `"*"` for all.
   * @default a change by an unknown writer stops the run
   */
  repairWriters?: string[] | "*";
  /**
   * Kinds that a repair may delete and create again, beside Pod.
   * @default only Pods are replaced
   */
  allowReplace?: string[];
  /**
   * More field managers that are a person's tool; `*` matches any text.
   * @default kubectl, k9s, Lens, Headlamp and other dashboards
   */
  personTools?: string[];
}

export const MODES = ["repair", "fail", "warn", "off"] as const;

/** `repair` plans the fix, `fail` stops the run, `warn` only reports, and `off` reads nothing. */
export type Mode = (typeof MODES)[number];

/** The contents of `plumbline.yaml`. */
export interface Settings extends DriftPolicy {
  /**
   * What `guard()` does about drift. `PLUMBLINE_MODE` overrides it.
   * @default "repair"
   */
  mode?: Mode;
}

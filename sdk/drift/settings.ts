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
   * The last day (UTC) on which the rule applies, as `YYYY-MM-DD`; or the time at which it ends, with an offset, as
   * `2030-01-31T18:00:00Z`.
   * @default it never expires
   */
  until?: string;
}

/** A controller's job: differences that it makes there are not drift. Every field that is given must match. */
export interface ControllerRule {
  /** The paths of the job, as findings print them, and all below them; `*` matches any text, field or item. */
  paths: string[];
  /**
   * The controller's field managers; `*` matches any text.
   * @default any that is not a person's tool
   */
  fieldManagers?: string[];
  /**
   * Kinds, alone or with their group: `Deployment`, `*.example.com`.
   * @default any kind
   */
  kinds?: string[];
  /**
   * Keys of annotations or labels, one of which the declaration must have; `*` matches any text.
   * @default the controller needs no invitation
   */
  invitedBy?: string[];
  /**
   * The subresource through which it writes, such as `scale`.
   * @default any, or none
   */
  subresource?: string;
  /**
   * Whether it also changes declared values.
   * @default false, so it only adds
   */
  overwrites?: boolean;
  /**
   * Whether the rule applies even where a person's tool owns the field.
   * @default false
   */
  anyOwner?: boolean;
  /** Shown beside each difference that the rule explains. */
  reason?: string;
}

/** What the user has said about drift, in code or in `plumbline.yaml`. */
export interface DriftPolicy {
  /** @default nothing is ignored */
  ignore?: IgnoreRule[];
  /**
   * Controllers, scripts and unknown writers whose changes may be undone, or `"*"` for all.
   * @default a controller's change is only reported, and an unknown writer's stops `pulumi up`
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
  /**
   * The jobs of your own controllers.
   * @default the built-in table, and what the cluster shows
   */
  controllers?: ControllerRule[];
  /**
   * Whether to report labels and annotations from every writer that is not shown to be a controller.
   * @default false, so only those from people, scripts and other deploy tools
   */
  strict?: boolean;
}

export const MODES = ["repair", "fail", "warn", "off"] as const;

/** `repair` plans the fix, `fail` stops the run, `warn` only reports, and `off` reads nothing. */
export type Mode = (typeof MODES)[number];

/** What to do about a Pod that the cluster would reject. */
export type LimitCheck = "fail" | "warn";

/** The contents of `plumbline.yaml`. */
export interface Settings extends DriftPolicy {
  /**
   * What `guard()` does about drift. `PLUMBLINE_MODE` overrides it.
   * @default "repair"
   */
  mode?: Mode;
  /**
   * What `guard()` does about a plain workload whose Pods a LimitRange would refuse. `fail` stops a change that needs
   * new Pods. A component follows its own `limitCheck`.
   * @default "warn"
   */
  limitCheck?: LimitCheck;
}

import type * as pulumi from "@pulumi/pulumi";

export interface OperatorApplicationArgs {
  /** The operator's namespace, and that of each namespaced manifest that names none. List a Namespace to create it. */
  namespace: pulumi.Input<string>;
  /**
   * The name of the objects that the component adds: Roles, bindings, a ServiceAccount and the Application.
   * @default the component's name
   */
  name?: string;
  /**
   * The operator, in any order. A string is the path of a YAML or JSON file, or of a directory of them.
   * @default only the objects of `chart`
   */
  operator?: string | (string | OperatorManifest | OperatorEntry)[];
  /**
   * A Helm chart, whose objects join those of `operator`. A string is the path of a local one.
   * @default none
   */
  chart?: string | OperatorChart;
  /**
   * What the operator manages. These are created last and deleted first.
   * @default none
   */
  resources?: string | (string | OperatorManifest | OperatorEntry)[];
  /**
   * The CRDs that the operator installs itself, such as `widgets.example.com`. `pulumi up` waits for them.
   * @default none
   */
  installsCrds?: (string | InstalledCrd)[];
  /**
   * How long to wait for the CRDs to be established, and for their deletion under `deleteCrds`.
   * @default 300
   */
  crdTimeoutSeconds?: pulumi.Input<number>;
  /**
   * The namespaces that the operator watches: `"own"`, `"all"` or a list. `rules` are granted there and nowhere else.
   * @default "own"
   */
  watchNamespaces?: "own" | "all" | string[];
  /**
   * The environment variable that gives the operator those namespaces, separated by commas, and empty for all.
   * @default no variable is set
   */
  watchNamespacesEnv?: string;
  /**
   * What the operator may do in the namespaces that it watches. Rules for cluster-scoped resources go to a ClusterRole.
   * @default no RBAC is generated
   */
  rules?: OperatorRule[];
  /**
   * What the operator may do everywhere, whatever it watches.
   * @default none
   */
  clusterRules?: OperatorRule[];
  /**
   * The names of the workloads in `operator` that get the variable and the rules.
   * @default the only Deployment, StatefulSet or DaemonSet
   */
  workloads?: string[];
  /**
   * Deletes the bundled and the installed CRDs on removal, unless objects of their kinds remain. Removal then needs
   * `pulumi destroy --run-program`.
   * @default false
   */
  deleteCrds?: boolean;
  /**
   * On removal, `true` leaves the listed Namespaces, PersistentVolumeClaims and PersistentVolumes. `false` deletes those
   * that the component created, a Namespace with all that is in it. Those that were there before are always left.
   * @default Namespaces stay, and the claims and volumes that the component created are deleted
   */
  keepData?: boolean;
  /**
   * Takes over the objects of an operator that is already installed, as by kubectl or Helm.
   * @default false: the preview warns of each object that exists, and names its field manager
   */
  adopt?: boolean;
  /**
   * Describes the whole as an `app.k8s.io/v1beta1` Application, which owns the operator's objects in its namespace.
   * @default no Application
   */
  application?: ApplicationArgs;
}

/** A Helm chart: either `path`, or `name` and `version`. It is rendered by the provider, and makes no Helm release. */
export interface OperatorChart {
  /**
   * A local chart: a directory, or a `.tgz` file.
   * @default the chart `name` in `repo`
   */
  path?: pulumi.Input<string>;
  /**
   * The chart's name in `repo`, or its whole `oci://` address.
   * @default the chart at `path`
   */
  name?: pulumi.Input<string>;
  /**
   * The URL of a chart repository, or of an `oci://` registry.
   * @default none, for `path` and for an `oci://` name
   */
  repo?: pulumi.Input<string>;
  /**
   * The version of `name`.
   * @default none, for `path`
   */
  version?: pulumi.Input<string>;
  /**
   * The chart's values. A secret one is secret wherever it lands.
   * @default the chart's own
   */
  values?: pulumi.Input<Record<string, unknown>>;
  /**
   * `.Release.Name`, from which most charts name their objects.
   * @default the component's `name`
   */
  releaseName?: pulumi.Input<string>;
  /**
   * Leaves out the CRDs in the chart's `crds/` directory.
   * @default false
   */
  skipCrds?: pulumi.Input<boolean>;
  /**
   * `.Capabilities.KubeVersion`, such as `1.34.0`.
   * @default the cluster's
   */
  kubeVersion?: pulumi.Input<string>;
  /**
   * `.Capabilities.APIVersions`, beside the built-in ones.
   * @default the cluster's
   */
  apiVersions?: pulumi.Input<pulumi.Input<string>[]>;
  /**
   * For a chart repository that asks for a login.
   * @default none
   */
  username?: pulumi.Input<string>;
  /**
   * The password of `username`.
   * @default none
   */
  password?: pulumi.Input<string>;
}

/** A Kubernetes object. Apart from `apiVersion`, `kind` and `metadata` itself, any value may be an Output. */
export interface OperatorManifest {
  /** Such as `apps/v1`. */
  apiVersion: string;
  /** Such as `Deployment`. */
  kind: string;
  /** The object's name, and its other metadata. */
  metadata: OperatorManifestMetadata;
  [field: string]: unknown;
}

export interface OperatorManifestMetadata {
  /** If this is an Output, list the manifest as `{ manifest, key }`. */
  name: pulumi.Input<string>;
  /**
   * Dropped for a cluster-scoped kind.
   * @default the component's namespace
   */
  namespace?: pulumi.Input<string>;
  [field: string]: unknown;
}

/** A manifest or a file, with options. */
export interface OperatorEntry {
  /**
   * The object.
   * @default the objects in `file`
   */
  manifest?: OperatorManifest;
  /**
   * A file or directory. The options hold for each object in it.
   * @default the object in `manifest`
   */
  file?: string;
  /**
   * What must hold before the object counts as ready: a condition type such as `Ready`, `condition=Type=Value`,
   * `jsonpath={.status.phase}=Running`, or a list of these.
   * @default the provider's own wait, which for a custom kind is none
   */
  waitFor?: string | string[];
  /**
   * How long to wait for the object to be ready, or to be gone.
   * @default the provider's 600
   */
  timeoutSeconds?: number;
  /**
   * Identifies the manifest in Pulumi's state. The object is kept when its key changes.
   * @default its name, with its namespace if that is a plain string
   */
  key?: string;
}

export interface InstalledCrd {
  /** `<plural>.<group>`. */
  name: string;
  /**
   * Decides whether `rules` for it go to the Roles or to the ClusterRole.
   * @default "Namespaced"
   */
  scope?: "Namespaced" | "Cluster";
}

/** An RBAC rule. */
export interface OperatorRule {
  /**
   * `""` is the core group.
   * @default none, for a rule with `nonResourceURLs`
   */
  apiGroups?: string[];
  /**
   * Plural names, with a subresource where needed: `widgets/status`.
   * @default none, for a rule with `nonResourceURLs`
   */
  resources?: string[];
  /** Such as `get`, `list` and `watch`. */
  verbs: pulumi.Input<pulumi.Input<string>[]>;
  /**
   * Limits the rule to these objects.
   * @default every object
   */
  resourceNames?: pulumi.Input<pulumi.Input<string>[]>;
  /**
   * Paths such as `/metrics`.
   * @default none
   */
  nonResourceURLs?: string[];
}

export interface ApplicationArgs {
  /**
   * What dashboards show.
   * @default none
   */
  descriptor?: pulumi.Input<ApplicationDescriptor>;
  /**
   * Named values and references, as in the Application API's `spec.info`.
   * @default none
   */
  info?: pulumi.Input<pulumi.Input<Record<string, unknown>>[]>;
  /**
   * Makes the Application own `resources` too. Deleting it by hand then deletes them and the operator in no order,
   * which leaves stuck those that have finalizers.
   * @default false
   */
  ownResources?: boolean;
}

export interface ApplicationDescriptor {
  /** What the application is, such as `PostgreSQL`. @default none */
  type?: pulumi.Input<string>;
  /** The application's own version. @default none */
  version?: pulumi.Input<string>;
  /** A short description. @default none */
  description?: pulumi.Input<string>;
  /** Notes for its users, in CommonMark. @default none */
  notes?: pulumi.Input<string>;
  /** Words to search by. @default none */
  keywords?: pulumi.Input<pulumi.Input<string>[]>;
  /** Its icons. @default none */
  icons?: pulumi.Input<pulumi.Input<ApplicationIcon>[]>;
  /** Who maintains the software. @default none */
  maintainers?: pulumi.Input<pulumi.Input<ApplicationContact>[]>;
  /** Who answers for this installation. @default none */
  owners?: pulumi.Input<pulumi.Input<ApplicationContact>[]>;
  /** Documentation, dashboards and the like. @default none */
  links?: pulumi.Input<pulumi.Input<ApplicationLink>[]>;
}

export interface ApplicationIcon {
  /** A URL, or a `data:` URL. */
  src: pulumi.Input<string>;
  /** Such as `25x25`. @default none */
  size?: pulumi.Input<string>;
  /** Such as `image/png`. @default none */
  type?: pulumi.Input<string>;
}

export interface ApplicationContact {
  /** A person or a team. @default none */
  name?: pulumi.Input<string>;
  /** Their web page. @default none */
  url?: pulumi.Input<string>;
  /** Their address. @default none */
  email?: pulumi.Input<string>;
}

export interface ApplicationLink {
  /** What the link leads to. @default none */
  description?: pulumi.Input<string>;
  /** Where it leads. @default none */
  url?: pulumi.Input<string>;
}

import type { Status } from "../drift/result";

/** The flags of `plumbline diff`. Give at least one of `stack`, `state`, `release` and `filename`. */
export interface CheckOptions {
  /** Pulumi stacks, which `pulumi` on PATH exports. `*` matches any text. */
  stack?: string | readonly string[];
  /** Files that `pulumi stack export` wrote. */
  state?: string | readonly string[];
  /** Helm releases, each as `NAME` or `NAMESPACE/NAME`. `*` matches any text. */
  release?: string | readonly string[];
  /** Files and directories of manifests. */
  filename?: string | readonly string[];
  /** Also read the subdirectories of a directory of manifests. */
  recursive?: boolean;
  /** Check only the stacks' resources that use the provider with this name. */
  provider?: string;
  /** Look for releases, and for undeclared objects, in every namespace. */
  allNamespaces?: boolean;
  /** A kubeconfig's path or its contents, in place of KUBECONFIG or a stack's providers'. */
  kubeconfig?: string;
  /** A context of the kubeconfig. */
  context?: string;
  /** The namespace of objects that state none. With a stack, the only namespace to check. */
  namespace?: string;
  /** The field managers that deploy the manifests. */
  deployer?: string | readonly string[];
  /** The file of settings. @default plumbline.yaml, if there is one */
  config?: string;
  /** What relative paths start from, and where `pulumi` runs. @default the working directory */
  cwd?: string;
  /** Also list the objects that a person or a script created, and no source declares. */
  undeclared?: boolean;
  /** Audit logs, from which to name the user behind each finding. */
  auditLog?: string | readonly string[];
  /** With `undeclared`, also list the objects that are in no source and are no finding, with the reason. */
  explain?: boolean;
  /** `pending` and `unchecked` pass unless they are named here. */
  failOn?: Status | readonly Status[];
  /** Ends every request and child process. `check()` then rejects with its reason, and a loop over `watch()` ends. */
  signal?: AbortSignal;
  /** Gets each warning at once, and what a kubeconfig's plugin says, such as a login prompt. It is safe to print. */
  onWarning?: (message: string) => void;
}

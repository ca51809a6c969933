const FLAGS = {
  all: "flags",
  allNamespaces: "-A",
  auditLog: "--audit-log",
  cluster: "--kubeconfig and --context",
  overrides: "--kubeconfig and --context",
  provider: "--provider NAME",
  recursive: "-R",
  state: "--state FILE",
};

const OPTIONS: typeof FLAGS = {
  all: "options",
  allNamespaces: "the option allNamespaces",
  auditLog: "auditLog",
  cluster: "the options kubeconfig and context",
  overrides: "The options kubeconfig and context",
  provider: "the option provider",
  recursive: "the option recursive",
  state: "the option state",
};

/** What a message calls the options that it advises: the command line's flags, or the library's names. */
export function wordsFor({ isLibrary }: { isLibrary?: boolean }): typeof FLAGS {
  return isLibrary ? OPTIONS : FLAGS;
}

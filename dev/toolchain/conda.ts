import path from "node:path";
import { findOnPath, mustRun } from "../process";
import { cached } from "./cache";

/**
 * Installs conda-forge packages, such as `["opa"]` or `["nodejs=24"]`, unless they are cached.
 * Returns the environment's folder; its programs are in `bin`.
 */
export async function condaPackages(specs: readonly string[], { noDeps = false } = {}): Promise<string> {
  const name = [...specs, ...(noDeps ? ["alone"] : [])].join("_").replace(/[^\w.-]+/g, "-");
  return cached(path.join("conda", name), `Installing ${specs.join(", ")} from conda-forge`, (directory, signal) => {
    const conda = ["micromamba", "mamba", "conda"].map(findOnPath).find(Boolean);
    if (!conda)
      throw new Error("Install micromamba (https://mamba.readthedocs.io), mamba or conda, and run this again.");
    const flags = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix", directory];
    return mustRun(conda, ["create", ...flags, ...(noDeps ? ["--no-deps"] : []), ...specs], { signal });
  });
}

/** The path of one program: `condaProgram("helm", "kubernetes-helm")`. */
export async function condaProgram(program: string, spec = program): Promise<string> {
  return path.join(await condaPackages([spec]), "bin", program);
}

/** The minor version of the local cluster. */
export function kubernetesVersion(): string {
  const version = process.env.PLUMBLINE_KUBERNETES || "1.34";
  if (!/^1\.\d+$/.test(version)) throw new Error(`PLUMBLINE_KUBERNETES is "${version}": use a version such as 1.29.`);
  return version;
}

/** The folder of etcd, kube-apiserver, kube-controller-manager and kubectl. */
export async function kubernetesPrograms(version = kubernetesVersion()): Promise<string> {
  return path.join(
    await condaPackages([`kubernetes-server=${version}`, `kubernetes-client=${version}`, "etcd"]),
    "bin",
  );
}

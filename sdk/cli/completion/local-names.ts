import { readdirSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { contextNames } from "../../cluster/kubeconfig";
import type { Candidate, Offer } from "./offer";

/**
 * The words of an offer. This reads directories and kubeconfig files, and starts nothing.
 * @param typed what has been typed of the word, which says in which directory to look for files
 */
export function candidatesFor(offer: Offer, typed: string, env: NodeJS.ProcessEnv): Candidate[] {
  // A control character cannot be shown or passed on safely.
  return orNone(() => lookUp(offer, typed, env)).filter(({ word }) => !/\p{Cc}/u.test(word));
}

function lookUp({ what, cwd = ".", kubeconfig }: Offer, typed: string, env: NodeJS.ProcessEnv): Candidate[] {
  switch (what) {
    case "file":
      return pathsLike(typed, cwd);
    case "directory":
      return pathsLike(typed, cwd).filter(({ isPartial }) => isPartial);
    case "context":
      return contextNames(kubeconfig ?? (env.KUBECONFIG || "~/.kube/config"), env, cwd).map((word) => ({ word }));
    case "stack":
      // `pulumi stack ls` would ask the backend.
      return readdirSync(cwd).flatMap((file) => {
        const word = /^Pulumi\.(.+)\.ya?ml$/.exec(file)?.[1];
        return word === undefined ? [] : { word };
      });
    default:
      return what;
  }
}

function pathsLike(typed: string, cwd: string): Candidate[] {
  const directory = typed.slice(0, typed.lastIndexOf("/") + 1);
  const start = typed.slice(directory.length);
  return readdirSync(resolve(cwd, directory))
    .filter((name) => (start === "" ? !name.startsWith(".") : name.startsWith(start)))
    .flatMap((name) =>
      orNone(() => {
        const isPartial = statSync(resolve(cwd, directory, name), { throwIfNoEntry: false })?.isDirectory();
        return [{ word: `${directory}${name}${isPartial ? "/" : ""}`, isPartial }];
      }),
    );
}

/** A Tab is no place for an error. The command itself will say what cannot be read. */
function orNone(read: () => Candidate[]): Candidate[] {
  try {
    return read();
  } catch {
    return [];
  }
}

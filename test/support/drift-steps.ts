import { isFields, type KubeObject, valueAt } from "../../sdk/kube/object";
import type { TestCluster } from "./cluster";

export interface CaseStep {
  kubectl?: string;
  patch?: object[];
  merge?: object;
  as?: string;
  subresource?: string;
  create?: KubeObject;
  apply?: KubeObject;
  recreate?: "live" | "declared";
}

export async function takeStep(
  cluster: TestCluster,
  { namespace, declared }: { namespace: string; declared: KubeObject },
  step: CaseStep,
): Promise<unknown> {
  const kubectl = (args: string[], input?: string | object) => cluster.kubectl(args, { namespace, input });
  // kubectl's own validation would fetch the OpenAPI documents each time.
  const fromInput = ["--validate=false", "--filename", "-"];
  if (step.kubectl) return kubectl(words(step.kubectl));
  if (step.create) return kubectl(["create", ...fromInput], step.create);
  if (step.apply) return kubectl(["apply", ...fromInput], step.apply);
  if (step.recreate) {
    let copy = step.recreate === "live" ? await cluster.get(declared) : declared;
    // `kubectl get` leaves these out, so a person's copy has none.
    copy = { ...copy, metadata: { ...copy.metadata, managedFields: undefined } };
    if (step.patch) {
      const patch = ["--type=json", "--patch", JSON.stringify(step.patch)];
      copy = await kubectl(["patch", "--local", ...patch, "--output=json", "--filename", "-"], copy);
    }
    return kubectl(["replace", "--force", ...fromInput], copy);
  }
  const patch = step.patch ?? step.merge;
  if (!patch) throw new Error(`Unknown step ${JSON.stringify(step)}`);
  return cluster.patch(declared, patch, { fieldManager: step.as, subresource: step.subresource });
}

/** Splits at spaces, except within single quotes. */
function words(command: string): string[] {
  return (command.match(/(?:'[^']*'|[^\s'])+/g) ?? []).map((word) => word.replaceAll("'", ""));
}

/** Whether an object already has everything that a webhook's patch would give it. */
export function isInjected(object: unknown, patch: { op: string; path: string; value?: unknown }[]): boolean {
  return patch.every(({ op, path, value }) => {
    const location = path
      .split("/")
      .slice(1)
      .map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~")));
    const parent = valueAt(object, location.slice(0, -1));
    if (op === "add" && Array.isArray(parent)) return parent.some((item) => includes(item, value));
    return includes(valueAt(object, location), value);
  });
}

/** The server may have added defaults to what was injected. */
function includes(whole: unknown, part: unknown): boolean {
  if (Array.isArray(part))
    return part.every((item, index) => includes(valueAt(whole, [index]), item)) && Array.isArray(whole);
  if (isFields(part)) return isFields(whole) && Object.entries(part).every(([key, item]) => includes(whole[key], item));
  return whole === part;
}

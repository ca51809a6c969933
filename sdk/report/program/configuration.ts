import { isSecretData } from "../../kube/kinds";
import { groupOf, refOf, type Location } from "../../kube/object";
import type { ProgramObject, Withheld } from "../../secrets/withheld";
import { escapeText } from "../escape";
import { uniqueNames } from "./unique-names";

// The secret configuration of an exported program, and the shell script that copies it from the cluster.

/** Runs the script in a program's comments. */
export function runScript(file: string): string {
  return String.raw`sed -n 's|^// \$ ||p' ${file} | sh -e`;
}

/** A plain pipe would store nothing where kubectl fails, or a namesake's value, and the import would then deploy that. */
const COPY = `copy() {
  key=$1 uid=$2 at=$3; shift 3
  found=$(kubectl get "$@" -o "jsonpath={$at}{.metadata.uid}") || return
  case $found in
    ?*"$uid") printf '%s\\n' "\${found%"$uid"}" | pulumi config set --secret "$key" ;;
    *) echo "$key is not set: kubectl has another cluster, or the object has changed." >&2; return 1 ;;
  esac
}`;

/** Pulumi gives a program its configuration in one environment variable, and Linux allows that 128 KiB. */
const MOST_BYTES = 128 * 1024;
/** About what a key takes. */
const BYTES_PER_KEY = 64;

/** The fewest objects without which the configuration would fit. */
export function oversized(objects: readonly ProgramObject[]): ProgramObject[] {
  const sizeOf = ({ withheld }: ProgramObject): number =>
    withheld.reduce((sum, { size }) => sum + size + BYTES_PER_KEY, 0);
  let total = 0;
  return objects
    .toSorted((a, b) => sizeOf(a) - sizeOf(b))
    .filter((object) => (total += sizeOf(object)) > MOST_BYTES)
    .reverse();
}

export function configKeys(objects: readonly ProgramObject[]): Map<Withheld, string> {
  const owners = new Map(objects.flatMap(({ object, withheld }) => withheld.map((value) => [value, object] as const)));
  const named = uniqueNames([...owners], ([{ at }, object]) => {
    const { kind, namespace, name } = refOf(object);
    const steps = isSecretData(object, at) ? [name, ...at.slice(1)] : [kind, name, ...at];
    // A colon in a key would name another package's configuration.
    const short = steps.join(".").replace(/[^\w./-]/g, "-");
    return { short, long: namespace ? `${namespace}.${short}` : short };
  });
  return new Map([...named].map(([[value], key]) => [value, key]));
}

/** @param kubectlFlags what leads kubectl to the objects' cluster */
export function configScript(
  objects: readonly ProgramObject[],
  keys: ReadonlyMap<Withheld, string>,
  kubectlFlags: readonly string[],
): string[] {
  const commands = objects.flatMap(({ object, uid, withheld }) => {
    const { namespace, name } = refOf(object);
    const [kind, group] = [object.kind.toLowerCase(), groupOf(object)];
    const type = group === "" ? kind : `${kind}.${object.apiVersion.split("/").at(-1)}.${group}`;
    const where = [`${type}/${name}`, ...(namespace ? ["-n", namespace] : []), ...kubectlFlags];
    return withheld.map((value) => ["copy", keys.get(value) ?? "", uid, jsonPath(value.liveAt), ...where]);
  });
  return [...COPY.split("\n"), ...commands.map((words) => words.map(shellWord).join(" "))].map((it) => `// $ ${it}`);
}

function jsonPath(location: Location): string {
  return location
    .map((step) => (typeof step === "number" ? `[${step}]` : `.${step.replace(/[^\w/-]/gu, "\\$&")}`))
    .join("");
}

/** On one line, so that it cannot leave its comment. */
function shellWord(text: string): string {
  return /^[\w./:-]+$/.test(text) ? text : `'${escapeText(text).replaceAll("'", String.raw`'\''`)}'`;
}

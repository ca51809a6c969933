import { tierOf, TIERS } from "../kube/creation-order";
import { isCrd } from "../kube/kinds";
import { isFields, refOf, type KubeObject, type Location } from "../kube/object";
import { sdkSpelling, typeToken } from "../kube/pulumi-provider";
import type { ProgramObject, Withheld } from "../secrets/withheld";
import { propertyName, quote } from "./escape";
import { configKeys, configScript, runScript } from "./program/configuration";
import { isNamespace, prerequisitesAmong } from "./program/prerequisites";
import { sdkClassOf } from "./program/sdk-classes";
import { uniqueNames } from "./program/unique-names";

export interface ProgramOptions {
  /** What leads kubectl to the objects' cluster, such as `--context`. */
  kubectlFlags?: readonly string[];
  /** The resources of the stacks that the program may become part of. */
  takenUrns?: readonly string[];
  /** Whether a Namespace outlives its resource. */
  retainsNamespaces?: boolean;
  /** The name under which the program is to be saved. @default "index.ts" */
  file?: string;
}

const INDENT = "  ";

const GUARD = `// An import records the server's defaults too. Without the guard, Pulumi would plan to remove them.
plumbline.guard();`;

const describeConfig = (
  file: string,
): string => `// Secret values come from the stack's configuration. A Secret's data is in base64, as in the cluster.
// The script below copies them from the cluster, and prints none. Run it with: ${runScript(file)}
//`;

const RETAINED = "// Retained, since deleting a Namespace would also delete what this program does not declare.";

const READERS: Record<Withheld["type"], string> = {
  string: "requireSecret",
  number: "requireSecretNumber",
  map: "requireSecretObject<Record<string, string>>",
};

/** A Pulumi program that imports the objects. A Secret's values, and copies of them, come from the stack's configuration. */
export function formatTypeScript(given: readonly ProgramObject[], options: ProgramOptions = {}): string {
  const { kubectlFlags = [], takenUrns = [], retainsNamespaces = false, file = "index.ts" } = options;
  const rank = ({ object }: ProgramObject): number => TIERS.indexOf(tierOf(object));
  const sorted = given.toSorted((a, b) => rank(a) - rank(b));
  const objects = sorted.map(({ object }) => object);
  const [keys, names] = [configKeys(sorted), resourceNames(objects, takenUrns)];
  const prerequisites = prerequisitesAmong(objects);
  const variables = variableNames([...new Set([...prerequisites.values()].flat())]);

  const resources = sorted.map(({ object, withheld, hasSecretMetadata }) => {
    const { namespace, name } = refOf(object);
    const needed = prerequisites.get(object)?.map((other) => variables.get(other)) ?? [];
    const isRetained = retainsNamespaces && isNamespace(object);
    const settings = [
      `import: ${quote(namespace ? `${namespace}/${name}` : name)}`,
      ...(needed.length > 0 ? [`dependsOn: [${needed.join(", ")}]`] : []),
      ...(hasSecretMetadata ? ['additionalSecretOutputs: ["metadata"]'] : []),
      ...(isRetained ? ["retainOnDelete: true"] : []),
    ];
    const lead =
      (isRetained ? `${RETAINED}\n` : "") + (variables.has(object) ? `const ${variables.get(object)} = ` : "");
    const className = sdkClassOf(object) ?? "apiextensions.CustomResource";
    const args = [quote(names.get(object)), argumentsOf(object, withheld, keys), `{ ${settings.join(", ")} }`];
    return `${lead}new k8s.${className}(${args.join(", ")});`;
  });

  const imports = [
    'import * as k8s from "@pulumi/kubernetes";',
    ...(keys.size > 0 ? ['import * as pulumi from "@pulumi/pulumi";'] : []),
    'import * as plumbline from "pulumi-plumbline";',
  ];
  const config = [
    describeConfig(file),
    ...configScript(sorted, keys, kubectlFlags),
    "const config = new pulumi.Config();",
  ];
  return `${[imports.join("\n"), GUARD, ...(keys.size > 0 ? [config.join("\n")] : []), ...resources].join("\n\n")}\n`;
}

/** Two resources of one type cannot have one name, even in two namespaces. */
function resourceNames(objects: readonly KubeObject[], takenUrns: readonly string[]): Map<KubeObject, string> {
  const taken = takenUrns.map((urn) => {
    const [, , type, ...name] = urn.split("::");
    return { scope: type, short: name.join("::") };
  });
  const namingOf = (object: KubeObject) => {
    const { namespace, name } = refOf(object);
    return { scope: typeToken(object), short: name, long: namespace ? `${namespace}/${name}` : name };
  };
  return uniqueNames(objects, namingOf, taken);
}

/** `shopNamespace` or `widgetsExampleComCrd`. */
function variableNames(objects: readonly KubeObject[]): Map<KubeObject, string> {
  const names = uniqueNames(objects, (object) => {
    const words = `${object.metadata.name}-${isCrd(object) ? "crd" : "namespace"}`;
    const name = words.replace(/\W+(\w)/g, (_, first: string) => first.toUpperCase()).replace(/^\d/, "_$&");
    return { short: name, long: name };
  });
  return new Map([...names].map(([object, name]) => [object, name.replace("-", "")]));
}

function argumentsOf(object: KubeObject, withheld: readonly Withheld[], keys: ReadonlyMap<Withheld, string>): string {
  const configured = new Map(withheld.map((value) => [JSON.stringify(value.at), value]));
  const keyOf = (text: string) => propertyName(isCrd(object) ? sdkSpelling(text) : text);
  const literal = (value: unknown, location: Location): string => {
    const secret = configured.get(JSON.stringify(location));
    if (secret) return readerOf(secret, keys.get(secret));
    if (Array.isArray(value)) {
      return block(
        "[]",
        location,
        value.map((item, index) => literal(item, [...location, index])),
      );
    }
    if (!isFields(value)) return quote(value);
    const entries = Object.entries(value).map(
      ([text, item]) => `${keyOf(text)}: ${literal(item, [...location, text])}`,
    );
    return block("{}", location, entries);
  };
  const { apiVersion, kind, ...body } = object;
  return literal(sdkClassOf({ apiVersion, kind }) ? body : object, []);
}

function readerOf({ type, extraKeys }: Withheld, key: string | undefined): string {
  const dropped = extraKeys.map((extra, index) => `${quote(extra)}: _${index}, `).join("");
  return `config.${READERS[type]}(${quote(key)})${dropped && `.apply(({ ${dropped}...rest }) => rest)`}`;
}

function block(brackets: string, { length: depth }: Location, items: string[]): string {
  if (items.length === 0) return brackets;
  const lines = items.map((item) => `${INDENT.repeat(depth + 1)}${item},\n`);
  return `${brackets[0]}\n${lines.join("")}${INDENT.repeat(depth)}${brackets[1]}`;
}

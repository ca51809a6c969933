import { isBuiltIn, isCrd, isSecretKind } from "../kube/kinds";
import { groupOf, isFields, refOf, type Location } from "../kube/object";
import { startsWith } from "../kube/path";
import type { Exported } from "../secrets/exported";
import { escapeText } from "./escape";

const INDENT = "  ";

const GUARD = `// An import records the server's defaults too. Without the guard, Pulumi would plan to remove them.
plumbline.guard();`;

const CONFIG = `// Set each value with: pulumi config set --secret KEY. A Secret's data is in base64, as in the cluster.
const config = new pulumi.Config();`;

/** A Pulumi program that imports the objects. A Secret's values, and copies of them, come from the stack's configuration. */
export function formatTypeScript(objects: Exported[]): string {
  const needsConfig = objects.some(
    ({ object, copies }) => copies.length > 0 || (isSecretKind(object) && object.data !== undefined),
  );
  const imports = [
    'import * as k8s from "@pulumi/kubernetes";',
    ...(needsConfig ? ['import * as pulumi from "@pulumi/pulumi";'] : []),
    'import * as plumbline from "pulumi-plumbline";',
  ];
  return `${[imports.join("\n"), GUARD, ...(needsConfig ? [CONFIG] : []), ...objects.map(resource)].join("\n\n")}\n`;
}

function resource({ object, copies }: Exported): string {
  const { apiVersion, kind, ...body } = object;
  const { namespace, name } = refOf(object);
  const group = groupOf(object);
  const typed = isBuiltIn(object);
  // A built-in group's module has the first part of its name.
  const className = typed
    ? `${group.split(".")[0] || "core"}.${apiVersion.split("/").at(-1)}.${kind}`
    : "apiextensions.CustomResource";

  const literal = (value: unknown, location: Location): string => {
    const [first, key] = location;
    if (isSecretKind(object) && first === "data" && key !== undefined) {
      return `config.requireSecret(${quote(`${name}.${key}`)})`;
    }
    if (copies.some((copy) => copy.length === location.length && startsWith(location, copy))) {
      // A colon in a key would name another package's configuration.
      return `config.requireSecret(${quote([kind, name, ...location].join(".").replaceAll(":", "-"))})`;
    }
    if (Array.isArray(value)) {
      return block(
        "[]",
        location,
        value.map((item, index) => literal(item, [...location, index])),
      );
    }
    if (!isFields(value)) return quote(value);
    const keyOf = (text: string) => propertyName(isCrd(object) ? sdkSpelling(text) : text);
    const entries = Object.entries(value).map(
      ([text, item]) => `${keyOf(text)}: ${literal(item, [...location, text])}`,
    );
    return block("{}", location, entries);
  };

  const id = namespace ? `${namespace}/${name}` : name;
  return `new k8s.${className}(${quote(name)}, ${literal(typed ? body : object, [])}, { import: ${quote(id)} });`;
}

function block(brackets: string, { length: depth }: Location, items: string[]): string {
  if (items.length === 0) return brackets;
  const lines = items.map((item) => `${INDENT.repeat(depth + 1)}${item},\n`);
  return `${brackets[0]}\n${lines.join("")}${INDENT.repeat(depth)}${brackets[1]}`;
}

function quote(value: unknown): string {
  return escapeText(JSON.stringify(value));
}

function propertyName(key: string): string {
  // In an object literal, only a computed __proto__ is an ordinary key.
  if (key === "__proto__") return `[${quote(key)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : quote(key);
}

function sdkSpelling(key: string): string {
  return key.startsWith("x-kubernetes-") ? key.replaceAll("-", "_") : key;
}

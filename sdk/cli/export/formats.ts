import type { Purpose } from "../../export/export-object";
import { formatYaml } from "../../input/yaml/yaml";
import { describeRef, refOf, type KubeObject } from "../../kube/object";
import { formatLocation } from "../../kube/path";
import { safeJson } from "../../report/json";
import { oversized, runScript } from "../../report/program/configuration";
import { sdkClassOf } from "../../report/program/sdk-classes";
import { plural } from "../../report/report";
import { formatTypeScript } from "../../report/typescript";
import { maskExported, type Exported } from "../../secrets/exported";
import type { SecretSet } from "../../secrets/secret-set";
import { withholdSecrets } from "../../secrets/withheld";

/** A declaration and its live object, with their secrets still in them. */
interface Declared {
  form: KubeObject;
  live: KubeObject;
}

interface Context {
  secrets: SecretSet;
  /** The objects were asked for by name. */
  isNamed: boolean;
  kubectlFlags: string[];
  urns: string[];
}

/** What goes to stdout, and lines for stderr. */
type Formatter = (objects: readonly Declared[], context: Context) => { text: string; notes: string[] };

function manifests(write: (objects: KubeObject[], context: Context) => string): Formatter {
  return (objects, context) => {
    const exported = masked(objects, context);
    const printable = exported.map(({ object }) => object);
    const notes = warningsOfCopies(exported, "That is masked, and must be filled in before it can be deployed.");
    return { text: write(printable, context), notes };
  };
}

const program: Formatter = (objects, context) => {
  if (objects.length === 0) return { text: "", notes: [] };
  const { secrets, isNamed, kubectlFlags, urns } = context;
  // A stack among the sources has an index.ts already, and to overwrite that would delete its resources.
  const file = urns.length > 0 ? "adopted.ts" : "index.ts";
  const printable = objects.map(({ form, live }) => withholdSecrets(form, live, secrets));
  const count = printable.flatMap(({ withheld }) => withheld).length;
  const advice = [
    `The program needs ${plural(count, "secret value")} in its stack's configuration. Save it as ${file}, and run:`,
    `  ${runScript(file)}`,
  ];
  const tooLarge = oversized(printable).map(({ object }) => describeRef(refOf(object)));
  const warning =
    "warning: The secret values exceed the 128 KiB of configuration that Pulumi can pass to a program on Linux. " +
    `Move these to other stacks, or take them out: ${tooLarge.join(", ")}.`;
  return {
    text: formatTypeScript(printable, { kubectlFlags, takenUrns: urns, retainsNamespaces: !isNamed, file }),
    notes: [
      ...warningsOfCopies(masked(objects, context), "That comes from the stack's configuration."),
      ...(tooLarge.length > 0 ? [warning] : []),
      ...(count > 0 ? advice : []),
    ],
  };
};

export const FORMATS = {
  yaml: manifests((objects) => objects.map(formatYaml).join("---\n")),
  json: manifests((items, { isNamed }) =>
    safeJson(isNamed && items.length === 1 ? items[0] : { apiVersion: "v1", kind: "List", items }),
  ),
  typescript: program,
  ts: program,
};

export type Format = keyof typeof FORMATS;

export function purposeOf(live: KubeObject, format: Format): Purpose {
  if (FORMATS[format] !== program) return "manifest";
  return sdkClassOf(live) ? "import" : "import and apply";
}

function masked(objects: readonly Declared[], { secrets }: Context): Exported[] {
  const forms = objects.map(({ form }) => form);
  return maskExported(forms, secrets);
}

function warningsOfCopies(exported: readonly Exported[], consequence: string): string[] {
  return exported.flatMap(({ object, copies, maskedKeys }) => {
    const places = [...copies, ...maskedKeys].map(formatLocation);
    if (places.length === 0) return [];
    return `warning: ${describeRef(refOf(object))} repeats a Secret's value at ${places.join(", ")}. ${consequence}`;
  });
}

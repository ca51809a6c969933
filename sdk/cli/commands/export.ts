import { readRelated } from "../../check/evidence";
import { connect, type Cluster } from "../../cluster/cluster";
import { Snapshot } from "../../cluster/snapshot";
import { declaredFormWith } from "../../drift/declared-form";
import { formatYaml } from "../../input/yaml/yaml";
import { describeRef, groupKind, isFields, withValueAt, type KubeObject } from "../../kube/object";
import { safeJson } from "../../report/json";
import { formatTypeScript } from "../../report/typescript";
import { MASK, Redactor } from "../../secrets/redactor";
import { CommandError, EXIT } from "../exit";
import { choice, type Arguments } from "../flags";
import type { Terminal } from "../terminal";
import type { ExportFlag } from "../usage";

const FORMATS = {
  yaml: (objects: KubeObject[]) => objects.map(formatYaml).join("---\n"),
  json: (objects: KubeObject[]) =>
    safeJson(objects.length === 1 ? objects[0] : { apiVersion: "v1", kind: "List", items: objects }),
  typescript: formatTypeScript,
  ts: formatTypeScript,
};

export async function exportObjects(args: Arguments<ExportFlag>, terminal: Terminal): Promise<number> {
  const format = choice("output", args.get("output") ?? "yaml", Object.keys(FORMATS) as (keyof typeof FORMATS)[]);
  const wanted = parseNames(args.positionals);
  const [kubeconfig, context, namespace] = [args.get("kubeconfig"), args.get("context"), args.get("namespace")];
  const cluster = await connect({ kubeconfig, context, namespace });
  const objects = await Promise.all(wanted.map(([kind, name]) => read(cluster, kind, name)));
  terminal.print(FORMATS[format](objects));
  return EXIT.ok;
}

/** kubectl's two forms: `KIND/NAME...` and `KIND NAME...`. */
function parseNames(words: string[]): [kind: string, name: string][] {
  const [first = "", ...rest] = words;
  const names = first.includes("/") ? words : rest.map((name) => `${first}/${name}`);
  if (names.length === 0 || !names.every((name) => /^[^/]+\/[^/]+$/.test(name))) {
    throw new CommandError("Name each object as KIND/NAME, such as deployment/web.");
  }
  return names.map((name) => name.split("/") as [string, string]);
}

async function read(cluster: Cluster, kindName: string, name: string): Promise<KubeObject> {
  const kind = await cluster.findKind(kindName);
  if (kind === undefined)
    throw new CommandError(`The cluster has no kind "${kindName}". kubectl api-resources lists them.`);
  const namespace = (await cluster.resolve(kind))?.namespaced ? cluster.defaultNamespace : undefined;
  const ref = { ...kind, namespace, name };
  const live = await cluster.get(ref);
  if (live === undefined) throw new CommandError(`There is no ${describeRef(ref)} on ${cluster.server}.`);
  return masked(declaredFormWith(live, await readRelated(new Snapshot(cluster), live)));
}

/** The mask is not base64, so applying an exported Secret fails instead of overwriting the real one. */
function masked(object: KubeObject): KubeObject {
  if (groupKind(object) !== "Secret") return object;
  const data = isFields(object.data) && {
    data: Object.fromEntries(Object.keys(object.data).map((key) => [key, MASK])),
  };
  const redactor = new Redactor(object);
  // Left out, not masked: the TypeScript form takes the data from configuration, and would deploy a mask.
  const kept = Object.entries(object.metadata.annotations ?? {}).filter(([, text]) => redactor.text(text) === text);
  const metadata = withValueAt(
    object.metadata,
    ["annotations"],
    kept.length > 0 ? Object.fromEntries(kept) : undefined,
  );
  // The type is stated even when it is the default, since Pulumi replaces an imported Secret that leaves it out.
  return { ...object, metadata, type: object.type ?? "Opaque", ...data };
}

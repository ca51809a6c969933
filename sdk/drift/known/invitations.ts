import { groupBy, remembered } from "../../kube/lookup";
import { isFields, textAt, valueAt, type KubeObject, type ManagedFieldsEntry } from "../../kube/object";
import { fieldPathOf, type Path } from "../../kube/path";
import { metadataKeysOf } from "./known-write";

// Annotations and labels by which a declaration asks a controller to work on it, known by their shape alone.

/** Parts of a domain that name no project. */
const COMMON_LABELS =
  /^(kubernetes|x?k8s|apps?|example|github|operators?|controllers?|manager|service|cluster|beta|alpha)$/;
/** Keys that describe an object, and ask for nothing. */
const DESCRIBES =
  /\/(name|instance|version|component|part-of|managed-by|owner|team|contact|description|env|environment|tier|project|cost-?center)$/i;
/** Keys in which a controller keeps its state. */
const KEEPS_STATE =
  /(^|[/._-])(original|previous|last(?!-(edited|modified|updated|changed))|hash|checksum|status|timestamp|generated)|(-at|[a-z]At)$/;

const APPLICATION_LABELS = ["app", "application", "k8s-app", "app.kubernetes.io/name", "app.kubernetes.io/part-of"];

/** What a key's words ask for, and the fields of that job. */
const JOBS: [asks: RegExp, fields: RegExp][] = [
  [/replicat|reflect|mirror|sync|inject|generat|rotat|copy/i, /^(data|binaryData)(\.|$)/],
  [/scal|replicas|uptime|downtime|sleep|idle|hibernat|schedule/i, /^spec\.(replicas|suspend)$/],
  [/image/i, /[cC]ontainers\.image$/],
  [/resiz|rightsiz|resource|storage/i, /\.resources\.(requests|limits)(\.|$)/],
];

function squeezed(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d]/g, "");
}

/** `reloader` and `stakater`, of `reloader.stakater.com`. */
function projectsIn(domain: string): string[] {
  const labels = domain.split(".");
  return (labels.length > 1 ? labels.slice(0, -1) : labels)
    .map(squeezed)
    .filter((label) => label.length > 3 && !COMMON_LABELS.test(label));
}

/**
 * Whether a field manager's name has a project's in it, as `cert-manager-challenges` has for `acme.cert-manager.io`, or
 * starts as one does, as `jaeger-operator` does for `jaegertracing.io`.
 */
export function mentionsProject(manager: string, domain: string): boolean {
  const [stem] = projectsIn(/^[a-z]{5,}(?=-(operator|controller)$)/.exec(manager)?.[0] ?? "");
  return projectsIn(domain).some(
    (project) => squeezed(manager).includes(project) || (stem && project.startsWith(stem)),
  );
}

/** Whether a field manager is called just as a domain's project is, or has a name under that domain. */
export function isNamedAfter(manager: string, domain: string): boolean {
  const registered = domain.split(".").slice(-2).join(".");
  const [project] = projectsIn(registered);
  return project !== undefined && (squeezed(manager) === project || `.${manager}/`.includes(`.${registered}/`));
}

/**
 * The declaration's keys that ask for a field manager: those whose prefix has its name, or under whose prefix it keeps
 * its state.
 */
export function invitationsOf(manager: string, entries: readonly ManagedFieldsEntry[], declared: KubeObject): string[] {
  const { keys, byProject } = askingKeysOf(declared);
  const statePrefixes = entries
    .map(({ fieldsV1 }) => valueAt(fieldsV1, ["f:metadata", "f:annotations"]))
    .flatMap((owned) => Object.keys(isFields(owned) ? owned : {}).map((key) => key.slice("f:".length)))
    .filter((key) => !keys.has(key) && KEEPS_STATE.test(key.slice(key.indexOf("/"))))
    .map(prefixOf);
  const keepsState = new Set(statePrefixes);
  return [...byProject].flatMap(([prefix, own]) =>
    keepsState.has(prefix) || mentionsProject(manager, prefix) ? own : [],
  );
}

/** `sablier.enable` has a prefix too. */
function prefixOf(key: string): string {
  return /^(.*)\//.exec(key)?.[1] ?? /^([^.]*)\./.exec(key)?.[1] ?? "";
}

/** All the keys, and by prefix those that may ask for something. */
const askingKeysOf = remembered((declared: KubeObject) => {
  const keys = metadataKeysOf(declared);
  const asking = keys.filter((key) => {
    const prefix = prefixOf(key);
    return projectsIn(prefix).length > 0 && !/(pulumi\.com|plumbline)/.test(prefix) && !DESCRIBES.test(key);
  });
  return { keys: new Set(keys), byProject: groupBy(asking, prefixOf) };
});

/** Whether the declaration is labelled as part of the application that has this name, as a chart's own objects are. */
export function belongsTo(manager: string, { metadata }: KubeObject): boolean {
  const names = APPLICATION_LABELS.map((key) => textAt(metadata.labels, key) ?? "");
  return names.some((name) => name !== "" && squeezed(name) === squeezed(manager));
}

/** Whether one of these keys asks for a job that changes this field. A controller may also answer in the key itself. */
export function asksToChange(invitations: readonly string[], path: Path): boolean {
  if (invitations.length === 0) return false;
  const { keys, jobs } = askedBy(invitations);
  if (path.length === 3 && path[0] === "metadata") return keys.has(path[2]);
  return jobs.some(([, fields]) => fields.test(fieldPathOf(path)));
}

const askedBy = remembered((invitations: readonly string[]) => ({
  keys: new Set<unknown>(invitations),
  jobs: JOBS.filter(([asks]) => invitations.some((key) => asks.test(key))),
}));

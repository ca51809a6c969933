import { isDeepStrictEqual } from "node:util";
import { isFields, type Fields } from "../../kube/object";
import { hasUnknowns } from "../../kube/unknown";
import { ArgumentNode, compact } from "./argument-node";
import { CONTAINER_LISTS, MOUNT_FIELDS } from "./native-fields";

/** The field that a source given as a bare name stands for. */
const NAME_FIELDS = new Map([
  ["configMap", "name"],
  ["secret", "secretName"],
  ["persistentVolumeClaim", "claimName"],
]);

/** Two volumes with such a source are two different stores, however alike they look. */
const SCRATCH_SOURCES = ["emptyDir", "ephemeral"];

interface Volume {
  name: ArgumentNode;
  /** Resolved, for comparing. */
  source: unknown;
  /** Where a shorthand first mounted it. */
  path?: string;
  rendered: unknown;
}

interface Mount {
  list: string;
  index: number;
  path: string;
  all: ArgumentNode;
  mount: ArgumentNode;
}

export interface VolumePlan {
  /** The input for `spec.volumes`. */
  volumes: unknown;
  /** The native mounts for one container's `mounts`. */
  mountsOf(list: string, index: number): unknown[];
  /** Mounts that give a second source to a name that is taken. */
  clashes: Mount[];
  /** False while an unknown value may yet add a volume. */
  isComplete: boolean;
}

/** Turns every container's `mounts` into native mounts, and adds each distinct volume to the declared ones once. */
export function planVolumes(args: ArgumentNode): VolumePlan {
  const containers = CONTAINER_LISTS.flatMap((list) =>
    args
      .at(list)
      .items()
      .map((container, index) => ({ list, index, all: container.at("mounts") })),
  );
  // Sorted, so that reordering a map renames no volume and replaces no Pod.
  const mounts: Mount[] = containers.flatMap((owner) =>
    owner.all
      .entries()
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, mount]) => ({ ...owner, path, mount })),
  );
  const declared = args.at("volumes");
  const volumes = declared.items().map((volume): Volume => {
    const source = isFields(volume.value) ? { ...volume.value, name: undefined } : volume.value;
    return { name: volume.at("name"), source: withoutAbsent(source), rendered: volume.input };
  });

  // Chosen names go first, so that a generated one never takes theirs.
  const named = mounts.filter(({ mount }) => !mount.at("name").absent);
  const clashes = named.filter((it) => !addNamed(volumes, it));
  // A native mount may name a volume that comes from elsewhere, such as a StatefulSet's claim template.
  const native = CONTAINER_LISTS.flatMap((list) => args.at(list).items()).flatMap((container) =>
    ["volumeMounts", "volumeDevices"].flatMap((uses) => container.at(uses).items()),
  );
  const taken = new Set([...named.map(({ mount }) => mount), ...native].map((use) => use.at("name").value));
  const names = mounts.map((it) => (named.includes(it) ? it.mount.at("name") : addUnnamed(volumes, it, taken)));

  const unknown = [
    declared,
    ...CONTAINER_LISTS.map((list) => args.at(list)),
    ...containers.map(({ all }) => all),
    ...mounts.map(({ mount }) => mount),
  ].find((part) => part.unknown);
  const added = volumes.length > declared.items().length;
  return {
    clashes,
    isComplete: unknown === undefined,
    volumes: unknown ? unknown.derive(undefined) : added ? volumes.map((it) => it.rendered) : declared.input,
    mountsOf: (list, index) =>
      mounts.flatMap((it, position) =>
        it.list === list && it.index === index ? [renderMount(it, names[position]?.input)] : [],
      ),
  };
}

function renderMount({ all, path, mount }: Mount, name: unknown): Fields {
  const options = mount.entries().filter(([key]) => MOUNT_FIELDS.includes(key));
  return compact({
    name,
    mountPath: all.derive(path),
    ...Object.fromEntries(options.map(([key, option]) => [key, option.input])),
  });
}

/** False when the name is taken by a volume with another source. */
function addNamed(volumes: Volume[], it: Mount): boolean {
  const name = it.mount.at("name");
  const volume = volumeOf(it, name);
  if (volume === undefined) return true;
  const other = name.unknown ? undefined : volumes.find((known) => known.name.value === name.value);
  if (other === undefined) volumes.push(volume);
  return !other || isDeepStrictEqual(other.source, volume.source) || hasUnknowns([other.source, volume.source]);
}

function addUnnamed(volumes: Volume[], it: Mount, taken: ReadonlySet<unknown>): ArgumentNode {
  const generated = freeName(it.path, (name) => taken.has(name) || volumes.some((known) => known.name.value === name));
  const name = new ArgumentNode(generated, it.all.derive(generated));
  const volume = volumeOf(it, name);
  if (volume === undefined) return name;
  const scratch = SCRATCH_SOURCES.some((source) => !it.mount.at(source).absent);
  const same = volumes.find(
    (known) => isDeepStrictEqual(known.source, volume.source) && (!scratch || known.path === it.path),
  );
  if (same && !hasUnknowns(volume.source)) return same.name;
  volumes.push(volume);
  return name;
}

function volumeOf({ mount, path }: Mount, name: ArgumentNode): Volume | undefined {
  const [kind, given] = mount.entries().find(([key]) => key !== "name" && !MOUNT_FIELDS.includes(key)) ?? [];
  if (kind === undefined || given === undefined) return undefined;
  const nameField = typeof given.value === "string" || given.unknown ? NAME_FIELDS.get(kind) : undefined;
  const source = (value: unknown) => ({ [kind]: nameField ? { [nameField]: value } : value });
  const rendered = { name: name.input, ...source(given.input) };
  return { name, path, source: withoutAbsent(source(given.value)), rendered };
}

/** `/etc/app` gives `etc-app`, and then `etc-app-2`. */
function freeName(path: string, isTaken: (name: string) => boolean): string {
  const words = path.toLowerCase().replace(/[^a-z0-9]+/g, "-");
  const stem = words.slice(-58).replace(/^-|-$/g, "") || "root";
  let name = stem;
  for (let count = 2; isTaken(name); count++) name = `${stem}-${count}`;
  return name;
}

function withoutAbsent(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutAbsent);
  if (!isFields(value)) return value;
  const present = Object.entries(value).filter(([, entry]) => entry != null);
  return Object.fromEntries(present.map(([key, entry]) => [key, withoutAbsent(entry)]));
}

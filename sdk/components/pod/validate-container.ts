import { isFields, valueAt, type Fields } from "../../kube/object";
import { parseQuantity } from "../../kube/quantity";
import { UNKNOWN } from "../../kube/unknown";
import * as checks from "../../validation/checks";
import { dnsLabel } from "../../validation/names";
import type { Problems } from "../../validation/problems";
import { childPath, closestMatch } from "../../validation/spelling";
import type { EnvSourceArgs } from "./args";
import { ArgumentNode } from "./argument-node";
import { CONTAINER_FIELDS, MOUNT_FIELDS, POD_SPEC_FIELDS, PORT_ACTIONS, PROBES, VOLUME_SOURCES } from "./native-fields";
import { defaultPort, portsOf } from "./render-container";

const { allOf, anyObject, anything, listOf, mapOf, nonEmptyText, objectOf, portNumber, required, rule } = checks;
type Check = checks.Check;

/**
 * An object with Kubernetes' own fields. A key that we do not know passes, since a newer Kubernetes may have it,
 * unless it looks misspelt or `misplaced` says where it belongs. Null means absent, as it does to the server.
 */
export function nativeObject(
  native: readonly string[],
  fields: Record<string, Check>,
  misplaced: (key: string) => string | undefined = () => undefined,
): Check {
  const known = [...native, ...Object.keys(fields)];
  return (problems, path, value) => {
    anyObject(problems, path, value);
    if (!isFields(value)) return;
    for (const key of Object.keys(value).filter((it) => value[it] != null && !known.includes(it))) {
      const match = closestMatch(key, known);
      const hint = misplaced(key) ?? (match && `Did you mean "${match}"?`);
      if (hint) problems.add(childPath(path, key), `is not a known key. ${hint}`);
    }
    for (const [key, check] of Object.entries(fields)) check(problems, childPath(path, key), value[key] ?? undefined);
  };
}

/** `object` for an object, `other` for anything else but null. */
const either = (object: Check, other: Check): Check => checks.orNull(checks.objectOr(object, other));

function exactlyOne(keys: readonly string[], listed = keys.join(", ")) {
  return (problems: Problems, path: string, value: unknown) => {
    if (!isFields(value)) return;
    const given = keys.filter((key) => value[key] != null);
    if (given.length === 1 || given.some((key) => value[key] === UNKNOWN)) return;
    problems.add(path, `has ${given.length === 0 ? "none" : given.join(" and ")}. Give exactly one of ${listed}.`);
  };
}

const listOrMap = rule(Array.isArray, "Give a map by name, or the native list.");
const keySelector = objectOf({ name: required(nonEmptyText), key: required(nonEmptyText), optional: anything });
const envSources = {
  secretKeyRef: keySelector,
  configMapKeyRef: keySelector,
  fieldRef: either(anything, nonEmptyText),
  resourceFieldRef: either(anything, nonEmptyText),
  fileKeyRef: anyObject,
};
const variable = either(
  objectOf<EnvSourceArgs>(envSources, exactlyOne(Object.keys(envSources))),
  (problems, path, value) => {
    // The value is not shown: variables often have credentials that nobody marked as secret.
    if (Array.isArray(value) || typeof value === "function" || Number.isNaN(value)) {
      problems.add(path, "is not valid. Give a string, a number, a boolean or a source such as secretKeyRef.");
    }
  },
);
const variableName = checks.matching(/^[ -<>-~]+$/, 'A variable\'s name is printable ASCII without "=".');
const env = either(mapOf(variable, variableName), (problems, path, value) => {
  if (checks.isKnown(value) && !Array.isArray(value)) problems.add(path, "must be a map by name, or the native list.");
});

const portName = checks.matching(
  /^(?=.{1,15}$)(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*$/,
  'A port\'s name has at most 15 lower-case letters, digits and single inner "-", and at least one letter.',
);
const port = objectOf({
  containerPort: required(portNumber),
  protocol: checks.oneOf("TCP", "UDP", "SCTP"),
  hostPort: checks.wholeNumber(0, 65535),
  hostIP: checks.text,
});

const sourceOrName = either(anything, nonEmptyText);
const mountSource = exactlyOne(VOLUME_SOURCES, "configMap, secret, emptyDir and the other volume sources, or a name");
const mount = objectOf(
  {
    name: dnsLabel(),
    ...Object.fromEntries(MOUNT_FIELDS.map((key) => [key, anything])),
    ...Object.fromEntries(VOLUME_SOURCES.map((key) => [key, anyObject])),
    configMap: sourceOrName,
    secret: sourceOrName,
    persistentVolumeClaim: sourceOrName,
  },
  (problems, path, value) => {
    if (value.name === undefined || VOLUME_SOURCES.some((key) => value[key] != null))
      mountSource(problems, path, value);
  },
);
const mountPath = checks.matching(/^(\/|[A-Za-z]:|\\)/, "The key of a mount is its absolute path in the container.");

const quantity = rule(
  (value) => value === null || parseQuantity(value) !== undefined,
  'Give a quantity, such as "250m", "2" or "512Mi".',
);
export const resources = nativeObject(["claims"], { requests: mapOf(quantity), limits: mapOf(quantity) });

const probe = allOf(anyObject, exactlyOne([...PORT_ACTIONS, "exec"]));

export const containerCheck: Check = allOf(
  nativeObject(
    CONTAINER_FIELDS,
    {
      name: dnsLabel(),
      image: required(nonEmptyText, "Give the container's image."),
      env,
      ports: either(mapOf(either(port, portNumber), portName), listOrMap),
      mounts: mapOf(either(mount, anyObject), mountPath),
      volumeMounts: listOf(anyObject),
      securityContext: anyObject,
      resources,
      ...Object.fromEntries(PROBES.map((key) => [key, probe])),
    },
    (key) =>
      [...POD_SPEC_FIELDS, "securityPreset"].includes(key) ? "It belongs to the Pod, not to a container." : undefined,
  ),
  (problems, path, value) => {
    if (isFields(value)) checkAcross(problems, path, value);
  },
);

function checkAcross(problems: Problems, path: string, value: Fields): void {
  const container = new ArgumentNode(value);
  const at = (...steps: (string | number)[]) => steps.reduce<string>(childPath, path);

  const ports = portsOf(container).filter(({ number }) => typeof number.value === "number");
  for (const port of ports) {
    const first = ports.find((it) => it.number.value === port.number.value && it.protocol === port.protocol);
    if (first && first !== port && port.protocol !== UNKNOWN) {
      problems.invalid(at("ports", port.key), port.number.value, `${childPath("ports", first.key)} has that port too.`);
    }
  }

  for (const name of PROBES) {
    for (const action of PORT_ACTIONS) {
      const given = valueAt(value, [name, action]);
      if (isFields(given) && given.port == null && defaultPort(container) === undefined) {
        problems.add(at(name, action, "port"), "is missing. Give one, or give the container a TCP port in `ports`.");
      }
    }
  }

  const nativePaths = container
    .at("volumeMounts")
    .items()
    .map((it) => it.at("mountPath").value);
  for (const [mounted] of container.at("mounts").entries()) {
    if (nativePaths.includes(mounted)) problems.add(at("mounts", mounted), "is in `volumeMounts` too. Keep one.");
  }
}

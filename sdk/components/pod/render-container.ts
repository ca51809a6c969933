import { isFields, type Fields } from "../../kube/object";
import { compact, type ArgumentNode } from "./argument-node";
import { PORT_ACTIONS, PROBES } from "./native-fields";

export const DEFAULT_CONTAINER_NAME = "main";

/** The field that a source given as a bare string stands for. */
const SELECTOR_FIELDS = new Map([
  ["fieldRef", "fieldPath"],
  ["resourceFieldRef", "resource"],
]);

/** Expands a container's shorthands. `mounts` are the native mounts that its own stand for. */
export function renderContainer(container: ArgumentNode, mounts: unknown[]): Fields {
  const port = defaultPort(container);
  return compact({
    name: DEFAULT_CONTAINER_NAME,
    ...container.fields("mounts"),
    env: renderMap(container.at("env"), renderVariable),
    ports: renderMap(container.at("ports"), (it) => (isFields(it.value) ? it.fields() : { containerPort: it.input })),
    volumeMounts: renderMounts(container, mounts),
    ...Object.fromEntries(PROBES.map((probe) => [probe, renderProbe(container.at(probe), port)])),
  });
}

/** Each port's number and protocol, whichever way `ports` is written. */
export function portsOf(container: ArgumentNode): { key: string | number; number: ArgumentNode; protocol: unknown }[] {
  const ports = container.at("ports");
  return [...ports.entries(), ...ports.items().entries()].map(([key, port]) =>
    isFields(port.value)
      ? { key, number: port.at("containerPort"), protocol: port.at("protocol").value ?? "TCP" }
      : { key, number: port, protocol: "TCP" },
  );
}

/** The port for a probe that names none. */
export function defaultPort(container: ArgumentNode): ArgumentNode | undefined {
  if (container.at("ports").unknown) return container.at("ports");
  return portsOf(container).find(({ protocol }) => protocol !== "UDP" && protocol !== "SCTP")?.number;
}

/** A map becomes a list of named entries, and a native list stays as it is. */
function renderMap(map: ArgumentNode, renderEntry: (entry: ArgumentNode) => Fields): unknown {
  if (map.absent) return undefined;
  if (!isFields(map.value)) return map.input;
  const entries = map.entries().map(([name, entry]) => ({ name: map.derive(name), ...renderEntry(entry) }));
  return entries.length > 0 ? entries : undefined;
}

function renderVariable(variable: ArgumentNode): Fields {
  const { value } = variable;
  if (typeof value === "number" || typeof value === "boolean") return { value: variable.derive(String(value)) };
  if (!isFields(value)) return { value: variable.input };
  const sources = variable.entries().map(([kind, source]) => {
    const selector = isFields(source.value) ? undefined : SELECTOR_FIELDS.get(kind);
    return [kind, selector ? { [selector]: source.input } : source.input];
  });
  return { valueFrom: Object.fromEntries(sources) };
}

function renderMounts(container: ArgumentNode, added: unknown[]): unknown {
  const native = container.at("volumeMounts");
  const unknown = [native, container.at("mounts")].find((part) => part.unknown);
  if (unknown) return unknown.input;
  return added.length === 0 ? native.input : [...native.items().map((mount) => mount.input), ...added];
}

function renderProbe(probe: ArgumentNode, port: ArgumentNode | undefined): unknown {
  if (probe.absent) return undefined;
  const action = PORT_ACTIONS.find((key) => isFields(probe.at(key).value) && probe.at(key).at("port").absent);
  if (action === undefined) return probe.input;
  return { ...probe.fields(), [action]: { ...probe.at(action).fields(), port: port?.input } };
}

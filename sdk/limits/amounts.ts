import { field, isFields, listAt, type Location } from "../kube/object";
import { addQuantities, parseQuantity, roundUpToMilli, ZERO, type Quantity } from "../kube/quantity";
import type { EffectiveValue } from "./effective";

export interface Amount {
  quantity: Quantity;
  source: Exclude<EffectiveValue["source"], "undetermined">;
  limitRange?: string;
}

export const SIDES = ["requests", "limits"] as const;
export type Side = (typeof SIDES)[number];

export type Requirements = Record<Side, ReadonlyMap<string, Amount>>;

/** A container, or the Pod itself where it has resources of its own. */
export interface Consumer extends Requirements {
  location: Location;
  name?: string;
  role: "container" | "init" | "sidecar" | "pod";
  /** Resources of which nothing can be said, because a value is not known yet or is no quantity. */
  unsure: ReadonlySet<string> | "all";
}

export interface PodAmounts {
  containers: Consumer[];
  own?: Consumer;
  /** False when a list of containers, or a container's role, is not known yet. */
  allListed: boolean;
}

/** All that a Pod may declare for itself and that a LimitRange looks at. */
const POD_LEVEL = ["cpu", "memory"];

/** A Pod's resources as the server's defaulting leaves them, before any LimitRange. */
export function readAmounts(spec: unknown): PodAmounts {
  const lists = ["initContainers", "containers"];
  const containers = lists.flatMap((list) =>
    listAt(spec, list).map((container, index) => {
      const sidecar = field(container, "restartPolicy") === "Always";
      const role = list === "containers" ? "container" : sidecar ? "sidecar" : "init";
      return copyLimits(readConsumer(container, [list, index], role));
    }),
  );
  const allListed =
    isFields(spec) &&
    lists.every((list) => field(spec, list) == null || Array.isArray(field(spec, list))) &&
    listAt(spec, "initContainers").every((init) => typeof (field(init, "restartPolicy") ?? "") === "string");

  const own = field(spec, "resources") == null ? undefined : readConsumer(spec, [], "pod");
  return withOwnRequests({ containers, allListed, own });
}

/** A Pod with limits of its own requests what its containers do, or else those limits. */
export function withOwnRequests(pod: PodAmounts): PodAmounts {
  const { own, containers } = pod;
  if (own === undefined || own.limits.size === 0) return pod;
  const summed = [...sumOf(containers, "requests")].filter(([resource]) => POD_LEVEL.includes(resource));
  return { ...pod, own: copyLimits({ ...own, requests: new Map([...summed, ...own.requests]) }) };
}

/** Whether one resource of a consumer, or every one, is known. */
export function isSure({ unsure }: Consumer, resource?: string): boolean {
  return unsure !== "all" && (resource === undefined ? unsure.size === 0 : !unsure.has(resource));
}

export function consumersOf({ containers, own }: PodAmounts): Consumer[] {
  return own ? [...containers, own] : containers;
}

/** The most that the containers need at one time: init containers run alone, beside the sidecars started before them. */
export function sumOf(containers: readonly Consumer[], side: Side): Map<string, Amount> {
  const resources = new Set(containers.flatMap((container) => [...container[side].keys()]));
  return new Map(
    [...resources].map((resource) => {
      let [running, peak] = [ZERO, ZERO];
      for (const container of containers) {
        const together = addQuantities(running, container[side].get(resource)?.quantity ?? ZERO);
        if (container.role !== "init") running = together;
        if (together.nanos >= peak.nanos) peak = together;
      }
      return [resource, { quantity: peak, source: "containers" }];
    }),
  );
}

/** What a LimitRange of type Pod is checked against. */
export function podTotal({ containers, own }: PodAmounts): Requirements {
  const total = (side: Side) =>
    new Map([...sumOf(containers, side), ...[...(own?.[side] ?? [])].filter(([name]) => POD_LEVEL.includes(name))]);
  return { requests: total("requests"), limits: total("limits") };
}

/** The quantities of a resource list, rounded as the server stores them. A value that is none maps to undefined. */
export function readResourceList(list: unknown): [resource: string, quantity: Quantity | undefined][] {
  return Object.entries(isFields(list) ? list : {})
    .filter(([, value]) => value != null)
    .map(([resource, value]) => {
      const quantity = parseQuantity(value);
      return [resource, quantity && roundUpToMilli(quantity)];
    });
}

function readConsumer(owner: unknown, location: Location, role: Consumer["role"]): Consumer {
  const resources = field(owner, "resources");
  const unsure = new Set<string>();
  const read = (side: Side) => {
    const amounts = new Map<string, Amount>();
    for (const [resource, quantity] of readResourceList(field(resources, side))) {
      if (quantity === undefined) unsure.add(resource);
      else amounts.set(resource, { quantity, source: "declared" });
    }
    return amounts;
  };
  const readable = [owner, resources, ...SIDES.map((side) => field(resources, side))].every(
    (part) => part == null || isFields(part),
  );
  const name = field(owner, "name");
  return {
    location,
    role,
    name: typeof name === "string" ? name : undefined,
    requests: read("requests"),
    limits: read("limits"),
    unsure: readable ? unsure : "all",
  };
}

function copyLimits(consumer: Consumer): Consumer {
  const copies = [...consumer.limits].map(([name, { quantity }]) => [name, { quantity, source: "limit" }] as const);
  return { ...consumer, requests: new Map<string, Amount>([...copies, ...consumer.requests]) };
}

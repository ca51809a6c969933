import fc from "fast-check";

/** Ascending, and in many spellings. Neighbours are close or equal, so that boundaries and rounding are met often. */
const LADDERS: Record<string, (string | number)[]> = {
  cpu: [
    "0",
    "1n",
    "1500u",
    "50m",
    0.1,
    "100m",
    "0.1001",
    "110m",
    "25e-2",
    ".5",
    "1",
    "1100m",
    "1.5",
    "2E0",
    4,
    "0.008k",
  ],
  memory: [
    "0",
    "1.1Ki",
    "64e6",
    "64Mi",
    "0.1Gi",
    "128M",
    134217728,
    "128Mi",
    "0.25Gi",
    "1G",
    "1048576Ki",
    "1.5Gi",
    "0.002Ti",
    "1P",
    "9007199254740993",
    "0.01Ei",
  ],
  "ephemeral-storage": ["1Mi", "1e9", "1Gi", "10G", "0.5T", "1Pi", "0.5E"],
  "example.com/gpu": [1, "1", "2", "4e0"],
};

const rarely = <T>(value: fc.Arbitrary<T>, oneIn: number) =>
  fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary: value, weight: 1 });

const RARITY: Record<string, number> = { cpu: 1, memory: 1, "ephemeral-storage": 6, "example.com/gpu": 15 };

/** Resource lists under `keys`, each resource ascending from the first key to the last, with gaps. */
function ascending(keys: string[], resources = Object.keys(LADDERS)) {
  const column = (resource: string) =>
    fc.tuple(...keys.map(() => fc.tuple(fc.nat(LADDERS[resource]!.length - 1), fc.boolean()))).map((picks) => {
      const steps = picks.map(([step]) => step).sort((a, b) => a - b);
      return picks.map(([, present], index) => (present ? LADDERS[resource]![steps[index]!] : undefined));
    });
  return fc
    .tuple(...resources.map((it) => rarely(column(it), RARITY[it]!)))
    .map((columns) =>
      Object.fromEntries(
        keys.map((key, row) => [key, Object.fromEntries(resources.map((it, index) => [it, columns[index]?.[row]]))]),
      ),
    );
}

const ratio = rarely(fc.constantFrom("1", "1.1", "2", "2500m", "10", "1e3"), 2);
const ratios = rarely(fc.record({ cpu: ratio, memory: ratio }), 3);

const item = (type: string, keys: string[]) =>
  fc.tuple(ascending(keys), ratios).map(([lists, maxLimitRequestRatio]) => ({ type, ...lists, maxLimitRequestRatio }));

const limitRangeSpec = fc
  .tuple(item("Container", ["min", "defaultRequest", "default", "max"]), rarely(item("Pod", ["min", "max"]), 3))
  .map((items) => ({ limits: items.filter(Boolean) }));

export const limitRangeSpecs = fc.oneof(
  { arbitrary: fc.tuple(limitRangeSpec), weight: 4 },
  { arbitrary: fc.tuple(limitRangeSpec, limitRangeSpec), weight: 1 },
);

const resources = fc.oneof(
  { arbitrary: fc.constant(undefined), weight: 6 },
  { arbitrary: ascending(["requests", "limits"]), weight: 9 },
  { arbitrary: ascending(["limits", "requests"]), weight: 1 },
);

export const podSpecs = fc
  .record({
    containers: fc.tuple(resources, rarely(fc.tuple(resources), 3)),
    init: rarely(fc.array(fc.tuple(resources, fc.boolean()), { minLength: 1, maxLength: 3 }), 3),
    own: rarely(ascending(["requests", "limits"], ["cpu", "memory"]), 6),
  })
  .map(({ containers: [first, more = []], init = [], own }) => ({
    containers: [first, ...more].map((it, index) => ({ name: `c${index}`, image: "app", resources: it })),
    initContainers: init.map(([it, sidecar], index) => ({
      name: `i${index}`,
      image: "app",
      resources: it,
      restartPolicy: sidecar ? "Always" : undefined,
    })),
    resources: own,
  }));

import fc from "fast-check";
import { valueAt } from "../../../sdk/kube/object";
import { resolveMachine, resolveWithSources } from "../../../sdk/components/machine-set/resolve";
import { shareOf } from "../../../sdk/components/machine-set/zones";
import { cluster, version } from "./fixtures";

const resolve = (machine: any, others: any = {}) => resolveMachine({ cluster, version, machine, ...others });
const type = (instanceType: string) => ({ aws: { instanceType } });

describe("the image", () => {
  test("with no configuration, a machine gets the region's image, the default type and the cluster's hardware", () => {
    expect(resolveMachine({ cluster, version })).toStrictEqual({
      vmImage: { awsImage: "ami-east" },
      hardware: type("m6i.large"),
      clusterHardware: cluster.hardware,
    });
  });

  test.each(["ami-own", ""])("an explicit image %j stays, and needs no region or version", (awsImage) => {
    const machine = { vmImage: { awsImage }, hardware: type("t3.small") };
    expect(resolveMachine({ cluster: {}, machine })).toStrictEqual(machine);
  });

  test("null counts as absent", () => {
    expect(resolve({ vmImage: { awsImage: null }, hardware: null, clusterHardware: null })).toEqual(resolve({}));
  });

  test("a master gets masterAMI, or ami where there is none", () => {
    expect(resolve({ nodeType: "Master" }).vmImage.awsImage).toBe("ami-east-master");
    const inEurope = { cluster: { ...cluster, hardware: { aws: { region: "eu-west-1" } } } };
    expect(resolve({ nodeType: "Master" }, inEurope).vmImage.awsImage).toBe("ami-europe");
  });

  test("the first entry for a region wins", () => {
    const regionAMIs = ["ami-1", "ami-2"].map((ami) => ({ region: "us-east-1", ami }));
    expect(resolve({}, { version: { vmImages: { awsVMImages: { regionAMIs } } } }).vmImage.awsImage).toBe("ami-1");
  });

  test.each([
    ["the cluster has no AWS hardware", { cluster: { ...cluster, hardware: {} }, version: {} }],
    ["the version has no AWS images", { version: { vmImages: {} } }],
    [
      'the version has no image for region "sa-east-1", only for eu-west-1, us-east-1',
      { cluster: { ...cluster, hardware: { aws: { region: "sa-east-1" } } } },
    ],
    ["cluster.hardware.aws.region: is missing", { cluster: { ...cluster, hardware: { aws: {} } } }],
    [
      "regionAMIs[0].ami: is missing",
      { version: { vmImages: { awsVMImages: { regionAMIs: [{ region: "us-east-1" }] } } } },
    ],
    ['"master" is not valid. Did you mean "Master"?', { machine: { nodeType: "master" } }],
  ])("error: %s", (message, others) => {
    expect(() => resolve({}, others)).toThrow(message);
    expect(() => resolve({}, others)).not.toThrow("problems");
  });
});

describe("the hardware", () => {
  const merged = (defaultHardwareSpec: any, hardware: any) =>
    resolve({ hardware }, { cluster: { ...cluster, defaultHardwareSpec } }).hardware;

  test.each([
    ["no default", undefined, type("own"), "own"],
    ["only a default", type("default"), undefined, "default"],
    ["an override", type("default"), type("own"), "own"],
    ["an empty default", {}, type("own"), "own"],
    ["an empty type in the default", type(""), type("own"), "own"],
    ["an empty type", type("default"), type(""), "default"],
  ])("%s", (_, defaults, own, expected) => {
    expect(merged(defaults, own)).toStrictEqual(type(expected));
  });

  test.each([[undefined], [{}], [type("")]])("no instance type in %j is an error", (hardware) => {
    expect(() => merged(hardware, hardware)).toThrow("there is no instance type");
  });

  test.each([
    [
      "objects merge",
      { rootVolume: { size: 50, type: "gp3" } },
      { rootVolume: { size: 80 } },
      { rootVolume: { size: 80, type: "gp3" } },
    ],
    ["lists replace", { securityGroups: ["a"] }, { securityGroups: [] }, { securityGroups: [] }],
    ["false overrides", { spot: { maxPrice: "1" } }, { spot: false }, { spot: false }],
    ["true keeps a price limit", { spot: { maxPrice: "1" } }, { spot: true }, { spot: { maxPrice: "1" } }],
    ["references replace", { subnet: { filters: [] } }, { subnet: { id: "a" } }, { subnet: { id: "a" } }],
    [
      "zones merge, and their references replace",
      { zoneSubnets: { "z-a": { filters: [] }, "z-b": "b" } },
      { zoneSubnets: { "z-a": { id: "a" } } },
      { zoneSubnets: { "z-a": { id: "a" }, "z-b": "b" } },
    ],
    ["a subnet beats the default's zones", { zoneSubnets: { z: "a" } }, { subnet: "b" }, { subnet: "b" }],
    [
      "another volume type drops the default's tuning",
      { rootVolume: { size: 50, type: "gp3", throughput: 250, iops: 4000 } },
      { rootVolume: { type: "gp2" } },
      { rootVolume: { size: 50, type: "gp2" } },
    ],
    [
      "no encryption drops the default's key",
      { rootVolume: { encryptionKey: "k" } },
      { rootVolume: { encrypted: false } },
      { rootVolume: { encrypted: false } },
    ],
  ])("%s", (_, defaults, own, expected) => {
    expect(merged({ aws: { instanceType: "t", ...defaults } }, { aws: own })).toStrictEqual({
      aws: { instanceType: "t", ...expected },
    });
  });

  test("a machine's own cluster hardware is kept whole", () => {
    const clusterHardware = { aws: { region: "eu-west-1" } };
    expect(resolve({ clusterHardware }).clusterHardware).toStrictEqual(clusterHardware);
  });
});

describe("properties", () => {
  const settings = { seed: 217, numRuns: 300 };
  const word = fc.constantFrom("a", "b", "c");
  const some = (fields: Record<string, fc.Arbitrary<unknown>>) =>
    fc.record(fields, { requiredKeys: [], noNullPrototype: true });
  const aws = some({
    instanceType: fc.constantFrom("", "t3.small", "c6i.large"),
    rootVolume: some({
      size: fc.integer({ min: 8, max: 99 }),
      encrypted: fc.boolean(),
      type: fc.constantFrom("gp2", "gp3"),
      iops: fc.nat(),
    }),
    spot: fc.oneof(fc.boolean(), some({ maxPrice: word })),
    subnet: fc.oneof(word, some({ id: word })),
    securityGroups: fc.array(some({ id: word })),
  });
  const inputs = fc
    .tuple(
      aws,
      some({
        nodeType: fc.constantFrom("Master", "Compute"),
        nodeLabels: some({ team: word }),
        hardware: some({ aws }),
        vmImage: some({ awsImage: word }),
        clusterHardware: fc.record(
          { aws: fc.record({ region: word }, { noNullPrototype: true }) },
          { noNullPrototype: true },
        ),
      }),
    )
    .map(([defaults, machine]): any => {
      const args = {
        cluster: { ...cluster, defaultHardwareSpec: { aws: { ...defaults, instanceType: "m6i.large" } } },
        version,
        machine,
      };
      objectsIn(args).forEach(Object.freeze);
      return args;
    });

  function objectsIn(value: unknown): object[] {
    return typeof value === "object" && value !== null ? [value, ...Object.values(value).flatMap(objectsIn)] : [];
  }

  test("frozen inputs resolve, and the result shares no object with them", () => {
    const property = fc.property(inputs, (args) => {
      const given = new Set(objectsIn(args));
      expect(objectsIn(resolveMachine(args)).filter((object) => given.has(object))).toEqual([]);
    });
    fc.assert(property, settings);
  });

  test("a resolved machine stays the same, with or without its cluster and version", () => {
    const property = fc.property(inputs, (args) => {
      const machine = resolveMachine(args);
      expect(resolveMachine({ ...args, machine })).toEqual(machine);
      expect(resolveMachine({ cluster: {}, machine })).toEqual(machine);
    });
    fc.assert(property, settings);
  });

  test("each value is found at the source that is named for it", () => {
    const at = (value: unknown, path: string) =>
      valueAt(
        value,
        path.split(/[.[\]]+/).map((step) => (/^\d+$/.test(step) ? Number(step) : step)),
      );
    const property = fc.property(inputs, (args) => {
      const { machine, sources } = resolveWithSources(args);
      expect(Object.keys(sources)).toEqual(
        expect.arrayContaining(["vmImage.awsImage", "hardware.aws.instanceType", "clusterHardware"]),
      );
      for (const [path, source] of Object.entries(sources)) {
        // `spot: true` over a default of `{}` resolves to `{}`, which means the same.
        const given = at(args, source);
        expect(at(machine, path)).toEqual(given === true && at(machine, path) !== true ? {} : given);
      }
    });
    fc.assert(property, settings);
  });

  test("zone shares add up, differ by at most one, and keep a range in order", () => {
    const property = fc.property(fc.nat(500), fc.nat(500), fc.integer({ min: 1, max: 7 }), (min, extra, count) => {
      const shares = (total: number) => Array.from({ length: count }, (_, index) => shareOf(total, index, count));
      expect(shares(min).reduce((sum, share) => sum + share)).toBe(min);
      expect(Math.max(...shares(min)) - Math.min(...shares(min))).toBeLessThanOrEqual(1);
      expect(shares(min).every((share, index) => share <= shares(min + extra)[index]!)).toBe(true);
    });
    fc.assert(property, settings);
  });
});

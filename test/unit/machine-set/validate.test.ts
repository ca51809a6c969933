import { machineCheck } from "../../../sdk/components/machine-set/validate";
import { warningsFor } from "../../../sdk/components/machine-set/warnings";
import { UNKNOWN } from "../../../sdk/kube/unknown";
import { Problems } from "../../../sdk/validation/problems";
import { base, cluster, openShift, version, versionWith } from "./fixtures";

function problemsOf(args: unknown, kind: "MachineSet" | "Machine" = "MachineSet", name = "workers"): string[] {
  const problems = new Problems(kind);
  machineCheck(kind, name)(problems, "", args);
  try {
    problems.throwIfAny();
    return [];
  } catch (error: any) {
    return error.problems.map(({ path, message }: any) => `${path}: ${message}`);
  }
}

const zones = ["us-east-1a", "us-east-1b"];
const taint = (key: string) => ({ key, effect: "NoSchedule" });

test.each<[object, string]>([
  [{ zone: "a" }, 'zone: is not a known key. Did you mean "zones"?'],
  [{ api: "OpenShift" }, 'Did you mean "openshift"?'],
  [{ cluster: undefined }, "cluster: is missing"],
  [{ cluster: { ...cluster, name: undefined } }, "cluster.name: is missing"],
  [{ cluster: { ...cluster, defaultHardwareSpec: undefined } }, "there is no instance type"],
  [{ version: undefined }, "the version has no AWS images"],
  [{ version: versionWith("ami-1", "1.34") }, "full semantic version"],
  [{ vmImage: { awsImage: "" } }, "vmImage.awsImage"],
  [{ name: "a".repeat(64) }, "at most 63"],
  [{ name: "a".repeat(53), zones }, 'With "-us-east-1a" added'],
  [{ size: -1 }, "size: -1"],
  [{ size: 1, autoscaling: { min: 1, max: 2 } }, "cannot be given with autoscaling"],
  [{ autoscaling: { min: 3, max: 2 } }, "at least autoscaling.min"],
  [{ autoscaling: { min: 3 } }, "autoscaling.max: is missing"],
  [{ zones: [] }, "at least one"],
  [{ zones: [UNKNOWN] }, "plain value"],
  [{ zones: [zones[0], zones[0]] }, "listed twice"],
  [{ zones: ["eu-west-1a"] }, "Give a zone in region us-east-1"],
  [{ zones, subnet: "subnet-1" }, "one subnet cannot serve zones"],
  [{ zones, zoneSubnets: { "us-east-1a": "subnet-1" } }, "has no subnet for us-east-1b"],
  [{ zoneSubnets: { "us-east-1a": "subnet-1" } }, "applies only where a zone is given"],
  [{ instanceType: "t3.small", hardware: { aws: { instanceType: "t3.large" } } }, "also given as"],
  [{ bootstrap: undefined }, "bootstrap: is missing"],
  [{ bootstrap: {} }, "give configRef or dataSecretName."],
  [{ bootstrap: { configRef: { name: "a", kind: "KubeadmConfig" } } }, "A set needs a template"],
  [{ rolloutStrategy: { maxSurge: 0 } }, "both 0"],
  [{ rolloutStrategy: { maxSurge: "0%", maxUnavailable: 0 } }, "both 0"],
  [{ rolloutStrategy: { maxSurge: "2" } }, "percentage"],
  [{ rolloutStrategy: { type: "OnDelete", maxSurge: 1 } }, 'only to type "RollingUpdate"'],
  [{ rootVolume: { size: 7 } }, "at least 8"],
  [{ rootVolume: { type: "gp3" } }, "rootVolume.size: is missing"],
  [{ rootVolume: { size: 8, type: "io2" } }, "rootVolume.iops: is missing"],
  [{ rootVolume: { size: 8, type: "gp2", throughput: 200 } }, 'only to type "gp3"'],
  [{ spot: { maxPrice: 0.1 } }, "as a string"],
  [{ securityGroups: [{ id: "sg-1", filters: [{ name: "a", values: ["b"] }] }] }, "not both"],
  [{ nodeLabels: { team: "a b" } }, "nodeLabels.team"],
  [{ nodeLabels: { "cluster.x-k8s.io/cluster-name": "other" } }, "Remove it"],
  [{ taints: [taint("node.kubernetes.io/unreachable")] }, "reserved key"],
  [{ taints: [taint("node-role.kubernetes.io/master")] }, "reserved key"],
  [{ taints: [taint("node-role.kubernetes.io/control-plane")] }, "only on a single Machine"],
  [{ taints: [taint("a"), taint("a")] }, "listed twice"],
  [{ taints: [taint("a")], cluster: { ...cluster, taintPropagation: false } }, "MachineTaintPropagation"],
  [{ providerSpec: { ami: { id: "a" } } }, "Use vmImage instead"],
  [{ providerSpec: { cloudInit: { secretCount: 1 } } }, "providerSpec.cloudInit.secretCount"],
  [{ providerSpec: { nonRootVolumes: [{ size: 8 }] } }, "deviceName: is missing"],
])("Cluster API refuses %j", (args, message) => {
  expect(problemsOf({ ...base, ...args })).toEqual([expect.stringContaining(message)]);
});

test.each<[object, string]>([
  [{ bootstrap: base.bootstrap }, "only to Cluster API"],
  [{ rolloutStrategy: { maxSurge: 1 } }, "only when it is deleted"],
  [{ keepOldTemplates: true }, "no templates"],
  [{ vmImage: { awsImage: "ami-1" }, cluster: { ...cluster, hardware: undefined } }, "region: is missing"],
  [{ clusterHardware: { aws: { region: "eu-west-1" } } }, "The version's image is for the cluster's region"],
  [{ providerSpec: { placement: { region: "a" } } }, "providerSpec.placement.region"],
])("OpenShift refuses %j", (args, message) => {
  expect(problemsOf({ ...openShift, ...args })).toEqual([expect.stringContaining(message)]);
});

test.each<object>([
  { ...base, taints: [taint("node.kubernetes.io/out-of-service")] },
  { ...base, rolloutStrategy: { maxSurge: 0, maxUnavailable: "25%" } },
  { ...base, zones, subnet: { filters: [{ name: "tag:tier", values: ["private"] }] } },
  { ...base, zones: ["us-east-1-bos-1a"], instanceType: "" },
  { ...base, version: { ...version, version: "1.35.0-rc.1+build.2", imageFormat: "x", deploymentType: "origin" } },
  {
    ...openShift,
    version: versionWith("ami-1", "4.19"),
    rootVolume: { type: "gp3" },
    taints: [taint("node-role.kubernetes.io/master")],
  },
])("accepts %#", (args) => {
  expect(problemsOf(args)).toEqual([]);
});

test("a single Machine refuses a set's arguments and a bootstrap template", () => {
  const args = { ...base, size: 2, bootstrap: { configRef: { name: "a", kind: "KubeadmConfigTemplate" } } };
  expect(problemsOf(args, "Machine")).toEqual([
    expect.stringMatching(/^size: /),
    expect.stringContaining("not a template"),
  ]);
});

test("a component's name that Kubernetes would refuse needs a name argument", () => {
  expect(problemsOf(base, "MachineSet", "My Pool")).toEqual([expect.stringMatching(/^name: is missing/)]);
  expect(problemsOf({ ...base, name: "pool" }, "MachineSet", "My Pool")).toEqual([]);
});

describe("with any one value of full arguments replaced", () => {
  const hardware = {
    rootVolume: { size: 50, type: "gp3", throughput: 200, encrypted: true, encryptionKey: "key" },
    zoneSubnets: { "us-east-1a": "subnet-1", "us-east-1b": { id: "subnet-2" } },
  };
  const full = {
    ...base,
    cluster: {
      ...cluster,
      taintPropagation: true,
      additionalSyncMachineLabels: ["^team$"],
      defaultHardwareSpec: { aws: { instanceType: "t3.small", ...hardware } },
    },
    hardware: { aws: { rootVolume: { iops: 4000 } } },
    spot: { maxPrice: "0.1" },
    nodeType: "Compute",
    nodeLabels: { team: "ml" },
    taints: [taint("a")],
    rolloutStrategy: { type: "RollingUpdate", maxSurge: 0, maxUnavailable: 1 },
    providerSpec: { nonRootVolumes: [{ deviceName: "/dev/sdb", type: "io1", iops: 100 }] },
  };

  function variants(value: any, replacement: unknown): any[] {
    if (typeof value !== "object") return [];
    return Object.keys(value).flatMap((key) =>
      [replacement, ...variants(value[key], replacement)].map((child) =>
        Object.assign(Array.isArray(value) ? [...value] : { ...value }, { [key]: child }),
      ),
    );
  }

  test("by a pending one, there is no false alarm", () => {
    for (const args of variants(full, UNKNOWN)) {
      expect([...problemsOf({ ...args, zones }), ...warningsFor({ ...args, zones })]).toEqual([]);
    }
  });

  test("by one of a wrong type, there is a problem and no crash", () => {
    const { providerSpec, ...checked } = full;
    for (const args of [null, -1.5].flatMap((wrong) => variants(checked, wrong))) {
      expect(problemsOf({ ...args, providerSpec, zones })).not.toEqual([]);
    }
  });
});

describe("warnings", () => {
  test.each([
    ["team", 1],
    ["example.com/team", 1],
    ["sub.node-role.kubernetes.io/a", 1],
    ["xnode.cluster.x-k8s.io/a", 1],
    ["node-role.kubernetes.io/gpu", 0],
    ["node-restriction.kubernetes.io/a", 0],
    ["example.com.node-restriction.kubernetes.io/a", 0],
    ["sub.node.cluster.x-k8s.io/a", 0],
  ])("node label %s brings %i for Cluster API, and none for OpenShift", (key, count) => {
    const nodeLabels = { [key]: "x" };
    expect(warningsFor({ ...base, nodeLabels })).toEqual(
      Array(count).fill(expect.stringContaining("never reach the Node")),
    );
    expect(warningsFor({ ...openShift, nodeLabels })).toEqual([]);
  });

  test.each<[object, string]>([
    [{ ...base, taints: [taint("a")] }, "MachineTaintPropagation"],
    [{ ...base, zones, autoscaling: { min: 0, max: 1 } }, "us-east-1b can never have a machine"],
    [{ ...base, zones: ["a"] }, "does not look like a zone"],
    [{ ...base, clusterHardware: { aws: { region: "eu-west-1" } } }, "has no effect"],
    [{ ...openShift, subnet: undefined }, "no subnet"],
    [{ ...openShift, iamInstanceProfile: undefined }, "no iamInstanceProfile"],
  ])("%#", (args, message) => {
    expect(warningsFor({ ...args })).toEqual([expect.stringContaining(message)]);
  });
});

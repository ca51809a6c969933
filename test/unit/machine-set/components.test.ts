import * as pulumi from "@pulumi/pulumi";
import { Machine } from "../../../sdk/components/machine-set/machine";
import { MachineSet } from "../../../sdk/components/machine-set/machine-set";
import { readProps } from "../../../sdk/pulumi/props";
import { underMocks, valueOf } from "../../support/mocks";
import { base, cluster, openShift, versionWith } from "./fixtures";

const set = (args: object, preview = false) =>
  underMocks(() => new MachineSet("workers", { ...base, ...args }), { preview });
const templateName = async (args: object) => (await set(args)).object("AWSMachineTemplate").metadata.name;
const zones = ["us-east-1a", "us-east-1b", "us-east-1c"];
const MIN = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
const MAX = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";

const hardware = {
  rootVolume: { size: 80, type: "gp3", throughput: 250, encryptionKey: "arn:aws:kms:key" },
  spot: true,
  subnet: "subnet-1",
  securityGroups: ["sg-1", { filters: [{ name: "tag:Name", values: ["web"] }] }],
  iamInstanceProfile: "profile",
};

// With no engine, Pulumi logs to the console.
const warn = jest.spyOn(console, "warn").mockImplementation(() => undefined);
beforeEach(() => warn.mockClear());

test("a warning names the component, and masks a secret", async () => {
  const hardware = { aws: { region: pulumi.secret("us-east-1") } };
  await set({ zones: ["a"], cluster: { ...cluster, hardware } });
  expect(warn.mock.calls).toEqual([[expect.stringContaining('MachineSet "workers": "a" does not look like a zone')]]);
  expect(warn.mock.calls[0]![0]).not.toContain("us-east-1");
});

describe("a Cluster API set", () => {
  test("is a deployment and a template", async () => {
    const { object, objects, value } = await set({ size: 3, namespace: "fleet" });
    // If this name changes, so does that of every user's template, and all their machines are replaced.
    const name = "workers-cb329ce71b";
    const labels = { "cluster.x-k8s.io/cluster-name": "shop" };
    const selector = { ...labels, "cluster.x-k8s.io/deployment-name": "workers" };
    expect(objects).toHaveLength(2);
    expect(object("AWSMachineTemplate")).toEqual({
      apiVersion: "infrastructure.cluster.x-k8s.io/v1beta2",
      kind: "AWSMachineTemplate",
      metadata: { name, namespace: "fleet", labels },
      spec: {
        template: {
          spec: {
            ami: { id: "ami-east" },
            instanceType: "m6i.large",
            iamInstanceProfile: "nodes.cluster-api-provider-aws.sigs.k8s.io",
            sshKeyName: "ops",
          },
        },
      },
    });
    expect(object("MachineDeployment", "workers")).toEqual({
      apiVersion: "cluster.x-k8s.io/v1beta2",
      kind: "MachineDeployment",
      metadata: { name: "workers", namespace: "fleet", labels },
      spec: {
        clusterName: "shop",
        replicas: 3,
        selector: { matchLabels: selector },
        template: {
          metadata: { labels: selector },
          spec: {
            clusterName: "shop",
            version: "v1.34.3",
            bootstrap: {
              configRef: { apiGroup: "bootstrap.cluster.x-k8s.io", kind: "KubeadmConfigTemplate", name: "join" },
            },
            infrastructureRef: { apiGroup: "infrastructure.cluster.x-k8s.io", kind: "AWSMachineTemplate", name },
          },
        },
      },
    });
    expect(await valueOf([value.names, value.templateNames])).toEqual([["workers"], [name]]);
  });

  test("renders the hardware, and says where each value came from", async () => {
    const { object, value } = await set({ ...hardware, providerSpec: { publicIP: true } });
    expect(object("AWSMachineTemplate").spec.template.spec).toEqual({
      ami: { id: "ami-east" },
      instanceType: "m6i.large",
      iamInstanceProfile: "profile",
      sshKeyName: "ops",
      rootVolume: { ...hardware.rootVolume, encrypted: true },
      spotMarketOptions: {},
      subnet: { id: "subnet-1" },
      additionalSecurityGroups: [{ id: "sg-1" }, hardware.securityGroups[1]],
      publicIP: true,
    });
    expect(await valueOf(value.sources)).toMatchObject({
      "vmImage.awsImage": "version.vmImages.awsVMImages.regionAMIs[1].ami",
      "hardware.aws.instanceType": "cluster.defaultHardwareSpec.aws.instanceType",
      "hardware.aws.rootVolume.size": "machine.hardware.aws.rootVolume.size",
      clusterHardware: "cluster.hardware",
    });
  });

  test("renders the version, the rollout and what the Nodes get", async () => {
    const { object } = await set({
      version: versionWith("ami-1", "1.34.3"),
      infra: true,
      nodeLabels: { "node-role.kubernetes.io/gpu": "" },
      cluster: { ...cluster, taintPropagation: true },
      taints: [{ key: "gpu", value: "", effect: "NoSchedule" }],
      rolloutStrategy: { maxSurge: "25%" },
      deletePolicy: "Oldest",
    });
    const { spec } = object("MachineDeployment");
    expect(spec.rollout).toEqual({
      strategy: { type: "RollingUpdate", rollingUpdate: { maxSurge: "25%", maxUnavailable: 0 } },
    });
    expect(spec.deletion).toEqual({ order: "Oldest" });
    expect(spec.template.spec.version).toBe("v1.34.3");
    expect(spec.template.spec.taints).toEqual([{ key: "gpu", effect: "NoSchedule", propagation: "Always" }]);
    expect(spec.template.metadata.labels).toMatchObject({
      "node-role.kubernetes.io/gpu": "",
      "node-role.kubernetes.io/infra": "",
    });
    expect(Object.keys(spec.selector.matchLabels)).toHaveLength(2);
  });

  test.each([
    [5, [2, 2, 1]],
    [0, [0, 0, 0]],
    [undefined, [1, 1, 1]],
  ])("divides size %j among zones, each with its own subnet", async (size, shares) => {
    const { object } = await set({
      size,
      zones,
      zoneSubnets: Object.fromEntries(zones.map((zone) => [zone, `subnet-${zone}`])),
    });
    for (const [index, zone] of zones.entries()) {
      const { metadata, spec } = object("MachineDeployment", `workers-${zone}`);
      const template = object("AWSMachineTemplate", `workers-${zone}-template`);
      expect([metadata.name, spec.replicas, spec.template.spec.failureDomain]).toEqual([
        `workers-${zone}`,
        shares[index],
        zone,
      ]);
      expect(spec.template.spec.infrastructureRef.name).toBe(template.metadata.name);
      expect(template.spec.template.spec.subnet).toEqual({ id: `subnet-${zone}` });
    }
  });

  test("divides a range, leaves out replicas, and describes the Nodes of a zone that can be empty", async () => {
    const { object } = await set({
      zones,
      autoscaling: { min: 2, max: pulumi.output(10) },
      cluster: { ...cluster, taintPropagation: true },
      nodeLabels: { "node-role.kubernetes.io/gpu": "yes" },
      taints: [{ key: "gpu", value: "a", effect: "NoSchedule" }],
    });
    const deployments = zones.map((zone) => object("MachineDeployment", `workers-${zone}`));
    expect(deployments.some(({ spec }) => "replicas" in spec)).toBe(false);
    expect(deployments.map(({ metadata }) => metadata.annotations)).toEqual([
      { [MIN]: "1", [MAX]: "4" },
      { [MIN]: "1", [MAX]: "3" },
      {
        [MIN]: "0",
        [MAX]: "3",
        "capacity.cluster-autoscaler.kubernetes.io/labels": "node-role.kubernetes.io/gpu=yes",
        "capacity.cluster-autoscaler.kubernetes.io/taints": "gpu=a:NoSchedule",
      },
    ]);
  });

  test("names the template by its content alone", async () => {
    const name = await templateName({ rootVolume: { size: 50, type: "gp3" } });
    const volume = { rootVolume: { type: "gp3", size: pulumi.output(50) } };
    for (const same of [
      volume,
      { hardware: { aws: volume } },
      { ...volume, size: 9, infra: true, labels: { a: "b" } },
    ]) {
      expect(await templateName(same)).toBe(name);
    }
    for (const other of [{ version: versionWith("ami-2") }, { spot: true }, { providerSpec: { publicIP: true } }]) {
      expect(await templateName({ ...volume, ...other })).not.toBe(name);
    }
  });

  test("takes whole arguments as Outputs", async () => {
    const args = {
      ...base,
      ...hardware,
      size: 2,
      name: "pool",
      infra: true,
      labels: { a: "b" },
      deletePolicy: "Newest",
    };
    const wrapped = Object.fromEntries(Object.entries(args).map(([key, value]) => [key, pulumi.output(value)]));
    expect((await set(wrapped)).objects).toEqual((await set(args)).objects);
  });

  test("keeps names and the selector plain when hardware is secret", async () => {
    const { object } = await set({ instanceType: pulumi.secret("x2gd.medium") });
    expect(object("AWSMachineTemplate").metadata.name).toBe(await templateName({ instanceType: "x2gd.medium" }));
    expect(JSON.stringify(object("AWSMachineTemplate").spec)).toContain(pulumi.runtime.specialSecretSig);
    expect(JSON.stringify(object("MachineDeployment"))).not.toContain(pulumi.runtime.specialSecretSig);
  });

  test("keeps the template's name in a preview that knows neither the size nor the cluster's name", async () => {
    const unknown = pulumi.output((pulumi as any).unknown);
    const { object } = await set({ size: unknown, nodeLabels: unknown, cluster: { ...cluster, name: unknown } }, true);
    expect(object("AWSMachineTemplate").metadata.name).toBe(await templateName({}));
    expect(object("MachineDeployment").metadata.name).toBe("workers");
  });

  test("throws at once for bad plain arguments", async () => {
    await expect(set({ size: -1, zones: [] })).rejects.toThrow('MachineSet "workers" has 2 problems');
  });
});

describe("an OpenShift set", () => {
  test("holds the whole provider configuration", async () => {
    const { objects } = await set({
      ...openShift,
      ...hardware,
      bootstrap: undefined,
      zones: [zones[0]],
      autoscaling: { min: 1, max: 4 },
      nodeLabels: { team: "ml" },
      taints: [{ key: "gpu", effect: "NoSchedule" }],
      providerSpec: { placement: { tenancy: "dedicated" } },
    });
    const prefix = "machine.openshift.io/cluster-api";
    const selector = { [`${prefix}-cluster`]: "shop", [`${prefix}-machineset`]: "workers-us-east-1a" };
    expect(objects).toEqual([
      {
        apiVersion: "machine.openshift.io/v1beta1",
        kind: "MachineSet",
        metadata: {
          name: "workers-us-east-1a",
          namespace: "openshift-machine-api",
          labels: { [`${prefix}-cluster`]: "shop" },
          annotations: {
            [`${prefix}-autoscaler-node-group-min-size`]: "1",
            [`${prefix}-autoscaler-node-group-max-size`]: "4",
          },
        },
        spec: {
          selector: { matchLabels: selector },
          template: {
            metadata: {
              labels: { ...selector, [`${prefix}-machine-role`]: "worker", [`${prefix}-machine-type`]: "worker" },
            },
            spec: {
              metadata: { labels: { team: "ml" } },
              taints: [{ key: "gpu", effect: "NoSchedule" }],
              providerSpec: {
                value: {
                  apiVersion: "machine.openshift.io/v1beta1",
                  kind: "AWSMachineProviderConfig",
                  ami: { id: "ami-east" },
                  instanceType: "m6i.large",
                  placement: { region: "us-east-1", availabilityZone: "us-east-1a", tenancy: "dedicated" },
                  subnet: { id: "subnet-1" },
                  securityGroups: [{ id: "sg-1" }, hardware.securityGroups[1]],
                  iamInstanceProfile: { id: "profile" },
                  keyName: "ops",
                  spotMarketOptions: {},
                  blockDevices: [
                    {
                      ebs: {
                        volumeSize: 80,
                        volumeType: "gp3",
                        throughputMib: 250,
                        encrypted: true,
                        kmsKey: { arn: "arn:aws:kms:key" },
                      },
                    },
                  ],
                  credentialsSecret: { name: "aws-account" },
                  userDataSecret: { name: "worker-user-data" },
                },
              },
            },
          },
        },
      },
    ]);
  });
});

describe("a single Machine", () => {
  const machine = (args: object) => underMocks(() => new Machine("one", args as any));

  test("for Cluster API points at its own AWSMachine", async () => {
    const { object } = await machine({ ...base, nodeType: "Master", zone: "us-east-1a" });
    const infrastructure = object("AWSMachine", "one-infrastructure");
    expect(infrastructure.spec).toMatchObject({
      ami: { id: "ami-east-master" },
      iamInstanceProfile: expect.stringMatching(/^control-plane/),
    });
    expect(object("Machine", "one")).toMatchObject({
      metadata: { name: "one", labels: { "cluster.x-k8s.io/control-plane": "" } },
      spec: {
        clusterName: "shop",
        failureDomain: "us-east-1a",
        bootstrap: { configRef: { kind: "KubeadmConfig" } },
        infrastructureRef: { kind: "AWSMachine", name: infrastructure.metadata.name },
      },
    });
  });

  test("gets a new AWSMachine for whatever needs a new instance, and for nothing else", async () => {
    const nameFor = async (args: object) => (await machine({ ...base, ...args })).object("AWSMachine").metadata.name;
    const name = await nameFor({});
    expect(await nameFor({ infra: true, labels: { a: "b" } })).toBe(name);
    for (const other of [
      { zone: zones[0] },
      { version: versionWith("ami-east", "v1.35.0") },
      { bootstrap: { dataSecretName: "a" } },
    ]) {
      expect(await nameFor(other)).not.toBe(name);
    }
  });

  test("for OpenShift is one object", async () => {
    const { objects } = await machine({ ...openShift, nodeType: "Master" });
    expect(objects).toMatchObject([
      {
        kind: "Machine",
        metadata: { name: "one", labels: { "machine.openshift.io/cluster-api-machine-role": "master" } },
        spec: {
          providerSpec: { value: { ami: { id: "ami-east-master" }, userDataSecret: { name: "master-user-data" } } },
        },
      },
    ]);
  });
});

describe("waitForMachines", () => {
  test("adds a step whose name and input are stored, and changes no object", async () => {
    const { resources, objects } = await set({ size: 2, waitForMachines: true });
    // If the input changes, every user's next preview plans an update.
    expect(resources.find(({ type }) => type === "pulumi:index:Stash")).toMatchObject({
      name: "workers-available",
      inputs: { input: [{ name: "workers", replicas: 2, template: "316925ea08" }] },
    });
    expect(objects).toEqual((await set({ size: 2 })).objects);
  });

  test.each([
    [{ timeoutSeconds: 60 }, "timeoutSeconds: applies only with waitForMachines"],
    [{ waitForMachines: true, timeoutSeconds: 0 }, "timeoutSeconds: 0 is not valid"],
    [{ waitForMachines: Promise.resolve(true) }, "must be a plain value"],
  ])("refuses %j", (args, message) => expect(set(args)).rejects.toThrow(message));
});

describe("a secret argument", () => {
  /** As the program gives them: the mocks get each secret spread over its whole property. */
  async function secretPlaces(args: object, Component: typeof MachineSet | typeof Machine = MachineSet) {
    const given: pulumi.Inputs[] = [];
    const transformations = [({ props }: pulumi.ResourceTransformationArgs) => void given.push(props)];
    await underMocks(() => new Component("one", { ...base, ...args }, { transformations }));
    const places = await Promise.all(given.map(async (props) => (await readProps(props)).secrets));
    return places.flat().map((at) => at.join(".").replace("spec.template.spec.", ""));
  }
  const hidden = () => pulumi.secret("hunter2");
  const onShift = { ...openShift, bootstrap: undefined };

  test.each<[() => object, string[]]>([
    [() => ({ rootVolume: { size: 50, encryptionKey: hidden() } }), ["rootVolume.encryptionKey"]],
    [() => ({ rootVolume: { size: pulumi.secret(50), type: "gp3" } }), ["rootVolume.size"]],
    [() => ({ providerSpec: { additionalTags: { a: hidden(), b: "b" } } }), ["additionalTags.a"]],
    [() => ({ providerSpec: pulumi.secret({ additionalTags: { key: "value" } }) }), ["additionalTags"]],
    [() => ({ version: { ...base.version, version: pulumi.secret("1.34.3") } }), ["version"]],
    [() => ({ bootstrap: { configRef: { name: hidden() } } }), ["bootstrap.configRef.name"]],
    [() => ({ taints: [{ key: "a", value: hidden(), effect: "NoSchedule" }] }), ["taints.0.value"]],
    [() => ({ ...onShift, subnet: hidden() }), ["providerSpec.value.subnet"]],
    [() => ({ ...onShift, bootstrap: { dataSecretName: hidden() } }), ["providerSpec.value.userDataSecret"]],
    [() => ({ ...onShift, nodeLabels: { a: hidden(), b: "b" } }), ["metadata.labels.a"]],
    [() => ({ ...onShift, infra: true, nodeLabels: pulumi.secret({ a: "b" }) }), ["metadata"]],
  ])("is secret only at its own place, case %#", async (args, places) => {
    expect(await secretPlaces(args())).toEqual(places);
  });

  test("does not cover an AWSMachine's spec", async () => {
    expect(await secretPlaces({ subnet: hidden() }, Machine)).toEqual(["spec.subnet"]);
  });
});

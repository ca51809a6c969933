import * as pulumi from "@pulumi/pulumi";
import { Machine, MachineSet } from "pulumi-plumbline";
import { valueAt, withValueAt, type Location } from "../../../sdk/kube/object";
import { readProps } from "../../../sdk/pulumi/props";
import { underMocks } from "../../support/mocks";

beforeAll(() => void jest.spyOn(pulumi.log, "warn").mockResolvedValue());

/** Two values for one argument. Whatever differs between them in an object tells of that argument. */
class Either {
  constructor(
    readonly first: unknown,
    readonly second: unknown,
  ) {}
}
const either = (first: unknown, second: unknown) => new Either(first, second);
const text = (stem: string) => either(`${stem}1`, `${stem}2`);

const COMMON = {
  cluster: {
    name: "shop",
    hardware: { aws: { region: "us-east-1", keyPairName: text("ops"), accountSecret: { name: text("account") } } },
    defaultHardwareSpec: { aws: { instanceType: text("m6i.x"), rootVolume: { size: either(50, 60) } } },
  },
  version: {
    version: text("1.34."),
    vmImages: { awsVMImages: { regionAMIs: [{ region: "us-east-1", ami: text("ami-"), masterAMI: text("ami-m") }] } },
  },
  nodeType: either("Compute", "Master"),
  rootVolume: { type: "gp3", iops: either(3000, 4000), encryptionKey: either("key", "arn:key") },
  spot: either(true, false),
  subnet: text("subnet-"),
  securityGroups: [text("sg-"), { filters: [{ name: "tag:Name", values: [text("group")] }] }],
  nodeLabels: { "node.cluster.x-k8s.io/team": text("team") },
  annotations: { note: text("note") },
  taints: [{ key: text("taint"), value: either("", "set"), effect: "NoSchedule" }],
  bootstrap: { dataSecretName: text("join") },
  providerSpec: {
    additionalTags: either({ a: "x" }, { b: "x" }),
    publicIP: either(true, false),
    token: "token",
    tenancy: "open",
  },
};
const SET = { deletePolicy: either("Oldest", "Newest") };
const OPENSHIFT = { api: "openshift", iamInstanceProfile: text("profile"), infra: either(true, false) };
const POOLS = {
  "a Cluster API set": [
    MachineSet,
    { ...COMMON, ...SET, autoscaling: { min: 0, max: either(4, 6) }, rolloutStrategy: { maxSurge: either(2, "10%") } },
  ],
  "a Cluster API Machine": [Machine, { ...COMMON, bootstrap: { configRef: { name: text("join") } } }],
  "an OpenShift set": [MachineSet, { ...COMMON, ...SET, ...OPENSHIFT, size: either(4, 6) }],
} as const;

function choicesIn(value: unknown, at: Location = []): Location[] {
  if (value instanceof Either) return [at];
  if (typeof value !== "object" || value === null) return [];
  const entries: [string | number, unknown][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([key, entry]) => choicesIn(entry, [...at, key]));
}

/** The children's props as the component wrote them, by kind. */
async function written(Component: new (name: string, args: any, opts: object) => unknown, args: unknown) {
  const props: Record<string, unknown> = {};
  const note: pulumi.ResourceTransformation = (child) => {
    if (child.type.startsWith("kubernetes:")) props[child.type.split(":")[2]!] = child.props;
    return undefined;
  };
  await underMocks(() => new Component("pool", args, { transformations: [note] }));
  const { values, secrets } = await readProps(props);
  const masked = secrets.reduce((all, at) => withValueAt(all, at, "?"), values);
  return { values: JSON.parse(JSON.stringify(values)), shown: leavesOf(masked) };
}

/** Each value that is not masked, by its place. A template's name, which follows its content, is not secret. */
function leavesOf(value: unknown, at = ""): string[] {
  if (value === undefined || value === "?" || /^pool-[0-9a-f]{10}$/.test(String(value))) return [];
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0) return [`${at}: ${JSON.stringify(value)}`];
  return entries.flatMap(([key, entry]) => leavesOf(entry, `${at}.${key}`));
}

const withSecret = (args: object, at: Location) => withValueAt(args, at, pulumi.secret(valueAt(args, at)));

test.each(Object.entries(POOLS))("%s: a secret beside another changes no value, and never shows", async (_, pool) => {
  const [Component, shape] = pool;
  const places = choicesIn(shape);
  const choose = (args: object, at: Location, which: keyof Either) =>
    withValueAt(args, at, (valueAt(shape, at) as Either)[which]);
  const args = places.reduce<object>((all, at) => choose(all, at, "first"), shape);
  const { values } = await written(Component, args);
  for (const at of places) {
    const hide = (given: object) => withSecret(withSecret(given, at), ["providerSpec", "token"]);
    const first = await written(Component, hide(args));
    const second = await written(Component, hide(choose(args, at, "second")));
    expect({ at, values: first.values }).toEqual({ at, values });
    expect({ at, shown: first.shown }).toEqual({ at, shown: second.shown });
    expect({ at, shown: first.shown.join() }).toEqual({ at, shown: expect.stringContaining("open") });
  }
});

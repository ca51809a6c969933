import * as pulumi from "@pulumi/pulumi";
import { SparkHistoryServer } from "pulumi-plumbline";
import { valueAt, withValueAt, type Location } from "../../../sdk/kube/object";
import { readProps } from "../../../sdk/pulumi/props";
import { underMocks } from "../../support/mocks";

// Each text that starts with "zq" occurs once, so that it can be followed into the objects.
const COMMON = {
  name: "shs",
  namespace: "team",
  image: "example.com/zqimage:3.5.5",
  serviceAccountName: "zqaccount",
  publicUrl: "https://zqhost.example/zqpath",
  resources: { limits: { memory: "2Gi", cpu: "1" } },
  diskStore: { claimName: "zqstore" },
  podSecurityContext: { seLinuxOptions: { user: "zquser" }, fsGroup: 7 },
  securityContext: { privileged: false, capabilities: { add: ["zqcapability"] } },
  readinessProbe: { exec: { command: ["zqprobe"] } },
  envFrom: [{ secretRef: { name: "zqfrom" } }],
  volumes: [{ name: "extra", hostPath: { path: "/zqvolume" } }],
  volumeMounts: [{ name: "extra", mountPath: "/zqmount" }],
  initContainers: [{ name: "jars", image: "zqinit", env: [{ name: "TOKEN", value: "zqtoken" }] }],
  nodeSelector: { pool: "zqpool" },
  podSpec: { hostname: "zqnode", hostNetwork: true },
  podLabels: { owner: "zqlabel", tier: "web" },
  podAnnotations: { note: "zqnote", other: "plain" },
};
const SERVERS = {
  s3: {
    ...COMMON,
    bucket: "zqbucket",
    s3: {
      endpoint: "https://zqendpoint.example",
      accessKeySecret: { name: "zqaccess", key: "zqid" },
      secretKeySecret: { name: "zqprivate", key: "zqkey" },
    },
    env: { PW: "zqpassword", MODE: "fast" },
    ingress: { tlsSecretName: "zqtls", annotations: { auth: "zqauth", other: "plain" } },
  },
  azure: {
    ...COMMON,
    logDirectory: "abfss://logs@zqstorage.dfs.core.windows.net/events",
    azure: { tenantId: "zqtenant", clientId: "zqclient", clientSecret: { name: "zqazure", key: "zqvalue" } },
    env: [{ name: "PW", value: "zqpassword" }],
  },
  gcs: { ...COMMON, logDirectory: "gs://zqlogs/events", gcs: { keyFileSecret: { name: "zqgcs", key: "zqjson" } } },
  claim: { ...COMMON, volumeClaim: { claimName: "zqclaim", subPath: "zqsub", mountPath: "/zqevents" } },
};

function placesIn(value: unknown, at: Location = []): Location[] {
  if (typeof value !== "object" || value === null) return [];
  const entries: [string | number, unknown][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([key, entry]) => [[...at, key], ...placesIn(entry, [...at, key])]);
}

/** The children's props as the component wrote them, by kind, and the component's outputs. */
async function written(args: any) {
  const props: Record<string, unknown> = {};
  const note: pulumi.ResourceTransformation = (child) => {
    if (child.type.startsWith("kubernetes:")) props[child.type.split(":")[2]!] = child.props;
    return undefined;
  };
  const { value } = await underMocks(() => new SparkHistoryServer("shs", args, { transformations: [note] }));
  const { values, secrets } = await readProps({ ...props, eventLogConf: value.eventLogConf, url: value.url });
  const masked = secrets.reduce(
    (all, at) => (valueAt(all, at) === undefined ? all : withValueAt(all, at, "?")),
    values,
  );
  return { values: JSON.parse(JSON.stringify(values)), masked: masked as any, secrets };
}

const withSecret = (args: object, at: Location) => withValueAt(args, at, pulumi.secret(valueAt(args, at)));

test.each(Object.entries(SERVERS))("%s: a secret anywhere changes no value, and never shows", async (_, args) => {
  const { values } = await written(args);
  const places = placesIn(args).filter((at) => args === SERVERS.s3 || !(at[0]! in COMMON));
  for (const at of places) {
    const secret = await written(withSecret(args, at));
    expect({ at, values: secret.values }).toEqual({ at, values });
    const shown = JSON.stringify(secret.masked);
    const leaked = (JSON.stringify(valueAt(args, at)).match(/zq\w+/g) ?? []).filter((text) => shown.includes(text));
    expect({ at, leaked }).toEqual({ at, leaked: [] });
  }
});

const POD = "Deployment.spec.template.spec";

test.each([
  ["env.PW", [`${POD}.containers.0.env.4.value`]],
  ["env", [`${POD}.containers.0.env.4`, `${POD}.containers.0.env.5`]],
  ["image", [`${POD}.containers.0.image`]],
  ["bucket", [`${POD}.containers.0.env.1.value`, "eventLogConf"]],
  ["initContainers.0.env.0.value", [`${POD}.initContainers.0.env.0.value`]],
  ["securityContext.capabilities.add.0", [`${POD}.containers.0.securityContext.capabilities.add.0`]],
  ["volumes.0.hostPath.path", [`${POD}.volumes.2.hostPath.path`]],
  ["podSpec.hostname", [`${POD}.hostname`]],
  ["podAnnotations.note", ["Deployment.spec.template.metadata.annotations.note"]],
  ["ingress.annotations.auth", ["Ingress.metadata.annotations.auth"]],
])("a secret %s hides only %j", async (path, places) => {
  const at = path.split(".").map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  const { secrets } = await written(withSecret(SERVERS.s3, at));
  expect(secrets.map((place) => place.join(".")).sort()).toEqual(places);
});

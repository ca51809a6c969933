import { Readable } from "node:stream";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import type { Write } from "../../../sdk/audit/event";
import { RECORD_BYTES } from "../../../sdk/audit/json-records";
import { readLog } from "../../../sdk/audit/read-log";
import { jsonLines } from "../../support/audit-events";

const AT = "2030-01-02T03:04:05.123456Z";
const PATCH = { spec: { note: 'é "}]\\', items: [{ a: 1 }] } };
const EVENT = {
  kind: "Event",
  apiVersion: "audit.k8s.io/v1",
  level: "Request",
  auditID: "1",
  stage: "ResponseComplete",
  requestURI: "/apis/apps/v1/namespaces/shop/deployments/web?fieldManager=kubectl-edit",
  verb: "patch",
  user: { username: "oncall@example.com", groups: ["system:authenticated"] },
  sourceIPs: ["192.0.2.1"],
  userAgent: "kubectl/v1.34.0 (linux/amd64)",
  objectRef: { resource: "deployments", namespace: "shop", name: "web", apiGroup: "apps", apiVersion: "v1" },
  responseStatus: { metadata: {}, code: 200 },
  requestObject: PATCH,
  requestReceivedTimestamp: AT,
  stageTimestamp: "2030-01-02T03:04:05.133456Z",
};
const TEXT = JSON.stringify(EVENT);

const LOG_ENTRY = {
  insertId: "1",
  labels: { "authorization.k8s.io/decision": "allow" },
  logName: "projects/shop/logs/cloudaudit.googleapis.com%2Factivity",
  operation: { first: true, id: "1", last: true, producer: "k8s.io" },
  protoPayload: {
    "@type": "type.googleapis.com/google.cloud.audit.AuditLog",
    authenticationInfo: { principalEmail: "oncall@example.com" },
    authorizationInfo: [{ granted: true, permission: "io.k8s.apps.v1.deployments.patch" }],
    methodName: "io.k8s.apps.v1.deployments.patch",
    request: { "@type": "k8s.io/Patch", ...PATCH },
    requestMetadata: { callerIp: "192.0.2.1", callerSuppliedUserAgent: EVENT.userAgent },
    resourceName: "apps/v1/namespaces/shop/deployments/web",
    serviceName: "k8s.io",
    status: {},
  },
  receiveTimestamp: "2030-01-02T03:04:09.000000001Z",
  resource: { labels: { cluster_name: "prod" }, type: "k8s_cluster" },
  timestamp: AT,
};

const AKS_ROW = {
  AuditId: "1",
  Level: "Request",
  Stage: "ResponseComplete",
  Verb: "patch",
  RequestUri: EVENT.requestURI,
  User: EVENT.user,
  UserAgent: EVENT.userAgent,
  ObjectRef: EVENT.objectRef,
  ResponseStatus: EVENT.responseStatus,
  RequestObject: PATCH,
  ResponseObject: "None",
  RequestReceivedTime: AT,
  StageReceivedTime: EVENT.stageTimestamp,
  Type: "AKSAuditAdmin",
};
const AKS_TEXT_ROW = Object.fromEntries(
  Object.entries(AKS_ROW).map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
);

const pretty = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;
const cloudWatch = { id: "1", timestamp: 1893553445123, message: TEXT };
const subscription = JSON.stringify({
  messageType: "DATA_MESSAGE",
  subscriptionFilters: ["all"],
  logEvents: [cloudWatch],
});
const azure = { category: "kube-audit", time: AT, properties: { log: TEXT, stream: "stdout" } };

/** Each has the same event twice. */
const LOGS: Record<string, string> = {
  "the API server's lines": jsonLines([EVENT, EVENT]),
  "pretty-printed events": pretty(EVENT) + pretty(EVENT),
  "an EventList": JSON.stringify({ kind: "EventList", metadata: {}, items: [EVENT, EVENT] }),
  "an EventList on each line": jsonLines([{ items: [EVENT], kind: "EventList" }, { items: [] }, { items: [EVENT] }]),
  "EKS's subscription": subscription + subscription,
  "EKS's filter-log-events": pretty({ events: [cloudWatch, cloudWatch], searchedLogStreams: [{ logStreamName: "a" }] }),
  "EKS's export to S3": `2030-01-02T03:04:05.200Z ${TEXT}\n`.repeat(2),
  "GKE's lines": jsonLines([LOG_ENTRY, LOG_ENTRY]),
  "gcloud logging read": pretty([LOG_ENTRY, LOG_ENTRY]),
  "AKS's Event Hubs": JSON.stringify({ records: [azure, azure] }),
  "AKS's storage account": jsonLines([azure, azure]),
  "AKSAudit rows": jsonLines([AKS_ROW, AKS_ROW]),
  "az monitor log-analytics query": pretty([AKS_TEXT_ROW, AKS_TEXT_ROW]),
  "AzureDiagnostics rows": pretty([{ log_s: TEXT }, { log_s: TEXT }]),
};

const SAVINGS: ((text: string) => Buffer)[] = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`),
  (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  (text) => Buffer.concat([gzipSync(text.slice(0, 50)), gzipSync(text.slice(50))]),
  (text) => gzipSync(gzipSync(text)),
];

async function read(content: string | Buffer, chunkBytes = 65536) {
  const bytes = Buffer.from(content);
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkBytes) }, (_, index) =>
    bytes.subarray(index * chunkBytes, (index + 1) * chunkBytes),
  );
  const writes: Write[] = [];
  const summary = await readLog(Readable.from(chunks), ({ write }) => write && writes.push(write));
  return { ...summary, writes };
}

const writeOf = async (record: object) => (await read(JSON.stringify(record))).writes[0];
const entryWith = (payload: object) => ({ ...LOG_ENTRY, protoPayload: { ...LOG_ENTRY.protoPayload, ...payload } });

it.each(Object.entries(LOGS))("reads %s, however it is saved and however it arrives", async (_, text) => {
  const write = expect.objectContaining({
    ...{ group: "apps", plural: "deployments", namespace: "shop", name: "web", verb: "patch", program: "kubectl" },
    requester: { user: "oncall@example.com", at: AT },
    request: PATCH,
    response: undefined,
  });
  for (const save of SAVINGS)
    for (const chunkBytes of [1, 7, 65536])
      expect(await read(save(text), chunkBytes)).toEqual({ events: 2, skipped: 0, writes: [write, write] });
});

describe("a broken log", () => {
  it.each(["", "2030-01-02T03:04:05.200Z "])("loses only the line that is cut, with the prefix %j", (prefix) =>
    fc.assert(
      fc.asyncProperty(fc.integer({ min: 1, max: TEXT.length - 1 }), fc.boolean(), async (at, keepsStart) => {
        const cut = keepsStart ? TEXT.slice(0, at) : `x${TEXT.slice(at)}`;
        const log = [TEXT, cut, TEXT, cut].map((line) => prefix + line).join("\n");
        expect(await read(log, 100)).toMatchObject({ events: 2, skipped: 2 });
      }),
      { seed: 1, numRuns: 150 },
    ),
  );

  it("goes on after a line that is too long", async () => {
    const long = JSON.stringify({ ...EVENT, requestObject: { text: "x".repeat(RECORD_BYTES) } });
    expect(await read(`${long}\n${TEXT}\n`)).toMatchObject({ events: 1, skipped: 1 });
  });

  it("keeps what came before the cut in a pretty-printed list, or in gzip", async () => {
    expect(await read(LOGS["gcloud logging read"]!.slice(0, -40))).toMatchObject({ events: 1, skipped: 1 });
    const { events, failure } = await read(gzipSync(jsonLines([EVENT, EVENT])).subarray(0, -4));
    expect([events, failure]).toEqual([2, expect.stringContaining("unexpected end of file")]);
  });

  it("counts what is no event", async () => {
    const others = ["plain text", "{}", "404", '{"message":"I0102 started"}', TEXT.replace(AT, "\\u001b[2J")];
    expect(await read(others.join("\n\n"))).toEqual({ events: 0, skipped: 5, writes: [] });
  });

  it("takes any value in any field", () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom<object>(EVENT, LOG_ENTRY, AKS_ROW),
        fc.nat(),
        fc.jsonValue(),
        async (record, at, value) => {
          const keys = Object.keys(record);
          const { events, skipped, failure } = await read(
            JSON.stringify({ ...record, [keys[at % keys.length]!]: value }),
          );
          expect([events + skipped, failure]).toEqual([1, undefined]);
        },
      ),
      { seed: 1, numRuns: 300 },
    ));
});

it.each<[string, object]>([
  ["a read", { ...EVENT, verb: "get" }],
  ["the first stage", { ...EVENT, stage: "RequestReceived" }],
  ["a refused request", { ...EVENT, responseStatus: { code: 403 } }],
  ["a dry run", { ...EVENT, requestURI: `${EVENT.requestURI}&dryRun=All` }],
  ["a dry run of a delete", { ...EVENT, verb: "delete", requestObject: { dryRun: ["All"] } }],
  ["a dry run on GKE", { ...LOG_ENTRY, labels: { "command.gke.io/dryRun": "true" } }],
  ["a refusal on GKE", entryWith({ status: { code: 7 } })],
])("does not count %s", async (_, record) => {
  expect(await read(JSON.stringify(record))).toEqual({ events: 1, skipped: 0, writes: [] });
});

const ROLE = "arn:aws:sts::111122223333:assumed-role/admin";
it.each<[object, object]>([
  [{ ...EVENT, user: { username: "admin", extra: { sessionName: ["dba"] } } }, { user: "admin (dba)" }],
  [{ ...EVENT, user: { username: `${ROLE}/dba`, extra: { sessionName: ["dba"] } } }, { user: `${ROLE}/dba` }],
  [
    { ...EVENT, impersonatedUser: { username: "dba" } },
    { user: "dba", impersonatedBy: "oncall@example.com" },
  ],
  [
    entryWith({ authenticationInfo: { principalEmail: "proxy", authoritySelector: "dba" } }),
    { user: "dba", impersonatedBy: "proxy" },
  ],
])("knows the person behind a role or a proxy (%#)", async (record, identity) => {
  expect((await writeOf(record))?.requester).toEqual({ ...identity, at: AT });
});

it.each([
  ["core/v1/namespaces/shop", ["", "namespaces", "", "shop", ""]],
  ["core/v1/namespaces/shop/finalize", ["", "namespaces", "", "shop", "finalize"]],
  ["core/v1/namespaces/shop/pods", ["", "pods", "shop", "", ""]],
  ["apps/v1/namespaces/shop/deployments/web/scale", ["apps", "deployments", "shop", "web", "scale"]],
  ["storage.k8s.io/v1/storageclasses/fast", ["storage.k8s.io", "storageclasses", "", "fast", ""]],
])("finds the object of GKE's %s", async (resourceName, expected) => {
  const { group, plural, namespace, name, subresource } = (await writeOf(entryWith({ resourceName })))!;
  expect([group, plural, namespace, name, subresource]).toEqual(expected);
});

it("does not take a body that AKS left out for an empty one", async () => {
  const row = { ...AKS_ROW, RequestObject: "skipped-too-big-size-object" };
  expect(await writeOf(row)).toMatchObject({ request: undefined, showsRequest: false });
});

import { historyOf } from "../../../sdk/drift/history";
import { GUARD_ANNOTATIONS } from "../../../sdk/drift/stored/annotations";
import { fingerprintOf, revised, sealOf } from "../../../sdk/drift/stored/fingerprint";
import { Schema } from "../../../sdk/kube/schema";

it.each([
  ["its seal", [["YQ==", "Yg=="]], "recorded"],
  ["the seal of another declared value", [["Yw==", "Yg=="]], "unknown"],
  ["no seal", [], "unknown"],
])("the past of a secret whose edit is stored with %s", (_, sealed, past) => {
  const declared = { apiVersion: "v1", kind: "Secret", metadata: { name: "db" }, data: { password: "YQ==" } };
  const secrets = [["data"]];
  const seals = sealed.map(([value, kept]) => sealOf(value, kept, "uid"));
  const annotations = { [GUARD_ANNOTATIONS.declared]: revised(fingerprintOf(declared, secrets), seals, undefined) };
  const managedFields = [{ manager: "kubectl-edit", fieldsV1: { "f:data": { "f:password": {} } } }];
  const live = { ...declared, metadata: { uid: "uid", annotations, managedFields }, data: { password: "Yg==" } };
  const last = { stored: { inputs: live, outputs: live }, fingerprinted: { declared, secrets, ignoreChanges: [] } };
  const at = ["data", "password"];
  expect(historyOf(declared, live, Schema.NONE, last)(at, at)).toBe(past);
});

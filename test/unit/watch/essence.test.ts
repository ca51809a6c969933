import { essenceOf } from "../../../sdk/watch/essence";

const deployer = { manager: "helm", operation: "Update", time: "1", fieldsV1: { "f:spec": {} } };
const controller = { manager: "operator", subresource: "status", time: "2", fieldsV1: { "f:status": { "f:a": {} } } };
const widget = (metadata: object = {}, rest: object = {}) => ({
  apiVersion: "example.com/v1",
  kind: "Widget",
  metadata: {
    name: "w",
    uid: "1",
    resourceVersion: "1",
    generation: 1,
    managedFields: [deployer, controller],
    ...metadata,
  },
  spec: { size: 1 },
  status: { a: 1 },
  ...rest,
});

it.each([
  ["the status and the versions", widget({ resourceVersion: "2", generation: 2 }, { status: { b: 2 } }), false],
  [
    "what the controller owns of it",
    widget({ managedFields: [{ ...controller, time: "0", fieldsV1: { "f:status": { "f:b": {} } } }, deployer] }),
    false,
  ],
  [
    "a new writer of the status",
    widget({ managedFields: [deployer, controller, { ...controller, manager: "x" }] }),
    true,
  ],
  ["the deployer's time", widget({ managedFields: [{ ...deployer, time: "3" }, controller] }), true],
  ["the spec", widget({}, { spec: { size: 2 } }), true],
  ["a label", widget({ labels: { a: "b" } }), true],
  ["the UID", widget({ uid: "2" }), true],
  ["a deletion", widget({ deletionTimestamp: "4" }), true],
])("%s", (_, changed, counts) => {
  expect(essenceOf(changed) !== essenceOf(widget())).toBe(counts);
});

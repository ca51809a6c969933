import { released } from "../../../sdk/components/spark-history-server/adoption";

const OLD_OWNER = { apiVersion: "platform.kubesoup.io/v1", kind: "SparkHistoryServer", name: "shs" };
const OTHER_OWNER = { apiVersion: "example.com/v1", kind: "SparkHistoryServer", name: "shs" };
const SPEC = { "f:spec": {} };
const object = (metadata: object) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata,
});

test("only the old resource's reference and the spec's writers are released", () => {
  const managedFields = [
    { manager: "labeller", operation: "Update", fieldsV1: { "f:metadata": {} } },
    { manager: "manager", operation: "Update", fieldsV1: SPEC },
    { manager: "autoscaler", operation: "Update", subresource: "scale", fieldsV1: SPEC },
  ];
  expect(released(object({ ownerReferences: [OLD_OWNER, OTHER_OWNER], managedFields }))).toEqual(
    object({
      ownerReferences: [OTHER_OWNER],
      managedFields: [{ ...managedFields[1], manager: "pulumi-kubernetes" }, managedFields[0], managedFields[2]],
    }),
  );
});

test("once Pulumi has written the object, later writers are left to the guard", () => {
  const managedFields = [
    { manager: "pulumi-kubernetes-1a2b", operation: "Apply", fieldsV1: SPEC },
    { manager: "some-operator", operation: "Update", fieldsV1: SPEC },
  ];
  expect(released(object({ managedFields }))).toEqual(object({ managedFields }));
});

import { ClusterError } from "../../../sdk/cluster/errors";
import { isImmutableRefusal } from "../../../sdk/repair/preflight";

const ref = { apiVersion: "example.com/v1", kind: "Widget", namespace: "shop", name: "immutable" };
const refused = (status: number, words: string) =>
  new ClusterError(`Cannot dry-run patch Widget shop/immutable at https://cluster: ${words}`, { status, reason: "" });

test.each([
  [422, 'Widget "immutable" is invalid: spec.size: Invalid value: "string": field is immutable', true],
  [422, "spec.size: Invalid value: 2: size cannot be modified", true],
  [422, "spec: Forbidden: updates to statefulset spec for fields other than 'replicas' are forbidden", true],
  [403, 'admission webhook "widgets.example.com" denied the request: spec.size is immutable', true],
  [400, 'admission webhook "widgets.example.com" denied the request: spec.size cannot be changed', true],
  [422, 'Widget "immutable" is invalid: spec.size: must be above 0', false],
  [403, 'admission webhook "immutable.example.com" denied the request: no owner label', false],
  [422, "ValidatingAdmissionPolicy 'immutable-tags' with binding 'all' denied request: no latest", false],
  [403, 'admission webhook "freeze.example.com" denied the request: shop cannot be modified until Monday', false],
  [422, "ValidatingAdmissionPolicy 'hold' with binding 'all' denied request: Pods cannot be modified", false],
  [422, "ValidatingAdmissionPolicy 'size' with binding 'all' denied request: spec.size is immutable", true],
  [403, 'admission webhook "a.example.com" denied the request: shop cannot be updated until Monday', false],
  [403, 'admission webhook "a.example.com" denied the request: image tags must be immutable', false],
  [403, 'widgets "immutable" is forbidden: User "ci" cannot update resource "widgets"', false],
  [500, "the store is immutable", false],
])("a %d with %j calls for a replacement: %s", (status, words, expected) => {
  expect(isImmutableRefusal(refused(status, words), ref)).toBe(expected);
});

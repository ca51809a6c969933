import { typeToken } from "../../../sdk/kube/pulumi-provider";

test.each([
  ["v1", "ConfigMap", "kubernetes:core/v1:ConfigMap"],
  ["apps/v1", "Deployment", "kubernetes:apps/v1:Deployment"],
  ["example.com/v1beta1", "Widget", "kubernetes:example.com/v1beta1:Widget"],
])("%s %s has the provider's token", (apiVersion, kind, token) => {
  expect(typeToken({ apiVersion, kind })).toBe(token);
});

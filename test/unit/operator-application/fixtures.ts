import { OperatorApplication } from "../../../sdk/components/operator-application/operator-application";
import { underMocks, type MockOptions } from "../../support/mocks";

export const object = (apiVersion: string, kind: string, name: string, rest: any = {}) => ({
  apiVersion,
  kind,
  ...rest,
  metadata: { name, ...rest.metadata },
});

export const deployment = (name = "manager", podSpec: object = {}) =>
  object("apps/v1", "Deployment", name, {
    spec: { template: { spec: { containers: [{ name: "main", image: "operator:1" }], ...podSpec } } },
  });

export const crd = (plural: string, kind: string, scope = "Namespaced", versions = ["v1"]) =>
  object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `${plural}.example.com`, {
    spec: {
      group: "example.com",
      scope,
      names: { kind, plural },
      versions: versions.map((name, index) => ({ name, served: true, storage: index === 0 })),
    },
  });

export const widget = (name = "w", metadata: object = {}) => object("example.com/v1", "Widget", name, { metadata });

/** Renders a component named "app". Arguments that hold Outputs must be made inside the mocks, so give a function. */
export function render(args: object | (() => object), options?: MockOptions) {
  return underMocks(() => {
    const given = typeof args === "function" ? args() : args;
    return new OperatorApplication("app", { namespace: "ops", operator: [deployment()], ...given });
  }, options);
}

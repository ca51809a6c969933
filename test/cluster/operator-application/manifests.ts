export const namespaceNamed = (name: string) => ({ apiVersion: "v1", kind: "Namespace", metadata: { name } });

export const crdNamed = (name: string) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  name,
});

export function deployment(name: string, env: Record<string, string> = {}) {
  const labels = { app: name };
  const variables = Object.entries(env).map(([name, value]) => ({ name, value }));
  const containers = [{ name: "manager", image: "example.com/operator:1", env: variables }];
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
  };
}

/** A program with one component, named "app", whose arguments are this JSON, where `output:x` is an Output. `more` is code that follows it. */
export function programOf(args: object, more = "", options = "{}"): string {
  return `
    import * as k8s from "@pulumi/kubernetes";
    import * as pulumi from "@pulumi/pulumi";
    import { OperatorApplication } from "pulumi-plumbline";
    const app = new OperatorApplication("app", ${JSON.stringify(args).replace(/"output:(.*?)"/g, 'pulumi.output("$1")')}, ${options});
    ${more}`;
}

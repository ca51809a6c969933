import { SparkHistoryServer, type SparkHistoryServerArgs } from "pulumi-plumbline";
import { type MockOptions, underMocks } from "./mocks";

export const MINIMAL = { namespace: "team", image: "example.com/spark:3.5.5", bucket: "logs" };

export function render(args: Partial<SparkHistoryServerArgs> = {}, options?: MockOptions) {
  return underMocks(() => new SparkHistoryServer("shs", { ...MINIMAL, ...args }), options);
}

export function containerOf(deployment: any): any {
  return deployment.spec.template.spec.containers[0];
}

/** A container's literal variables, after the kubelet has expanded `$(NAME)` and `$$` in them. */
export function environmentOf(container: any): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const { name, value } of container.env) {
    if (value === undefined) continue;
    variables[name] = value.replace(/\$\$|\$\(([^)]*)\)/g, (all: string, reference?: string) =>
      reference === undefined ? "$" : (variables[reference] ?? all),
    );
  }
  return variables;
}

/** Splits options by the rules of Spark's launcher. The test against real Spark holds it to them. */
export function splitOptions(text: string): string[] {
  const words = text.match(/(?:\\.|"(?:\\.|[^"\\])*"|[^\s"\\])+/gs) ?? [];
  return words.map((word) => word.replace(/\\(.)|"/gs, "$1"));
}

export function propertiesOf(deployment: any): Record<string, string> {
  const options = splitOptions(environmentOf(containerOf(deployment)).SPARK_HISTORY_OPTS!);
  return Object.fromEntries(options.map((option) => /^-D([^=]*)=(.*)$/s.exec(option)?.slice(1) ?? [option, ""]));
}

/** The path that the server sees once Istio has applied a VirtualService, or undefined if no route matches. */
export function applyRoute(virtualService: any, target: string): string | undefined {
  const path = target.split("?")[0]!;
  for (const { match, rewrite } of virtualService.spec.http) {
    for (const { uri } of match) {
      if (uri.exact === path || (uri.prefix !== undefined && path.startsWith(uri.prefix))) {
        return rewrite.uri + target.slice((uri.exact ?? uri.prefix).length);
      }
    }
  }
  return undefined;
}

import { typeToken } from "../../sdk/kube/pulumi-provider";
import { Stack, type Outcome, type RunSettings, type StackOptions } from "./stack";

export interface Program {
  /** The options of `guard()`, or false for a program without it. */
  guard?: object | false;
  /** By resource name. A string `secret:x` is a Pulumi secret; `dependsOn` holds resource names. */
  resources: Record<string, { object: any; opts?: any; patch?: boolean }>;
  /** The configuration of an explicit provider for all of them. */
  provider?: object;
}

const SOURCE = `
  const pulumi = require("@pulumi/pulumi");
  const program = JSON.parse(require("node:fs").readFileSync("program.json", "utf8"), (_, value) =>
    typeof value === "string" && value.startsWith("secret:") ? pulumi.secret(value.slice(7)) : value);
  if (program.guard !== false) require("pulumi-plumbline").guard(program.guard);
  const provider = program.provider && new (require("@pulumi/kubernetes").Provider)("explicit", program.provider);
  const made = {};
  for (const [name, { type, object, opts = {} }] of Object.entries(program.resources)) {
    const dependsOn = (opts.dependsOn ?? []).map((other) => made[other]);
    made[name] = new pulumi.CustomResource(type, name, object, { ...opts, dependsOn, provider });
  }`;

/** A stack whose program is data, so that a test can change it between runs. */
export class GuardedStack {
  private constructor(
    readonly stack: Stack,
    readonly program: Program,
  ) {}

  static async create(program: Program, options: StackOptions = {}): Promise<GuardedStack> {
    return new GuardedStack(await Stack.create({ ...options, program: SOURCE }), structuredClone(program));
  }

  object(name: string): any {
    return this.program.resources[name]!.object;
  }

  async run(command: "preview" | "up" | "refresh", settings: RunSettings & { mode?: string } = {}): Promise<Outcome> {
    const resources = Object.entries(this.program.resources).map(([name, resource]) => [
      name,
      { ...resource, type: typeToken(resource.object) + (resource.patch ? "Patch" : "") },
    ]);
    const program = JSON.stringify({ ...this.program, resources: Object.fromEntries(resources) });
    require("node:fs").writeFileSync(`${this.stack.directory}/program.json`, program);
    return this.stack[command]({ ...settings, env: { ...settings.env, PLUMBLINE_MODE: settings.mode ?? "" } });
  }
}

/** The guard's findings in a run, one a line. */
export function driftIn({ diagnostics }: Outcome): string[] {
  return [
    ...new Set(diagnostics.map(({ message }) => message.trim()).filter((message) => /\bdrift( in|:) /.test(message))),
  ];
}

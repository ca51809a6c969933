import { AsyncResource } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../cluster/errors";
import { escapeLines } from "../report/escape";
import { hostOfRun } from "./host";
import type { Log } from "./log";
import { requireFromSdk } from "./sdk-internals";

export type Handler = (args: pulumi.ResourceHookArgs) => Promise<void>;

// Two versions of this library in one program share nothing but the global object.
const COPIES = Symbol.for("pulumi-plumbline.copies");
const shared = globalThis as { [COPIES]?: number };
const copyNumber = (shared[COPIES] = (shared[COPIES] ?? 0) + 1);

/**
 * Names must be unique in the stack, where plugins and other copies of this library have hooks too. The program's stay
 * the same between runs, since the engine writes the whole state again for each resource whose hooks have new names.
 */
function uniqueName(name: string): string {
  return `${name}-${hostOfRun() === "plugin" ? randomBytes(4).toString("hex") : copyNumber}`;
}

/** Whether both the SDK and the engine have error hooks, which 3.208 lacks. The SDK has no public way to ask. */
export function hasErrorHooks(): boolean {
  const { getStore } = requireFromSdk("./runtime/state") as { getStore(): { supportsErrorHooks?: boolean } };
  return getStore().supportsErrorHooks === true;
}

/** The names are stored in users' stacks, and must never change. */
export const HOOKS = {
  beforeUpdate: { name: "plumbline", onDryRun: true },
  beforeCreate: { name: "plumbline-vacancy", onDryRun: false },
  beforeReleaseStep: { name: "plumbline-release", onDryRun: true },
} as const;

export type HookKind = keyof typeof HOOKS;

/** One hook of each kind serves the whole stack, and finds each resource's handler by its URN. */
export class Hooks {
  private readonly registered = new Map<HookKind, { hook: pulumi.ResourceHook; handlers: Map<string, Handler> }>();
  private readonly named = new Map<string, number>();

  constructor(private readonly log: Log) {}

  /** A name for a component's own hook. Not for a delete hook, since it changes with the order of the components. */
  nameFor(purpose: string): string {
    const number = (this.named.get(purpose) ?? 0) + 1;
    this.named.set(purpose, number);
    return uniqueName(`plumbline-${purpose}-${number}`);
  }

  /** The hook to put into the resource's options. */
  add(kind: HookKind, urn: string, handler: Handler | undefined): pulumi.ResourceHook {
    const entry = this.registered.get(kind) ?? this.register(kind);
    this.registered.set(kind, entry);
    if (handler) entry.handlers.set(urn, handler);
    return entry.hook;
  }

  private register(kind: HookKind): { hook: pulumi.ResourceHook; handlers: Map<string, Handler> } {
    const handlers = new Map<string, Handler>();
    const dispatch: Handler = async (args) => {
      try {
        await handlers.get(args.urn)?.(args);
      } catch (error) {
        throw new Error(escapeLines(messageOf(error)), { cause: error });
      } finally {
        await this.log.flush();
      }
    };
    const { name, onDryRun } = HOOKS[kind];
    // Bound, because an inline Automation API program finds its engine through the async context.
    return { handlers, hook: new pulumi.ResourceHook(uniqueName(name), AsyncResource.bind(dispatch), { onDryRun }) };
  }
}

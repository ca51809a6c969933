import { AsyncResource } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../cluster/errors";
import { computedIn } from "../kube/lookup";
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

/** A plugin and an inline Automation API program find their engine through the async context, which a plain hook loses. */
export function boundHook(name: string, handler: Handler, options?: pulumi.ResourceHookOptions): pulumi.ResourceHook {
  return new pulumi.ResourceHook(name, AsyncResource.bind(handler), options);
}

/** One hook that serves many resources, and finds each one's handler by its URN. */
export class SharedHook {
  private readonly handlers = new Map<string, Handler>();
  private readonly hook: pulumi.ResourceHook;

  constructor(name: string, log: Log, options?: pulumi.ResourceHookOptions) {
    const dispatch: Handler = async (args) => {
      try {
        await this.handlers.get(args.urn)?.(args);
      } catch (error) {
        throw new Error(escapeLines(messageOf(error)), { cause: error });
      } finally {
        await log.flush();
      }
    };
    this.hook = boundHook(name, dispatch, options);
  }

  /** The hook to put into the resource's options. */
  add(urn: string, handler: Handler | undefined): pulumi.ResourceHook {
    if (handler) this.handlers.set(urn, handler);
    return this.hook;
  }
}

/** The hooks of one run. One of each kind serves the whole stack. */
export class Hooks {
  private readonly registered = new Map<HookKind, SharedHook>();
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
    const { name, onDryRun } = HOOKS[kind];
    const register = () => new SharedHook(uniqueName(name), this.log, { onDryRun });
    return computedIn(this.registered, kind, register).add(urn, handler);
  }
}

import { AsyncResource } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { allSaid } from "../guard/log";
import { perRun } from "../guard/run";
import type { ObjectRef } from "../kube/object";
import { escapeLines } from "../report/escape";

export type Handler = (args: pulumi.ResourceHookArgs) => Promise<void>;

const COPIES = Symbol.for("pulumi-plumbline.copies");
const shared = globalThis as { [COPIES]?: number };
const copyNumber = (shared[COPIES] = (shared[COPIES] ?? 0) + 1);

/**
 * Names must be unique in the stack, where plugins and other copies of this library have hooks too. The program's stay
 * the same between runs, since the engine writes the whole state again for each resource whose hooks have new names.
 */
function uniqueName(name: string): string {
  const isProgram = pulumi.runtime.getStackResource() !== undefined;
  return `${name}-${isProgram ? copyNumber : randomBytes(4).toString("hex")}`;
}

/** One hook serves the whole stack, and finds each resource's handler by its URN. */
function sharedHook(name: string, onDryRun: boolean): (urn: string, handler: Handler) => pulumi.ResourceHook {
  const state = perRun(() => {
    const handlers = new Map<string, Handler>();
    const dispatch: Handler = async (args) => {
      try {
        await handlers.get(args.urn)?.(args);
      } catch (error) {
        throw new Error(escapeLines(error instanceof Error ? error.message : String(error)), { cause: error });
      } finally {
        await allSaid();
      }
    };
    return { handlers, hook: new pulumi.ResourceHook(uniqueName(name), AsyncResource.bind(dispatch), { onDryRun }) };
  });
  return (urn, handler) => {
    state().handlers.set(urn, handler);
    return state().hook;
  };
}

export const beforeUpdate = sharedHook("plumbline", true);
export const beforeCreate = sharedHook("plumbline-vacancy", false);
export const afterWrite = sharedHook("plumbline-record", false);

/** The object that a resource's ID, `namespace/name` or `name`, stands for. */
export function refOfId({ apiVersion, kind }: Pick<ObjectRef, "apiVersion" | "kind">, id: string): ObjectRef {
  const [name = "", namespace] = id.split("/").reverse();
  return { apiVersion, kind, namespace, name };
}

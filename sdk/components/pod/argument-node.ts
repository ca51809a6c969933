import * as pulumi from "@pulumi/pulumi";
import { isFields, valueAt, type Fields } from "../../kube/object";
import { UNKNOWN } from "../../kube/unknown";

/**
 * A part of the arguments, seen in two ways. The renderer decides by `value` and emits `input`, so each Output ends up
 * in a place of its own, and one that is unknown or secret does not make its neighbours so.
 */
export class ArgumentNode {
  /**
   * @param value resolved, with `UNKNOWN` for what a preview does not know
   * @param input as the user gave it
   */
  constructor(
    readonly value: unknown,
    readonly input: unknown = value,
  ) {}

  get absent(): boolean {
    return this.value == null;
  }

  get unknown(): boolean {
    return this.value === UNKNOWN;
  }

  at(step: string | number): ArgumentNode {
    if (this.unknown) return this;
    const value = valueAt(this.value, [step]);
    if (value === undefined) return new ArgumentNode(undefined);
    return new ArgumentNode(
      value,
      pulumi.Output.isInstance(this.input) ? this.derive(value) : valueAt(this.input, [step]),
    );
  }

  items(): ArgumentNode[] {
    return Array.isArray(this.value) ? this.value.map((_, index) => this.at(index)) : [];
  }

  /** In order, without the absent ones. */
  entries(): [key: string, entry: ArgumentNode][] {
    return Object.keys(isFields(this.value) ? this.value : {})
      .map((key): [string, ArgumentNode] => [key, this.at(key)])
      .filter(([, entry]) => !entry.absent);
  }

  /** The inputs of an object's fields, to pass through. */
  fields(...except: string[]): Fields {
    const kept = this.entries().filter(([key]) => !except.includes(key));
    return Object.fromEntries(kept.map(([key, entry]) => [key, entry.input]));
  }

  /** Something computed from this part: as secret, as unknown and as dependent as the part is. */
  derive(result: unknown): unknown {
    return pulumi.Output.isInstance(this.input) ? this.input.apply(() => result) : result;
  }
}

/** Leaves out the fields that are undefined. */
export function compact(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

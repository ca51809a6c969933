import { parseQuantity, toUnits } from "../../kube/quantity";
import type { Problems } from "../../validation/problems";

// Every size here is in MiB.
const SPARK_DEFAULT_HEAP = 1024;
const SMALLEST_HEAP = 128;
/** Classes, compiled code, threads and buffers, which the heap's size does not count. */
const SMALLEST_OVERHEAD = 192;
const USUAL_OVERHEAD = 384;
const FACTORS: Record<string, number> = { k: 1 / 1024, m: 1, g: 1024, t: 1024 ** 2 };

/** Reads a size as the JVM and Spark spell it, `768m` or `2g`, or with Kubernetes' binary suffixes. */
export function parseMebibytes(size: unknown): number | undefined {
  const [, digits, unit = ""] = /^([1-9]\d{0,8})([kmgt])[ib]?$/i.exec(typeof size === "string" ? size : "") ?? [];
  const factor = FACTORS[unit.toLowerCase()];
  return factor === undefined ? undefined : Math.ceil(Number(digits) * factor);
}

export function formatMebibytes(size: number): string {
  return size % 1024 === 0 ? `${size / 1024}g` : `${size}m`;
}

/** A limit of zero is no limit. */
function limitInMebibytes(memoryLimit: unknown): number | undefined {
  const quantity = parseQuantity(memoryLimit);
  return quantity === undefined || quantity.nanos <= 0n ? undefined : Number(toUnits(quantity) / 1024n ** 2n);
}

export function heapFor(memoryLimit: unknown): number {
  const limit = limitInMebibytes(memoryLimit);
  if (limit === undefined) return SPARK_DEFAULT_HEAP;
  return Math.floor(Math.max(limit - Math.max(USUAL_OVERHEAD, limit / 4), limit / 2));
}

/** @param source names the limit in a message, such as `the memory limit` */
export function checkHeapFits(problems: Problems, heap: unknown, memoryLimit: unknown, source: string): void {
  const [wanted, limit] = [parseMebibytes(heap), limitInMebibytes(memoryLimit)];
  if (wanted !== undefined && wanted < SMALLEST_HEAP) {
    return problems.invalid("heap", heap, `Spark needs a heap of at least ${SMALLEST_HEAP}m.`);
  }
  if (limit === undefined || (wanted ?? heapFor(memoryLimit)) + SMALLEST_OVERHEAD <= limit) return;
  const described = `${source} of ${String(memoryLimit)}`;
  if (wanted === undefined) {
    const fix = `Raise the limit to at least ${2 * SMALLEST_OVERHEAD}Mi.`;
    return problems.add("resources.limits.memory", `${described} is too small for a heap and the JVM itself. ${fix}`);
  }
  problems.add(
    "heap",
    `${String(heap)} does not fit ${described}, since the JVM needs ${SMALLEST_OVERHEAD}Mi beside its heap. ` +
      `Set resources.limits.memory to at least ${wanted + SMALLEST_OVERHEAD}Mi, or give a smaller heap.`,
  );
}

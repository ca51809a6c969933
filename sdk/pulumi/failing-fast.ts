/**
 * Runs work that may throw, and whose result Outputs are made from.
 *
 * Pulumi's runtime turns on V8's debugger, which at each throw looks for a handler along every path through the promises
 * that follow. On Node 20 each `apply` on the way multiplies that by 20, and six of them hang the program until its memory
 * runs out. Here the search finds a handler at its first step.
 */
export function failingFast<T>(work: () => T | Promise<T>): Promise<T> {
  const result: Promise<T> = Promise.resolve()
    .then(work)
    .catch((error: unknown) => {
      // V8 looks at the newest reaction first.
      result.catch(() => undefined);
      throw error;
    });
  return result;
}

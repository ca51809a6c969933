export const EXIT = { ok: 0, drift: 1, error: 2 } as const;

/** A failure that the user can put right, so its message is all that is printed. */
export class CommandError extends Error {
  override readonly name = "CommandError";
}

export const EXIT = { ok: 0, drift: 1, error: 2 } as const;

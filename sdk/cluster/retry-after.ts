/** The milliseconds that a Retry-After header asks for, in seconds or as a date. Zero if it cannot be read. */
export function requestedPause(retryAfter = "0"): number {
  return (/^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now()) || 0;
}

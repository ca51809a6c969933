/** One zone's part of `total`. Parts differ by at most one, and a larger total never gives a zone less. */
export function shareOf(total: number, index: number, count: number): number {
  return Math.floor(total / count) + (index < total % count ? 1 : 0);
}

export function inZone(name: string, zone: string | undefined): string {
  return zone === undefined ? name : `${name}-${zone}`;
}

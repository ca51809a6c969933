import { indexOfLocations } from "./location-index";
import type { Location } from "./object";

/** The places that lie in no other. */
export function outermost(places: readonly Location[]): Location[] {
  const kept = new Map<string, Location>();
  for (const place of places.toSorted((a, b) => a.length - b.length)) {
    const isCovered = place.some((_, depth) => kept.has(JSON.stringify(place.slice(0, depth + 1))));
    if (!isCovered) kept.set(JSON.stringify(place), place);
  }
  return [...kept.values()];
}

/** The places are indexed at the first question, so they must not change afterwards. */
export function isWithin(location: Location, places: readonly Location[]): boolean {
  return places.length > 0 && indexOfLocations(places).hasAround(location);
}

/** Whether a location is within one of the places, or has one within it. */
export function overlapsAny(location: Location, places: readonly Location[]): boolean {
  return places.length > 0 && indexOfLocations(places).hasOverlapping(location);
}

/** The part of a location before its first step that passes a test. */
export function before(location: Location, isEnd: (step: string | number) => boolean): Location {
  const end = location.findIndex(isEnd);
  return end < 0 ? location : location.slice(0, end);
}

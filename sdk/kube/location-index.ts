import { remembered } from "./lookup";
import type { Location } from "./object";

interface Node {
  /** The positions of the items at this location, and of those at it or below it. */
  at: number[];
  within: number[];
  children?: Map<string | number, Node>;
}

/** Items by their locations. A question costs the length of its location and of its answer, which keeps their order. */
export class LocationIndex<Item> {
  private readonly root: Node = { at: [], within: [] };

  constructor(
    private readonly items: readonly Item[],
    locationOf: (item: Item) => Location,
  ) {
    items.forEach((item, position) => {
      let node = this.root;
      node.within.push(position);
      for (const step of locationOf(item)) {
        const children = (node.children ??= new Map<string | number, Node>());
        const child = children.get(step);
        // Most nodes have one item, and a list that is pushed to takes room for seventeen.
        child?.within.push(position);
        if (!child) children.set(step, { at: [], within: [position] });
        node = children.get(step) as Node;
      }
      if (node.at.length > 0) node.at.push(position);
      else node.at = [position];
    });
  }

  /** The items at a location, or at one that contains it. */
  around(location: Location): Item[] {
    return this.inOrder(this.wayTo(location).flatMap(({ at }) => at));
  }

  firstAround(location: Location): Item | undefined {
    return this.inOrder(this.wayTo(location).flatMap(({ at }) => at[0] ?? []))[0];
  }

  /** The items at a location, or inside it. */
  within(location: Location): Item[] {
    return this.wayTo(location)[location.length]?.within.map((position) => this.items[position] as Item) ?? [];
  }

  overlapping(location: Location): Item[] {
    return this.inOrder(
      this.wayTo(location).flatMap((node, depth) => (depth < location.length ? node.at : node.within)),
    );
  }

  hasAround(location: Location): boolean {
    return this.wayTo(location).some(({ at }) => at.length > 0);
  }

  hasWithin(location: Location): boolean {
    return Boolean(this.wayTo(location)[location.length]?.within.length);
  }

  hasOverlapping(location: Location): boolean {
    return this.hasAround(location) || this.hasWithin(location);
  }

  /** The root, and the nodes after it as far as there are any. */
  private wayTo(location: Location): Node[] {
    const nodes = [this.root];
    for (const step of location) {
      const next = nodes.at(-1)?.children?.get(step);
      if (next === undefined) break;
      nodes.push(next);
    }
    return nodes;
  }

  private inOrder(positions: number[]): Item[] {
    return positions.sort((a, b) => a - b).map((position) => this.items[position] as Item);
  }
}

/** The index of a list of locations, which must not change afterwards. */
export const indexOfLocations = remembered(
  (locations: readonly Location[]) => new LocationIndex(locations, (location) => location),
);

import { isDeepStrictEqual } from "node:util";

type Control = (items: string[], fields: object) => unknown;

/** The ways to write a quadratic loop. The count must see each. */
export const QUADRATIC: Record<string, Control> = {
  "a callback": (items) => items.map((item) => items.find((other) => other === item)),
  "a bare loop": (items) =>
    items.map((item) => {
      let position = 0;
      while (items[position] !== item) position++;
      return position;
    }),
  includes: (items) => items.map((item) => items.includes(item)),
  indexOf: (items) => items.map((item) => items.indexOf(item)),
  slice: (items) => items.map((_, index) => items.slice(index)),
  "a spread list": (items) => items.reduce<string[]>((all, item) => [...all, item], []),
  "spread arguments": (items) => items.map(() => String.prototype.concat(...items)),
  "a spread object": (items) => items.reduce((all, item) => ({ ...all, [item]: 1 }), {}),
  "a new Set": (items) => items.map(() => new Set(items)),
  "Object.keys": (items, fields) => items.map(() => Object.keys(fields)),
  "JSON.stringify": (items, fields) => items.map(() => JSON.stringify(fields)),
  isDeepStrictEqual: (items, fields) => {
    const copy = structuredClone(fields);
    return items.map(() => isDeepStrictEqual(fields, copy));
  },
  "a search in a text": (items) => {
    const text = items.join();
    return items.map((item) => text.indexOf(item));
  },
};

import { expectMasksToChangeNothing } from "./mask-invariant";

test.each([1000, 2000])("masks that are said to be unread change no decision, with seed %d", (seed) =>
  expectMasksToChangeNothing(seed, { policies: 400, objects: 20 }),
);

import fc from "fast-check";
import {
  addQuantities,
  compareQuantities,
  formatQuantity,
  parseQuantity,
  sameQuantity,
} from "../../../sdk/kube/quantity";

test.each([
  ["0.5", "500m"],
  [0.1, "100m"],
  [1e21, "1e21"],
  [1e-7, "100e-9"],
  ["1.5Gi", "1536Mi"],
  ["0.5Ki", "512"],
  ["1024Mi", "1Gi"],
  ["1.1Ki", "1126400m"],
  ["1000M", "1G"],
  ["1E", "1E"],
  ["1E3", "1e3"],
  ["12e+2", "1200"],
  ["1.G", "1G"],
  [".5k", "500"],
  ["+007", "7"],
  ["-1.5", "-1500m"],
  ["0Gi", "0"],
  ["0.1n", "1n"],
  ["-0.1n", "-1n"],
  ["1500u", "1500u"],
  ["9Ei", "9223372036854775807"],
  ["9007199254740993", "9007199254740993"],
  ["1e-999999999", "1e-9"],
  ["0e999999999", "0"],
])("%p is %s", (value, canonical) => {
  expect(formatQuantity(parseQuantity(value)!)).toBe(canonical);
});

test.each(
  [
    "",
    "Mi",
    ".",
    "1K",
    "1mi",
    "1 Gi",
    "1GB",
    "1e",
    "1e1.5",
    "1e3Mi",
    "0x10",
    "1e999999999",
    "9".repeat(5000),
    NaN,
    Infinity,
    null,
    true,
    {},
  ].map((it) => [it]),
)("value %# is no quantity", (value) => expect(parseQuantity(value)).toBeUndefined());

test.each([
  ["1Gi", 1073741824, true],
  ["1Gi", "1G", false],
  ["100u", "1m", true],
  ["1m", "100u", false],
  ["1.0001", "1001m", true],
  ["1.0001", "1", false],
  ["9007199254740993", "9007199254740992", false],
  ["1e999999999", "1e999999999", true],
  ["1e999999999", "1e999999998", false],
  ["M", "G", false],
  [undefined, undefined, false],
])("declared %p and live %p are the same: %p", (declared, live, same) => {
  expect(sameQuantity(declared, live)).toBe(same);
});

test("sums are exact", () => {
  const sum = addQuantities(parseQuantity("0.1")!, parseQuantity("0.2")!);
  expect(compareQuantities(sum, parseQuantity("300m")!)).toBe(0);
  expect(compareQuantities(sum, parseQuantity("300000001n")!)).toBe(-1);
});

test("printing loses nothing", () => {
  const suffix = fc.constantFrom(
    "",
    "n",
    "u",
    "m",
    "k",
    "M",
    "G",
    "T",
    "P",
    "E",
    "Ki",
    "Mi",
    "Gi",
    "Ti",
    "Pi",
    "Ei",
    "e-4",
    "E7",
  );
  const property = fc.property(fc.integer(), fc.nat(9999), suffix, (whole, fraction, unit) => {
    const quantity = parseQuantity(`${whole}.${fraction}${unit}`)!;
    return parseQuantity(formatQuantity(quantity))!.nanos === quantity.nanos;
  });
  fc.assert(property, { seed: 4, numRuns: 2000 });
});

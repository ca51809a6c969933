import { selectClusters } from "../../../sdk/components/placed-deployment/selector";

const clusters = {
  us: { labels: { region: "us", tier: "10" } },
  eu: { labels: { region: "eu", tier: "2" } },
  odd: { labels: { region: "", tier: "high" } },
  bare: {},
};

describe.each<[string[], string, string[] | undefined, string[]]>([
  [["=", "=="], "region", ["eu"], ["eu"]],
  [["!="], "region", ["eu"], ["bare", "odd", "us"]],
  [["in", "In"], "region", ["eu", "us"], ["eu", "us"]],
  [["notin", "NotIn"], "region", ["eu", "us"], ["bare", "odd"]],
  [["exists", "Exists"], "region", undefined, ["eu", "odd", "us"]],
  [["!", "DoesNotExist"], "region", [], ["bare"]],
  [["gt", "Gt", ">"], "tier", ["2"], ["us"]],
  [["lt", "Lt", "<"], "tier", ["10"], ["eu"]],
  [["Exists"], "constructor", undefined, []],
])("%j on %s", (spellings, key, values, expected) => {
  test.each(spellings)("%s, as data and as text", (operator) => {
    expect(selectClusters(clusters, [{ key, operator, values }])).toEqual(expected);
    expect(selectClusters(clusters, JSON.stringify([{ Key: key, Operator: operator, Values: values }]))).toEqual(
      expected,
    );
  });
});

test.each([[undefined], [[]], ["[]"]])("%j selects every cluster", (selector) => {
  expect(selectClusters(clusters, selector)).toEqual(["bare", "eu", "odd", "us"]);
});

test("every requirement must hold", () => {
  const selector = [
    { key: "region", operator: "Exists" },
    { key: "tier", operator: "!=", values: ["2"] },
  ];
  expect(selectClusters(clusters, selector)).toEqual(["odd", "us"]);
});

test.each([
  ["", "Give JSON"],
  ["region=eu", "Give JSON"],
  ["null", "Give JSON"],
  ['{"key":"a","operator":"Exists"}', "Give a list"],
  ["[null]", "Give an object"],
  ["[{}]", "selector[0].key: is missing"],
  ['[{"key":"a b","operator":"Exists"}]', '"a b" is not valid'],
  ['[{"key":"a","operator":"NOTIN","values":["x"]}]', 'Did you mean "NotIn"?'],
  ['[{"key":"a","operator":"=","values":"true"}]', "Give a list"],
  ['[{"key":"a","operator":"=","values":[true]}]', "A label value is a string"],
  ['[{"key":"a","operator":"=","values":["x","y"]}]', "takes exactly one value"],
  ['[{"key":"a","operator":"NotIn","values":[]}]', "takes at least one value"],
  ['[{"key":"a","operator":"Exists","values":["x"]}]', "takes no values"],
  ['[{"key":"a","operator":"Exists","value":"x"}]', 'Did you mean "values"?'],
  ['[{"key":"a","operator":">","values":["1.5"]}]', "takes exactly one integer"],
])("%j is refused", (selector, message) => {
  expect(() => selectClusters(clusters, selector)).toThrow(message);
});

import fc from "fast-check";
import { formatYaml, parseYaml } from "../../../sdk/input/yaml/yaml";
import { testCluster } from "../../support/cluster";

const HEAD = "apiVersion: example.com/v1\nkind: Sample\nmetadata: {name: a}\n";

async function readByKubectl(body: string): Promise<unknown> {
  const args = ["label", "--local", "-f", "-", "-o", "json", "read=yes"];
  return JSON.parse(await testCluster().kubectl(args, { input: HEAD + body })).v;
}

const numberLike = fc.sample(
  fc
    .string({ unit: fc.constantFrom(..."0011789._eExXoO+-"), minLength: 2, maxLength: 5 })
    .filter((it) => !/^--|^\.\./.test(it)),
  { seed: 5, numRuns: 3000 },
);
const scalars = [
  ..."y Y yes Yes YES yEs n no on On off OFF true True tRue ~ null Null nULL = << 0644 0b101 -0B1 0xFf".split(" "),
  ..."1:30 1e400 1e21 2024-01-02 2024-1-2 2001-12-14t21:59:43.10-05:00 500m 1Gi 1.2.3 18446744073709551616".split(" "),
  ...[
    "!!str 12",
    '!!int "12"',
    '!!float "1"',
    '!!bool "yes"',
    "!!binary aGk=",
    "!!timestamp 2024-01-02",
    "!x 12",
    "! 12",
  ],
  ...numberLike,
];

test.each([
  ["scalars", `v:\n${scalars.map((text) => `- ${text}\n`).join("")}`],
  ["keys", "v: {yes: 1, 0644: 2, 1.50: 3, 2024-01-02: 4, 'no': 5, a: 6, a: 7}"],
  ["merges", "v: [&b {p: 1, q: 1}, {p: 2, <<: *b}, {<<: *b, p: 2}, {<<: [{p: 5}, *b]}, {'<<': *b}, !x {<<: *b}]"],
  ["loose indentation", 'v:\n  a: [\n    1,\n  ]\n  b: "one\ntwo"\n  c: {\n\t"d": 1\n  }\n'],
  ["block text", "v:\n  a: |+\n    x\n\n  b: >-\n    x\n    y\n\n    z\n  c: |\r\n    x\r\n    y\r\n"],
])("%s mean what they mean to kubectl", async (_, body) => {
  expect((parseYaml(body, "a.yaml")[0]!.value as any).v).toEqual(await readByKubectl(body));
});

test("text that looks like something else is written so that kubectl reads text", async () => {
  expect(await readByKubectl(formatYaml({ v: scalars }))).toEqual(scalars);
});

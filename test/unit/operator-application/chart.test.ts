import * as pulumi from "@pulumi/pulumi";
import { chartMembers, disguise, STAND_IN } from "../../../sdk/components/operator-application/chart-objects";
import { withStoredValues } from "../../../sdk/components/operator-application/generated";
import { readProps } from "../../../sdk/pulumi/props";
import { Problems } from "../../../sdk/validation/problems";
import { unknownLocations } from "../../../sdk/kube/unknown";
import { object, render } from "./fixtures";

const PASSWORD = "correct-horse";
const settings = (data: object, name = "settings") =>
  object("v1", "ConfigMap", name, { data, metadata: { namespace: "ops" } });

/** The members of a chart that is this function of a secret value. */
function membersOf(chart: (password: any) => any[], { refuses = false } = {}) {
  const problems = new Problems("app");
  const renderings = {
    objects: chart(PASSWORD),
    again: chart(PASSWORD),
    disguised: refuses ? [] : chart(disguise(PASSWORD)),
  };
  const members = chartMembers(renderings, { namespace: "ops", secrets: [PASSWORD], digest: "" }, problems);
  return { members, problems: problems.all.map(({ message }) => message) };
}

const secretsIn = async ({ manifest }: any) => (await readProps(manifest)).secrets.map((at) => at.join(".")).sort();

describe("a chart's secret value", () => {
  const chart = (password: string) => [
    settings({
      plain: "a",
      encoded: btoa(password),
      reversed: [...password].reverse().join(""),
      url: `db://u:${password}@h`,
    }),
  ];

  test("is secret wherever it lands, in any form, and nowhere else", async () => {
    expect(await secretsIn(membersOf(chart).members[0])).toEqual(["data.encoded", "data.reversed", "data.url"]);
  });

  test("is found by its text where the chart refuses another value", async () => {
    expect(await secretsIn(membersOf(chart, { refuses: true }).members[0])).toEqual(["data.encoded", "data.url"]);
  });

  test("makes a map secret if it is a key", async () => {
    expect(await secretsIn(membersOf((password) => [settings({ [password]: "a" })]).members[0])).toEqual(["data"]);
  });

  test("is refused in a name, and not shown", () => {
    const { members, problems } = membersOf((password) => [settings({}, `of-${password}`)]);
    expect([members, problems]).toEqual([[], [expect.stringContaining("ConfigMap with a secret value in its name")]]);
    expect(problems.join()).not.toContain(PASSWORD);
  });

  test("may be in a name by chance", () => {
    expect(membersOf(() => [settings({}, PASSWORD)]).problems).toEqual([]);
  });
});

test("a stand-in is unknown where it lands", async () => {
  const [member] = membersOf(() => [settings({ a: "b", role: `arn:${STAND_IN}` })]).members;
  expect(unknownLocations((await readProps(member!.manifest)).values)).toEqual([["data", "role"]]);
});

describe("generated values", () => {
  let count = 0;
  const chart = () => [
    object("v1", "Secret", "tls", { stringData: { key: `key-${++count}` } }),
    object("v1", "Pod", "p", { spec: { env: [{ name: "CA", value: `ca-${count}` }] } }),
  ];
  const stored: Record<string, any> = {
    Secret: { inputs: { data: { key: btoa("old key") } } },
    Pod: {
      inputs: {
        spec: {
          env: [
            { name: "WATCHED", value: "ops" },
            { name: "CA", value: "old ca" },
          ],
        },
      },
    },
  };

  test("stay as they were deployed", async () => {
    const members = withStoredValues(membersOf(chart).members, ({ manifest }) => stored[manifest.kind]);
    expect((await readProps({ all: members.map(({ manifest }) => manifest) })).values.all).toMatchObject([
      { stringData: { key: "old key" } },
      { spec: { env: [{ name: "CA", value: "old ca" }] } },
    ]);
  });

  test("may be beside a secret key", async () => {
    const { members } = membersOf((password) => [settings({ [password]: "a", session: String(++count) })]);
    const data = { [PASSWORD]: "a", session: "old" };
    const [member] = withStoredValues(members, () => ({ inputs: { data } }) as any);
    expect(await readProps(member!.manifest)).toMatchObject({ values: { data }, secrets: [["data"]] });
  });

  test("are all new if one was never deployed", () => {
    const { members } = membersOf(chart);
    expect(withStoredValues(members, ({ manifest }) => (manifest.kind === "Pod" ? undefined : stored.Secret))).toBe(
      members,
    );
  });
});

test.each<[string, object | (() => object), RegExp]>([
  [
    "neither manifests nor a chart",
    { operator: undefined },
    /operator: is missing\. Give the operator's manifests, or a chart/,
  ],
  ["an empty list and no chart", { operator: [] }, /operator: \[\] is not valid/],
  ["no source", { chart: {} }, /chart: needs either path, or name/],
  ["no version and no repository", { chart: { name: "a" } }, /chart\.version: is missing[^]*chart\.repo: is missing/],
  ["a version for a path", { chart: { path: ".", version: "1" } }, /chart\.version: is for a chart in a repository/],
  [
    "a repository's name",
    { chart: { name: "a", version: "1", repo: "u:hunter2@stable" } },
    /chart\.repo: is not valid/,
  ],
  ["values as text", { chart: { path: ".", values: "password: hunter2" } }, /chart\.values: is not valid/],
  ["a bad release name", () => ({ chart: { path: pulumi.output("."), releaseName: "A" } }), /chart\.releaseName: "A"/],
])("%s is refused", async (_, args, message) => {
  const error = await render(args).catch((error) => error);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain("hunter2");
});

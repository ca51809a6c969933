import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { chartMembers, STAND_IN } from "../../../sdk/components/operator-application/chart-objects";
import { withStoredValues } from "../../../sdk/components/operator-application/generated";
import { renderingsOf } from "../../../sdk/components/operator-application/renderings";
import { readProps } from "../../../sdk/pulumi/props";
import { Problems } from "../../../sdk/validation/problems";
import { unknownLocations } from "../../../sdk/kube/unknown";
import { deployment, object, render } from "./fixtures";

const PASSWORD = "correct-horse";
const settings = (data: object, name = "settings") =>
  object("v1", "ConfigMap", name, { data, metadata: { namespace: "ops" } });

/** The members of a chart that is this function of a secret value. */
async function membersOf(chart: (secret: any) => any[], { refuses = false, secret = PASSWORD as unknown } = {}) {
  const problems = new Problems("app");
  const template = async (values: any) => {
    if (refuses && !isDeepStrictEqual(values.secret, secret)) throw new Error("refused");
    return chart(values.secret);
  };
  const renderings = await renderingsOf(template, { secret }, [["secret"]]);
  const members = chartMembers(renderings!, { namespace: "ops", secrets: [secret], digest: "" }, problems);
  return { members, problems: problems.all.map(({ message }) => message) };
}

/** The secret places in the chart's first object. */
async function secretsIn(...chart: Parameters<typeof membersOf>) {
  const { members } = await membersOf(...chart);
  return (await readProps(members[0]!.manifest as any)).secrets.map((at) => at.join(".")).sort();
}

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
    expect(await secretsIn(chart)).toEqual(["data.encoded", "data.reversed", "data.url"]);
  });

  test("is found by its text where the chart refuses another value", async () => {
    expect(await secretsIn(chart, { refuses: true })).toEqual(["data.encoded", "data.url"]);
  });

  test("makes a map secret if it is a key", async () => {
    expect(await secretsIn((password) => [settings({ [password]: "a" })])).toEqual(["data"]);
  });

  test("is refused in a name, and not shown", async () => {
    const { members, problems } = await membersOf((password) => [settings({}, `of-${password}`)]);
    expect([members, problems]).toEqual([[], [expect.stringContaining("ConfigMap with a secret value in its name")]]);
    expect(problems.join()).not.toContain(PASSWORD);
  });

  test("may be in a name by chance", async () => {
    expect((await membersOf(() => [settings({}, PASSWORD)])).problems).toEqual([]);
  });
});

describe("a secret that is no long string", () => {
  const printed = (secret: unknown) => [settings({ plain: "-", json: `x${JSON.stringify(secret)}` })];
  const inText = (secret: unknown) => [settings({ plain: "-", line: `value=${JSON.stringify(secret)}` })];

  test.each([
    [true],
    [false],
    [null],
    [""],
    ["q"],
    [0],
    [2 ** 60],
    [[]],
    [{}],
    [[false]],
    [{ on: true }],
    [{ no: null }],
  ])("%j is secret where it lands", async (secret) =>
    expect(await secretsIn(printed, { secret })).toEqual(["data.json"]),
  );

  test.each([[true], ["q"], [7], [[false]], [{ alice: null }]])(
    "%j is found by its text where the chart refuses another value",
    async (secret) => expect(await secretsIn(inText, { secret, refuses: true })).toEqual(["data.line"]),
  );

  test("is found inside a word, and as a key, where the chart refuses another value", async () => {
    const refused = { secret: "q7", refuses: true };
    expect(await secretsIn((pin) => [settings({ plain: "-", user: `me${pin}x` })], refused)).toEqual(["data.user"]);
    expect(await secretsIn((pin) => [settings({ [pin]: "-" })], refused)).toEqual(["data"]);
  });

  test("is secret where the chart prints a map's keys or a list's length", async () => {
    const chart = ({ users, hosts }: any) => [
      settings({ plain: "-", users: Object.keys(users).join(), count: String(hosts.length) }),
    ];
    const secret = { users: { alice: "admin" }, hosts: ["one"] };
    expect(await secretsIn(chart, { secret })).toEqual(["data.count", "data.users"]);
    expect(await secretsIn((users) => [settings(users)], { secret: secret.users })).toEqual(["data"]);
  });

  test("may turn off the object in which it lands beside a password", async () => {
    const chart = ({ on, password }: any) => {
      const spec = { on, size: 1, reversed: [...password].reverse().join("") };
      return on ? [object("example.com/v1", "Widget", "w", { spec })] : [];
    };
    expect(await secretsIn(chart, { secret: { on: true, password: PASSWORD } })).toEqual(["spec.on", "spec.reversed"]);
  });

  test.each([[true], ["tls"]])("%j may turn on a part of a Pod spec, whose rest stays open", async (secret) => {
    const chart = (given: unknown) => [deployment("manager", given === secret ? { hostNetwork: true } : {})];
    expect(await secretsIn(chart, { secret })).toEqual(["spec.template.spec.hostNetwork"]);
  });

  test.each([[true], ["q"], [7]])("%j is refused in a name", async (secret) => {
    const { problems } = await membersOf((given) => [settings({}, `of-${given}`)], { secret });
    expect(problems).toEqual([expect.stringContaining("a secret value in its name")]);
  });
});

test("a stand-in is unknown where it lands", async () => {
  const [member] = (await membersOf(() => [settings({ a: "b", role: `arn:${STAND_IN}` })])).members;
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
    const members = withStoredValues((await membersOf(chart)).members, ({ manifest }) => stored[manifest.kind]);
    expect((await readProps({ all: members.map(({ manifest }) => manifest) })).values.all).toMatchObject([
      { stringData: { key: "old key" } },
      { spec: { env: [{ name: "CA", value: "old ca" }] } },
    ]);
  });

  test("may be beside a secret key", async () => {
    const { members } = await membersOf((password) => [settings({ [password]: "a", session: String(++count) })]);
    const data = { [PASSWORD]: "a", session: "old" };
    const [member] = withStoredValues(members, () => ({ inputs: { data } }) as any);
    expect(await readProps(member!.manifest)).toMatchObject({ values: { data }, secrets: [["data"]] });
  });

  test("are all new if one was never deployed", async () => {
    const { members } = await membersOf(chart);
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

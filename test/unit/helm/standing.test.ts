import fc from "fast-check";
import { entryOf } from "../../../sdk/helm/entry";
import { formerRevision, standingOf } from "../../../sdk/helm/standing";
import { SecretSet } from "../../../sdk/secrets/secret-set";

const [PULUMI, HELM] = ["pulumi-kubernetes", "Helm"];

/** Each revision is its creator, and what differs from chart `c` 1.0.0 with `{ a: 1 }`. */
function entryFor(revisions: [string, any?][], stored: any = {}, options: object = {}) {
  const opened = revisions.map(([creator, { status, number, password = "x", ...record } = {}], index) => ({
    revision: {
      ...{ namespace: "shop", name: "web", creator, createdAt: 0, record: { kind: "Secret" } },
      number: number ?? index + 1,
      status: status ?? (revisions.slice(index + 1).some(([, it]) => !it?.status) ? "superseded" : "deployed"),
    },
    record: { chart: "c", version: "1.0.0", values: { a: 1 }, ...record },
    objects: [{ apiVersion: "v1", kind: "Secret", metadata: { name: "login" }, data: { password } }],
  }));
  const [history, newest] = [opened.map((it) => it.revision), opened.at(-1)!];
  const declared = stored && { revision: 1, version: "1.0.0", values: { a: 1 }, ...stored };
  const former = declared && opened.find((it) => it.revision === formerRevision(history, declared));
  const standing = standingOf({ history, newest, stored: declared ?? undefined, former });
  const settings = { ignore: [], ignoreChanges: [], today: "2030-01-01", secrets: new SecretSet(), ...options };
  return { ...entryOf(standing, newest.revision, settings), frozen: standing.frozen };
}

const summaryOf = ({ status, drift, pending, frozen }: any) =>
  [status, ...[...drift, ...pending].map((it) => `${it.change} ${it.path}`), ...(frozen ? ["frozen"] : [])].join(", ");
const two = { values: { a: 2 } };

test.each<[string, [string, any?][], any, string]>([
  ["as deployed", [[PULUMI]], {}, "clean"],
  ["a value changed by hand", [[PULUMI], [HELM, two]], {}, "drifted, changed values.a, frozen"],
  ["the same after a refresh", [[PULUMI], [HELM, two]], { revision: 2 }, "drifted, changed values.a, frozen"],
  ["values reset by hand", [[PULUMI], [HELM, { values: {} }]], {}, "drifted, removed values.a, frozen"],
  ["another version", [[PULUMI], [HELM, { version: "2.0.0" }]], {}, "drifted, changed version, frozen"],
  ["another chart", [[PULUMI], [HELM, { chart: "fork" }]], {}, "drifted, changed chart, frozen"],
  ["a new password", [[PULUMI], [HELM, { password: "y" }]], {}, "drifted, changed manifest, frozen"],
  [
    "a rollback to an older one",
    [[PULUMI, two], [PULUMI], [HELM, two]],
    { revision: 2 },
    "drifted, changed values.a, frozen",
  ],
  ["a rollback to Pulumi's", [[PULUMI], [HELM, two], [HELM]], {}, "clean"],
  ["Pulumi's revision pruned", [[HELM, { ...two, number: 12 }]], { revision: 12 }, "drifted, changed values.a, frozen"],
  ["installed again by hand", [[HELM]], { revision: 3 }, "drifted, changed revision, frozen"],
  ["imported", [[HELM, two], [HELM]], { revision: 2 }, "clean"],
  ["imported, and upgraded by hand", [[HELM], [HELM, { password: "y" }]], {}, "drifted, changed manifest, frozen"],
  ["taken into the stack", [[PULUMI], [HELM, { ...two, password: "y" }]], two, "clean"],
  ["taken into the program", [[PULUMI], [HELM, two]], { program: { ...two, isWhole: true } }, "clean"],
  [
    "removed, and perhaps in a values file",
    [[PULUMI], [HELM, { values: {} }]],
    { program: {} },
    "drifted, removed values.a, frozen",
  ],
  ["nulls that the provider drops", [[PULUMI]], { values: { a: 1, b: null, c: {} } }, "clean"],
  ["a state that is behind", [[PULUMI], [PULUMI]], {}, "unchecked, frozen"],
  ["another cluster's", [[PULUMI, two]], {}, "unchecked, frozen"],
  ["Pulumi's own values, reused", [[PULUMI], [PULUMI]], { revision: 2, values: {} }, "clean"],
  ["a person's values, reused", [[HELM], [PULUMI]], { revision: 2, values: {} }, "drifted, added values.a"],
  ["reused on purpose", [[HELM], [PULUMI]], { revision: 2, values: {}, reusesValues: true }, "clean"],
  ["Pulumi's upgrade failed", [[PULUMI], [PULUMI, { status: "failed" }]], { revision: 2 }, "pending, changed status"],
  [
    "and was rolled back",
    [[PULUMI], [PULUMI, { ...two, status: "failed" }], [PULUMI]],
    { revision: 2, ...two },
    "pending, changed status",
  ],
  ["and then succeeded", [[PULUMI], [PULUMI, { status: "failed" }], [PULUMI]], { revision: 3 }, "clean"],
  ["it is stuck", [[PULUMI], [PULUMI, { status: "pending-upgrade" }]], {}, "pending, changed status, frozen"],
  [
    "a person's failed",
    [[PULUMI], [HELM, { ...two, status: "failed" }]],
    {},
    "drifted, changed status, changed values.a, frozen",
  ],
  ["no stack", [[HELM], [HELM, two]], null, "clean"],
  ["no stack, and failed", [[HELM], [HELM, { status: "failed" }]], null, "pending, changed status"],
])("%s", (_, revisions, stored, expected) => {
  expect(summaryOf(entryFor(revisions, stored))).toBe(expected);
});

test.each([
  [{ ignoreChanges: ["values"] }, "clean"],
  [{ ignore: [{ kind: "Release", name: "web", path: "values.a" }] }, "clean"],
  [{ ignore: [{ kind: "Release", path: "version" }] }, "drifted"],
  [{ ignore: [{ kind: "Deployment" }] }, "drifted"],
])("with %j a value that was changed by hand is %s", (options, status) => {
  expect(entryFor([[PULUMI], [HELM, two]], {}, options).status).toBe(status);
});

test("each value that differs is named, and none is shown", () => {
  const leaf = fc.constantFrom("quince", "medlar", 424242);
  const map = (inner: fc.Arbitrary<unknown>) => fc.dictionary(fc.constantFrom("a", "b", "c"), inner);
  const values = map(map(fc.oneof(leaf, fc.array(leaf, { minLength: 1 }))));
  const property = fc.property(values, values, (before: any, after: any) => {
    const entry = entryFor(
      [
        [PULUMI, { values: before }],
        [HELM, { values: after }],
      ],
      { values: before },
    );
    const paths = ["a", "b", "c"].flatMap((outer) =>
      ["a", "b", "c"]
        .filter((inner) => JSON.stringify(before[outer]?.[inner]) !== JSON.stringify(after[outer]?.[inner]))
        .map((inner) => `values.${outer}.${inner}`),
    );
    expect(entry.drift.map(({ path }) => path).sort()).toEqual(paths);
    expect(JSON.stringify(entry)).not.toMatch(/quince|medlar|424242/);
  });
  fc.assert(property, { seed: 17, numRuns: 200 });
});

// One auto-named Release on the real engine. guard.slow.test.ts has the modes and the corners.
import { editShop, untouchablesOf } from "../../support/helm";
import { succeeded } from "../../support/stack";
import { deployedShop, stepsOf, WORD } from "./support";

test("a Release's drift is planned, repaired with no upgrade, and told from an upgrade by hand", async () => {
  const { stack, namespace, group, name, helm, chart, kubectl, run } = await deployedShop();
  const before = await untouchablesOf(namespace, name);
  expect(stepsOf(succeeded(await stack.preview()))).toEqual({});

  await editShop(namespace, name, group);
  await kubectl("annotate", "configmap", name, `note=${WORD} and ${before.password}`);
  const found = await run("diff");
  expect(found.broken).toEqual({ ConfigMap: "drifted", Deployment: "drifted", Service: "missing", Widget: "drifted" });
  const preview = await stack.preview({ args: ["--diff", "--expect-no-changes"] });
  expect([preview.code === 0, stepsOf(preview)]).toEqual([false, { Stash: "create" }]);
  expect(preview.text).toMatch(/Deployment .*\n(.*\n)*.*live *: "app:hotfix"/);
  const up = succeeded(await stack.up());
  expect(stepsOf(up)).toEqual({ Stash: "create" });
  expect(await untouchablesOf(namespace, name)).toEqual(before);
  expect((await run("diff")).broken).toEqual({});
  succeeded(await stack.preview({ args: ["--expect-no-changes"] }));
  for (const text of [found.text, preview.text, up.text, JSON.stringify(await stack.export())])
    for (const secret of [WORD, before.password]) expect(text).not.toContain(secret);

  await editShop(namespace, name, group);
  const config = { inputs: { values: { image: "app:2", size: 2 } } };
  expect(stepsOf(succeeded(await stack.up({ config })))).toEqual({ Release: "update", Stash: "update" });
  expect((await run("diff")).broken).toEqual({});
  expect(await kubectl("get", "deployment", name, "-o", "jsonpath={..image}")).toBe("app:2");

  await helm("upgrade", name, chart, "--reuse-values", "--set", "color=by-hand");
  succeeded(await stack.refresh({ config }));
  const { broken, entry, code } = await run("repair", "--yes");
  expect([code, broken]).toEqual([1, { Release: "drifted" }]);
  expect(entry.drift).toMatchObject([{ path: "values.color", change: "added", live: "[secret]", by: "Helm" }]);
  const wayBack = `helm rollback ${name} 2 -n ${namespace}`;
  const going = succeeded(await stack.up({ config }));
  expect([stepsOf(going), going.text]).toEqual([{ Stash: "update" }, expect.stringContaining(wayBack)]);
  await helm("rollback", name, "2");
  succeeded(await stack.preview({ config, args: ["--expect-no-changes"] }));
}, 400_000);

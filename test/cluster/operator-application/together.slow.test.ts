import { testCluster } from "../../support/cluster";
import { below } from "../../support/helm";
import { plainCreateKubeconfig } from "../../support/plain-create";
import { Stack, succeeded } from "../../support/stack";
import { chartOf, core, during, hooked, job } from "./hook-fixtures";
import { deployment } from "./manifests";
import { claim, component, inNamespace, operatorIn, program, uidsOf } from "./ownership";

const cluster = testCluster();
const NO_CHANGES = ["--expect-no-changes"];

const PASSWORD = "apiVersion: v1\nkind: Secret\nmetadata: { name: login }\nstringData: { a: {{ randAlpha 20 }} }\n";
const templates = [deployment("operator"), hooked(job("seed"), "pre-install"), hooked(job("migrate"), "pre-upgrade")];
const files = below("chart", chartOf(templates, { "templates/login.yaml": PASSWORD }));

/** An option that fails the run when the component's child with this name is registered. */
const failingAt = (child: string) =>
  `transforms: [({ name }) => { if (name === "${child}") throw new Error("interrupted"); }]`;

describe("a rename that fails half-way", () => {
  test.concurrent("keeps a chart's generated values and its hooks' record", async () => {
    const { namespace, home, crd, data } = operatorIn("halfway");
    const args = { namespace, name: "db", chart: "chart", operator: [home, crd, data], deleteCrds: true };
    const named = [core("Secret", "login"), job("seed"), deployment("operator")];
    const objects = [home, crd, data, ...named.map((it) => inNamespace(namespace, it))];
    const stack = await Stack.create({ program: program(component("db", args)), files });
    succeeded(await stack.up());
    const uids = await uidsOf(objects);

    for (const child of ["store-operator", "store-crds"]) {
      stack.setProgram(program(component("store", args, `{ aliases: [{ name: "db" }], ${failingAt(child)} }`)));
      expect((await stack.up()).text).toContain("interrupted");
    }
    stack.setProgram(program(component("store", args, `{ aliases: [{ name: "db" }] }`)));
    expect(succeeded(await stack.up()).changes).toEqual({});
    expect(await uidsOf(objects)).toEqual(uids);
    expect(await cluster.get(inNamespace(namespace, job("migrate")))).toBeUndefined();
  });

  test.concurrent("is finished by the next run under deleteCrds, with no alias", async () => {
    const { namespace, home, crd, workload } = operatorIn("unaliased");
    const operator = [home, crd, workload];
    const args = { namespace, operator, deleteCrds: true };
    const stack = await Stack.create({ program: program(component("db", args)) });
    succeeded(await stack.up());
    const uids = await uidsOf(operator);
    stack.setProgram(program(component("store", args, `{ ${failingAt("store-crds")} }`)));
    expect((await stack.up()).text).toContain("interrupted");
    stack.setProgram(program(component("store", args)));
    succeeded(await stack.up());
    expect(await uidsOf(operator)).toEqual(uids);
  });
});

test.concurrent(
  "db keeps its objects apart from those of db-backup, which waits for it and shares its CRD",
  async () => {
    const { namespace, home, crd } = operatorIn("prefix");
    const [data, agent] = [claim("backup-data"), deployment("backup-agent")];
    const sharer = component("sharer", { namespace, operator: [crd, deployment("sharer")] });
    const programOf = (name: string, listed: object[], more = "", others = "") =>
      program(
        `const earlier = [${component(name, { namespace, operator: [home, crd, agent, ...listed] })}, ${others}]`,
        component(
          "db-backup",
          { namespace, chart: "chart", operator: [crd] },
          "{ dependsOn: earlier.map((it) => it.ready) }",
        ),
        more,
      );
    const objects = [home, crd, ...[data, agent].map((it) => inNamespace(namespace, it))];
    const stack = await Stack.create({ program: programOf("db", [data]), files });
    succeeded(await stack.up());
    const uids = await uidsOf(objects);

    const plain = `new k8s.core.v1.PersistentVolumeClaim("data", ${JSON.stringify(inNamespace(namespace, data))})`;
    stack.setProgram(programOf("db", [], plain));
    const { code, text } = await stack.preview();
    expect(code).not.toBe(0);
    expect(text).toContain("backup-data would be deleted with its old resource");

    stack.setProgram(programOf("store", [data], "", sharer));
    succeeded(await stack.up());
    expect(await uidsOf(objects)).toEqual(uids);
  },
);

test.concurrent("adopt runs an upgrade hook, though the Job of an earlier release has its name", async () => {
  const namespace = await cluster.namespace("leftover");
  const bundle = (version: string) => [
    deployment("operator", { VERSION: version }),
    hooked(job("migrate", { args: [version] }), "pre-install,pre-upgrade"),
    hooked(job("check"), "post-install,post-upgrade"),
    job("plain"),
  ];
  for (const input of bundle("1")) await cluster.kubectl(["apply", "-f", "-"], { namespace, input });
  const stack = await Stack.create({
    program: program(component("app", { namespace, operator: bundle("2"), adopt: true })),
    kubeconfig: await plainCreateKubeconfig(),
  });
  succeeded(await stack.preview());
  const { events } = await during(namespace, () => stack.up().then(succeeded));
  expect(events.filter((event) => event.endsWith("created"))).toEqual(["Job migrate created", "Job check created"]);
  succeeded(await stack.preview({ args: NO_CHANGES }));
});

test.concurrent(
  "a chart's rename is refused until it keeps the release's objects, however often it is run",
  async () => {
    const { namespace, home } = operatorIn("release");
    const files = below("chart", chartOf([claim("{{ .Release.Name }}-data"), ...templates]));
    const args = { namespace, chart: { path: "chart" }, operator: [home] };
    const objects = [claim("db-data"), job("seed")].map((it) => inNamespace(namespace, it));
    const stack = await Stack.create({ program: program(component("db", args)), files });
    succeeded(await stack.up());
    const uids = await uidsOf(objects);

    stack.setProgram(program(component("store", args)));
    expect((await stack.up()).text).toContain("Give it the option aliases");
    expect((await stack.up()).text).toContain("Give it the option aliases");
    expect(await uidsOf(objects)).toEqual(uids);

    const aliases = `{ aliases: [{ name: "db" }] }`;
    stack.setProgram(program(component("store", args, aliases)));
    expect((await stack.up()).text).toContain('To keep them, set it to "db"');
    stack.setProgram(program(component("store", { ...args, chart: { path: "chart", releaseName: "db" } }, aliases)));
    succeeded(await stack.up());
    expect(await uidsOf(objects)).toEqual(uids);
  },
);

test.concurrent(
  "a removal goes by the keepData that was deployed, and is refused for what is still listed",
  async () => {
    const { namespace, home, workload, data } = operatorIn("deployed");
    const creator = (operator: object[], keepData: boolean) => component("db", { namespace, operator, keepData });
    const sharer = (options?: string) =>
      component("sharer", { namespace, operator: [home, deployment("two")] }, options);
    const all = [home, workload, data];
    const stack = await Stack.create({
      program: program(`const db = ${creator(all, false)}`, sharer("{ dependsOn: db.ready }")),
    });
    succeeded(await stack.up());
    const uids = await uidsOf(all);

    stack.setProgram(program(sharer()));
    expect((await stack.up()).text).toContain(`Namespace ${namespace} would be deleted with its old resource`);
    const plain = `new k8s.core.v1.PersistentVolumeClaim("data", ${JSON.stringify(data)})`;
    stack.setProgram(program(creator([home, workload], true), sharer(), plain));
    expect((await stack.preview()).text).toContain("data would be deleted with its old resource");
    expect(await uidsOf(all)).toEqual(uids);

    for (const statements of [[creator(all, true), sharer()], [sharer()]]) {
      stack.setProgram(program(...statements));
      succeeded(await stack.up());
    }
    expect(await uidsOf(all)).toEqual([uids[0], "gone", uids[2]]);
  },
);

import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import ts from "typescript";
import { mustRun, repository, run } from "../../../dev/process";
import { testCluster } from "../../support/cluster";
import { tempDirectory, writeFiles } from "../../support/files";
import { snapshotRepository } from "../../support/snapshot";
import { Stack, succeeded } from "../../support/stack";
import { configMap, manifestFile } from "../cli/support";

const cluster = testCluster();
const { devDependencies } = JSON.parse(readFileSync(path.join(repository, "package.json"), "utf8"));
const typeChecked = { PULUMI_NODEJS_TRANSPILE_ONLY: undefined };

const PROGRAM = `
  import * as k8s from "@pulumi/kubernetes";
  import * as plumbline from "pulumi-plumbline";

  plumbline.guard();
  new k8s.core.v1.ConfigMap("app", { metadata: { name: "app" }, data: { mode: "safe" } });
  new plumbline.Pod("web", { containers: [{ image: "nginx:1.27", env: { MODE: "safe" } }] });`;

let clone: string;
let tarball: string;

function npm(cwd: string, ...args: string[]): Promise<string> {
  // The provider's install script calls any `pulumi` on PATH, which must not write to the user's own home.
  const env = { PULUMI_HOME: tempDirectory(), NODE_ENV: undefined };
  return mustRun("npm", [...args, "--prefer-offline", "--no-audit", "--no-fund"], { cwd, env });
}

beforeAll(async () => {
  clone = await snapshotRepository();
  symlinkSync(path.join(repository, "node_modules"), path.join(clone, "node_modules"));
  const destination = tempDirectory();
  await npm(clone, "pack", "--pack-destination", destination);
  tarball = path.join(destination, readdirSync(destination)[0]!);
});

describe("the tarball", () => {
  it("holds the built library, the schemas and the plugin, and no tests or tools", async () => {
    const files = (await mustRun("tar", ["-tzf", tarball])).trim().split("\n");
    const topLevel = new Set(files.map((file) => file.split("/")[1]));
    topLevel.delete("README.md");
    expect([...topLevel].sort()).toEqual(["LICENSE", "dist", "package.json", "plugin", "schema"]);
    expect(files.filter((file) => file.includes("/dist/") && !/\.(js|d\.ts)$/.test(file))).toEqual([]);
  });

  it("passes publint", async () => {
    succeeded(await run(path.join(repository, "node_modules", ".bin", "publint"), ["run", tarball, "--strict"]));
  });

  it("gives the command to a CI job that has only the project and runs no install scripts", async () => {
    const project = tempDirectory({ "package.json": "{}" });
    cpSync(tarball, path.join(project, path.basename(tarball)));
    await npm(project, "install", "--package-lock-only", `./${path.basename(tarball)}`);
    const checkout = tempDirectory();
    cpSync(project, checkout, { recursive: true });
    await npm(checkout, "ci", "--ignore-scripts", "--omit=peer");
    expect(await mustRun("npx", ["--no-install", "plumbline", "--help"], { cwd: checkout })).toContain("Common tasks");
  });
});

describe("pulumi-plumbline/check, in a project with no Pulumi and no types of Node's", () => {
  const USE = `
    import { check, CheckError, formatReport, watch, type ReportObject } from "pulumi-plumbline/check";
    export async function main(): Promise<string> {
      const objects: ReportObject[] = (await check({ stack: ["a", "b"], failOn: "pending" })).objects;
      for await (const event of watch({ filename: "k8s" })) if (event.event === "drift") objects.push(event.object);
      // @ts-expect-error: no such option
      await check({ stacks: "a" }).catch((error: unknown) => error instanceof CheckError);
      return formatReport({ objects });
    }`;
  let project: string;
  let options: string;

  beforeAll(async () => {
    project = tempDirectory({ "package.json": "{}", "use.ts": USE, "use.cts": USE, "use.mts": USE });
    await npm(project, "install", "--omit=peer", tarball);
    const object = configMap(await cluster.namespace("packed"), "app");
    await cluster.create(object);
    await cluster.patch(object, { data: { debug: "true" } });
    options = JSON.stringify({ filename: manifestFile(object), kubeconfig: cluster.kubeconfig });
  });

  it.each([
    ["main.cjs", 'const { check, watch } = require("pulumi-plumbline/check");'],
    ["main.mjs", 'import { check, watch } from "pulumi-plumbline/check";'],
  ])("checks and watches from %s, and lets the process end", async (file, head) => {
    const source = `${head}
      check(${options}).then(async ({ objects }) => {
        console.log(objects[0].drift[0].path);
        for await (const { event } of watch(${options})) {
          console.log(event);
          if (event === "drift") break;
        }
      });`;
    writeFiles(project, { [file]: source });
    expect(readdirSync(path.join(project, "node_modules"), { recursive: true }).join()).not.toMatch(
      /@(pulumi|types)\//,
    );
    const { code, text } = await run(process.execPath, [file], { cwd: project });
    expect({ code, text }).toEqual({ code: 0, text: "data.debug\nready\ndrift\n" });
  });

  it.each([
    ["node10", "commonjs", ["use.ts"]],
    ["node16", "node16", ["use.cts", "use.mts"]],
    ["bundler", "esnext", ["use.ts"]],
  ])("has types under moduleResolution %s", (moduleResolution, module, files) => {
    const json = { strict: true, target: "es2020", types: [], module, moduleResolution };
    const roots = files.map((name) => path.join(project, name));
    const program = ts.createProgram(roots, ts.convertCompilerOptionsFromJson(json, project).options);
    const errors = ts.getPreEmitDiagnostics(program).map((it) => ts.flattenDiagnosticMessageText(it.messageText, " "));
    expect(errors).toEqual([]);
  });
});

it("runs the first example from the root of a built checkout, with Pulumi's type check", async () => {
  const stack = await Stack.create({ installed: clone, env: typeChecked });
  expect(succeeded(await stack.preview()).changes).toMatchObject({ "Pod web": "create" });
});

describe.each([
  // With no TypeScript in the project, Pulumi checks the program with its own old one.
  ["the tarball, alone", () => [tarball]],
  [
    "a git URL, beside the project's own Pulumi",
    () => [
      `git+${pathToFileURL(clone).href}`,
      ...["@pulumi/pulumi", "@pulumi/kubernetes", "typescript", "ts-node"].map(
        (name) => `${name}@${devDependencies[name]}`,
      ),
    ],
  ],
])("installed from %s", (_, packages) => {
  let project: string;

  beforeAll(async () => {
    project = tempDirectory({
      "package.json": "{}",
      "Pulumi.yaml": "name: shop\nruntime: nodejs\n",
      "index.ts": PROGRAM,
    });
    await npm(project, "install", ...packages());
  });

  it("brings one copy of each Pulumi SDK and none of the development tools", () => {
    const installed = Object.keys(JSON.parse(readFileSync(path.join(project, "package-lock.json"), "utf8")).packages);
    expect(installed.filter((name) => /@pulumi\/(pulumi|kubernetes)$/.test(name))).toEqual([
      "node_modules/@pulumi/kubernetes",
      "node_modules/@pulumi/pulumi",
    ]);
    expect(existsSync(path.join(project, "node_modules", "jest"))).toBe(false);
  });

  it("gives the same exports to require and to import", async () => {
    const source = `
      import * as imported from "pulumi-plumbline";
      import { createRequire } from "node:module";
      const required = createRequire(import.meta.url)("pulumi-plumbline");
      console.log(JSON.stringify(Object.keys(required).map((name) => [name, imported[name] === required[name]])));`;
    writeFiles(project, { "both.mjs": source });
    const same = JSON.parse(await mustRun(process.execPath, ["both.mjs"], { cwd: project }));
    expect(same).toContainEqual(["guard", true]);
    expect(same.filter(([, isSame]: [string, boolean]) => !isSame)).toEqual([]);
  });

  it("has types that resolve, from CommonJS and from an ES module", () => {
    const source = `${PROGRAM}\n// @ts-expect-error: no such mode\nplumbline.guard({ mode: "sometimes" });`;
    writeFiles(project, { "types.cts": source, "types.mts": source });
    const roots = ["types.cts", "types.mts"].map((name) => path.join(project, name));
    const options = { strict: true, module: ts.ModuleKind.Node16, target: ts.ScriptTarget.ES2020 };
    const program = ts.createProgram(roots, { ...options, typeRoots: [path.join(project, "node_modules", "@types")] });
    const errors = program
      .getSourceFiles()
      .filter(({ fileName }) => roots.includes(fileName) || fileName.includes("/pulumi-plumbline/"))
      .flatMap((file) => program.getSemanticDiagnostics(file))
      .map(({ file, messageText }) => `${file?.fileName}: ${ts.flattenDiagnosticMessageText(messageText, " ")}`);
    expect(errors).toEqual([]);
  });

  it("runs a guarded pulumi up, and npx plumbline diff finds a hand edit", async () => {
    const namespace = await cluster.namespace("installed");
    const stack = await Stack.create({ installed: project, config: { "kubernetes:namespace": namespace } });
    const diff = () =>
      run("npx", ["--no-install", "plumbline", "diff", "--stack", stack.name], { cwd: project, env: stack.env });
    succeeded(await stack.up({ env: typeChecked }));
    succeeded(await diff());

    const config = { apiVersion: "v1", kind: "ConfigMap", namespace, name: "app" };
    await cluster.patch(config, { data: { debug: "true" } });
    const drifted = await diff();
    expect(drifted.text).toContain("data.debug");
    expect(drifted.code).toBe(1);

    succeeded(await stack.up());
    expect((await cluster.get(config)).data).toEqual({ mode: "safe" });
  });
});

import path from "node:path";
import { findProject } from "../../../sdk/sources/stack/project";
import { parseState } from "../../../sdk/sources/stack/state";
import { tempDirectory } from "../../support/files";

const MAP = "kubernetes:core/v1:ConfigMap";
const CHART = "kubernetes:helm.sh/v4:Chart";
const SDK = "node_modules/@pulumi/output.ts#516,31";
const PROVIDER = ["../../github.com/pulumi/sdk/v3@v3.215.0/provider.go#40", "../../runtime/asm_amd64.s#1771"];

/** A resource as Pulumi stores it. An empty frame is one that the SDK could not read. */
function resource(types: string[], name: string, frames: string[], parent?: { urn: string }) {
  const stackTrace = frames.map((frame) => (frame ? { sourcePosition: `project:///${frame}` } : {}));
  const [urn, type] = [`urn:pulumi:prod::shop::${types.join("$")}::${name}`, types.at(-1)];
  return { urn, type, custom: type === MAP, id: name, parent: parent?.urn, ...stackTrace[0], stackTrace };
}

function positionOfLast(resources: object[], files?: Record<string, string>) {
  const directory = files && tempDirectory({ "Pulumi.yaml": "name: shop\nruntime: nodejs\n", ...files });
  const projectNamed = (name: string) => (directory ? findProject(name, path.join(directory, "s.json")) : undefined);
  const { resources: read } = parseState(JSON.stringify({ deployment: { resources } }), "s.json", projectNamed);
  const position = read.at(-1)!.sourcePosition;
  return position && Object.values({ ...position, file: path.relative(directory ?? ".", position.file) }).join(" ");
}

test.each<[string[], string | undefined]>([
  [["index.ts#3,1"], "index.ts 3"],
  [["my%20app/a%23b.ts#3"], "my app/a#b.ts 3"],
  [["../shared/web.ts#8,3", "index.ts#3,1"], "../shared/web.ts 8"],
  [["", "node:internal/modules/cjs/loader#1,1", "index.ts#4,10"], "index.ts 4 a library"],
  [["venv/lib/site-packages/pulumi_kubernetes/core/v1/ConfigMap.py#9", "__main__.py#5"], "__main__.py 5"],
  [["node_modules/kit/index.js#2,1", "index.ts#3,1"], "index.ts 3 a library"],
  [["file:/home/ci/shop/index.js#13,3"], undefined],
  [["", SDK], undefined],
  [["index.ts#0"], undefined],
  [PROVIDER, undefined],
])("the frames %j are at %s", (frames, expected) => {
  expect(positionOfLast([resource([MAP], "web", frames)])).toBe(expected);
});

test("a child with no line has that of its component, but not that of another resource", () => {
  const [chart, map] = [resource([CHART], "a", ["index.ts#7,1"]), resource([MAP], "a", ["index.ts#7,1"])];
  expect(positionOfLast([chart, resource([CHART, MAP], "b", PROVIDER, chart)])).toBe(`index.ts 7 ${CHART}`);
  expect(positionOfLast([map, resource([MAP, MAP], "b", [SDK], map)])).toBeUndefined();
});

describe("with the project at hand", () => {
  const chart = resource([CHART], "web", PROVIDER);
  const ofChart = [chart, resource([CHART, MAP], "web", PROVIDER, chart)];
  const call = '\nnew k8s.helm.v4.Chart(\n  "web", {});\nnew k8s.core.v1.ConfigMap("web");';

  test.each<[Record<string, string>, string | undefined]>([
    [{ "src/web.ts": call, "node_modules/a/index.js": call, "bin/web.js": call }, `src/web.ts 2 ${CHART}`],
    [{ "main.go": 'helmv4.NewChart(ctx, "web", args)' }, `main.go 1 ${CHART}`],
    [{ "a.ts": call, "b.ts": call }, undefined],
    [{ "a.ts": call, "Pulumi.yaml": "name: another" }, undefined],
    [{ "a.ts": call, "Pulumi.yaml": "name: [" }, undefined],
    [
      { "Pulumi.yaml": `name: shop\nruntime: yaml\nresources:\n  a: {type: "${CHART}", name: web}` },
      `Pulumi.yaml 4 ${CHART}`,
    ],
  ])("a chart is looked for in %j", (files, expected) => {
    expect(positionOfLast(ofChart, files)).toBe(expected);
  });

  test("a path of an ES module on another machine is found again", () => {
    const resources = [resource([MAP], "web", ["file:/home/ci/shop/my%2520lib/index.js#13,3"])];
    expect(positionOfLast(resources, { "index.js": "", "my lib/index.js": "" })).toBe("my lib/index.js 13");
  });
});

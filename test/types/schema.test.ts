import { readFileSync } from "node:fs";
import path from "node:path";
import { repository } from "../../dev/process";
import { ENTRY_FILE, generateSchema, SCHEMA_FILE } from "../../dev/schema/generate";
import { compile } from "../../dev/typescript";

const SAMPLE = path.join(repository, "sample.ts");
const sample = `
  import * as k8s from "@pulumi/kubernetes";
  import * as pulumi from "@pulumi/pulumi";
  interface PartArgs extends Pick<k8s.types.input.core.v1.Container, "image"> {}
  interface SampleArgs {
    /**
     * How many.
     * @default 3
     */
    count?: pulumi.Input<number>;
    /** @default one in each zone */
    names?: string[];
    mode: pulumi.Input<"warn" | "fail">;
    part?: pulumi.Input<string | PartArgs>;
    native?: pulumi.Input<k8s.types.input.core.v1.Probe>;
  }
  export class Sample extends pulumi.ComponentResource {
    readonly url!: pulumi.Output<string>;
    readonly child!: k8s.core.v1.Pod;
    constructor(name: string, args: SampleArgs) { super("plumbline:index:Sample", name); }
  }`;
const program = compile([ENTRY_FILE], new Map([[SAMPLE, sample]]));
const committed = readFileSync(SCHEMA_FILE, "utf8");

describe("schema/schema.json", () => {
  it("agrees with the TypeScript types (if not, run `npm run schema`)", () => {
    expect(committed).toBe(generateSchema(program));
  });

  it("refers to no other package", () => {
    const { types } = JSON.parse(committed);
    const known = ["pulumi.json#/Any", ...Object.keys(types).map((name) => `#/types/${name}`)];
    const references = [...committed.matchAll(/"\$ref": "(.*)"/g)].map((match) => match[1]!);
    expect(references.filter((reference) => !known.includes(reference))).toEqual([]);
  });

  it("describes every component, argument and output", () => {
    const bare = Object.entries<any>(JSON.parse(committed).resources).flatMap(([name, resource]) => {
      const parts = [
        ["", resource],
        ...Object.entries(resource.inputProperties),
        ...Object.entries(resource.properties),
      ];
      return parts.filter(([, part]) => !part.description).map(([key]) => `${name} ${key}`);
    });
    expect(bare).toEqual([]);
  });
});

it("translates each shape of argument", () => {
  const { resources, types } = JSON.parse(generateSchema(program, SAMPLE));
  expect(resources["plumbline:index:Sample"]).toEqual({
    isComponent: true,
    inputProperties: {
      count: { type: "number", description: "How many. Default: 3.", default: 3 },
      names: {
        type: "array",
        items: { type: "string", plain: true },
        plain: true,
        description: "Default: one in each zone.",
      },
      mode: { type: "string", $ref: "#/types/plumbline:index:SampleMode" },
      part: { oneOf: [{ $ref: "#/types/plumbline:index:Part" }, { type: "string" }] },
      native: { $ref: "pulumi.json#/Any" },
    },
    requiredInputs: ["mode"],
    properties: { url: { type: "string" } },
    required: ["url"],
  });
  expect(types["plumbline:index:SampleMode"].enum).toEqual([{ value: "fail" }, { value: "warn" }]);
  expect(Object.keys(types["plumbline:index:Part"].properties)).toEqual(["image"]);
});

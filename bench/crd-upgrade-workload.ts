import type { KubeObject } from "../sdk/kube/object";

const SECTIONS = 12;
const GROUPS = 8;
const FIELDS = 8;

/** A field of a schema. In the second release, one in three has a new description, and some have new limits. */
function fieldSchema(name: string, index: number, release: number): object {
  const isRevised = release > 1 && index % 3 === 0;
  const description = `${name} sets how the controller treats this part of the object. It is ${isRevised ? "optional" : "not required"}.`;
  const types = [
    { type: "string", maxLength: isRevised ? 253 : 63 },
    { type: "integer", format: "int32", minimum: 1 },
    { type: "string", enum: ["Always", "Never", ...(isRevised ? ["IfNeeded"] : [])] },
    { type: "array", items: { type: "string" }, "x-kubernetes-list-type": "set" },
  ];
  return { description, ...types[index % types.length] };
}

function objectSchema(prefix: string, size: number, schemaOf: (name: string, index: number) => object): object {
  const names = Array.from({ length: size }, (_, index) => `${prefix}${index}`);
  return { type: "object", properties: Object.fromEntries(names.map((name, index) => [name, schemaOf(name, index)])) };
}

/** A CRD of about 150 kB, as one of an operator's two releases has it. The second also adds fields and drops others. */
export function largeCrd(index: number, release: 1 | 2): KubeObject {
  const fieldsIn = (group: number): number => FIELDS + (release > 1 ? ([1, 0, -1, 0][group % 4] ?? 0) : 0);
  const spec = objectSchema("section", SECTIONS, () =>
    objectSchema("group", GROUPS, (_, group) =>
      objectSchema("field", fieldsIn(group), (name, field) => fieldSchema(name, group + field, release)),
    ),
  );
  const [group, plural] = ["bench.example.com", `widget${index}s`];
  const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      names: { kind: `Widget${index}`, plural },
      scope: "Namespaced",
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  };
}

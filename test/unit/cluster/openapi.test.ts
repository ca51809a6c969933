import { dropDescriptions } from "../../../sdk/cluster/openapi";

test("a schema loses its prose, and keeps a field and a default that are called description", () => {
  const schemaWith = (prose: object) => ({
    ...prose,
    properties: {
      description: { ...prose, type: "string" },
      rules: { ...prose, items: { ...prose, default: { description: "none" } } },
      teams: { additionalProperties: { allOf: [{ ...prose, $ref: "#/components/schemas/Team" }] } },
    },
  });
  const schema = schemaWith({ description: "What it is for." });
  dropDescriptions(schema);
  expect(schema).toEqual(schemaWith({}));
});

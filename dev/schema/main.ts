// npm run schema: writes schema/schema.json from the TypeScript types.
import { writeFileSync } from "node:fs";
import { script } from "../process";
import { compile } from "../typescript";
import { ENTRY_FILE, generateSchema, SCHEMA_FILE } from "./generate";

script(async () => writeFileSync(SCHEMA_FILE, generateSchema(compile([ENTRY_FILE]))));

import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { repository } from "../../../dev/process";

it.each(readdirSync(path.join(repository, "docs", "guides")))("has a test that follows %s", (page) => {
  const test = path.join(repository, "test", "cluster", "guides", page.replace(/\.md$/, ".test.ts"));
  expect(readFileSync(test, "utf8")).toContain(`followGuide("${page}"`);
});

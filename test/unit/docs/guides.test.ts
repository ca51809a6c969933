import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { repository } from "../../../dev/process";

const folder = path.join(repository, "test", "cluster", "guides");

it.each(readdirSync(path.join(repository, "docs", "guides")))("has a test that follows %s", (page) => {
  const tests = readdirSync(folder).filter((name) => name.replace(/(\.slow)?\.test\.ts$/, ".md") === page);
  expect(tests.map((name) => readFileSync(path.join(folder, name), "utf8"))).toEqual([
    expect.stringContaining(`"${page}"`),
  ]);
});

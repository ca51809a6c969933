// Apart from the root configuration, so that `npm test` needs no history.
const path = require("node:path");
const root = require("../../jest.config");

const rootDir = path.join(__dirname, "..", "..");
const upgrade = {
  ...root.projects.find(({ displayName }) => displayName === "cluster"),
  rootDir,
  displayName: "upgrade",
  testMatch: ["<rootDir>/test/upgrade/**/*.test.ts"],
  globalSetup: "<rootDir>/test/upgrade/setup.ts",
};

module.exports = { ...root, rootDir, projects: [upgrade] };

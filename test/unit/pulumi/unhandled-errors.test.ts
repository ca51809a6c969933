import path from "node:path";
import { run } from "../../../dev/process";
import { packageDirectory, tempDirectory } from "../../support/files";

// The plugin serves nothing here. It throws from a place in the SDK, as its source maps name it.
const throwing = (server: string) => `
  require(${JSON.stringify(server)}).main = async () => {
    const error = new Error("nobody caught this");
    error.stack = "Error: nobody caught this\\n    at apply (/app/node_modules/@pulumi/output.ts:1:1)";
    setTimeout(() => Promise.reject(error));
  };`;

test("a plugin with an unhandled error prints it and ends, where Pulumi's runtime would hang over its stack", async () => {
  const preload = tempDirectory({ "index.js": throwing(require.resolve("@pulumi/pulumi/provider/server")) });
  const plugin = path.join(packageDirectory(), "plugin");
  // A process that hangs in this way fills its memory. The limit ends it soon.
  const args = [
    "--max-old-space-size=400",
    "--require",
    preload,
    require.resolve("@pulumi/pulumi/cmd/run-plugin"),
    plugin,
  ];
  const { code, text } = await run(process.execPath, args, { cwd: plugin });
  expect(text).toMatch(/failed with an unhandled exception:\s+.*nobody caught this/);
  expect(code).not.toBe(0);
});

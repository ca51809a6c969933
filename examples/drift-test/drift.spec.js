// Deploy the program, and then run this from its folder with: STACK=dev npx jest
const { test } = require("@jest/globals");
const { check, formatReport } = require("pulumi-plumbline/check");

const stack = process.env.STACK ?? "dev";

test(`the cluster is as the stack ${stack} declares it`, async () => {
  // An object that could not be compared fails the test too.
  const report = await check({ stack, cwd: __dirname, failOn: "unchecked", onWarning: console.warn });
  if (!report.ok) throw new Error(formatReport(report));
}, 60_000);

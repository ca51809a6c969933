// Loaded with `node --require`, to report the process's largest resident size in kilobytes.
process.on("exit", () => require("node:fs").writeSync(2, `\npeak-memory ${process.resourceUsage().maxRSS}\n`));

// Loaded with `node --require`. On SIGUSR2 it reports the processor time in microseconds, and the resident size now
// and at its largest, in kilobytes.
process.on("SIGUSR2", () => {
  const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
  const usage = [userCPUTime + systemCPUTime, Math.round(process.memoryUsage.rss() / 1024), maxRSS];
  require("node:fs").writeSync(2, `usage ${usage.join(" ")}\n`);
});

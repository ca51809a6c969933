// Loaded with --require. It writes each module that is no dependency to TRACE_FILE at once, since a plugin is killed.
const { appendFileSync } = require("node:fs");
const Module = require("node:module");

const { load } = Module.prototype;
Module.prototype.load = function (file) {
  if (!file.includes("/node_modules/")) appendFileSync(process.env.TRACE_FILE, `${file}\n`);
  return load.call(this, file);
};

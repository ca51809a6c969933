#!/usr/bin/env node
import { EXIT } from "./exit";
import { reportFailure, run } from "./run";
import { processTerminal } from "./terminal";

const terminal = processTerminal();

// Node's own exit code for a crash is 1, which here would mean drift. So would an early end with work left undone.
process.exitCode = EXIT.error;
process.on("uncaughtException", (error) => {
  reportFailure(error, terminal);
  process.exit(EXIT.error);
});

// A reader such as `head` may leave early. The verdict stands, and a repair must not stop halfway.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
}

void run(process.argv.slice(2), terminal).then((code) => (process.exitCode = code));

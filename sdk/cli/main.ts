#!/usr/bin/env node
import { fstatSync, writeFileSync } from "node:fs";
import { splitCommand } from "./command-table";
import { EXIT } from "./exit";
import { reportFailure, run } from "./run";
import { processTerminal } from "./terminal";
import { tuneForLongRun, tuneForShortRun } from "./v8";

const terminal = processTerminal();

// Node's own exit code for a crash is 1, which here would mean drift. So would an early end with work left undone.
process.exitCode = EXIT.error;
process.on("uncaughtException", (error) => {
  reportFailure(error, terminal);
  process.exit(EXIT.error);
});

// A reader such as `head` may leave early, and the exit code stands. Any other failure to write is an error.
// Neither ends the run: there may be files to write, and a repair must not stop halfway.
let lostOutput = false;
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE" || lostOutput) return;
    lostOutput = true;
    process.exitCode = EXIT.error;
    if (stream === process.stdout) terminal.tell(`error: Cannot write to standard output: ${error.code}.\n`);
  });
}

// Node's stream says nothing when a file takes only part of a write, as on a disk that is filling up.
if (fstatSync(process.stdout.fd).isFile()) {
  terminal.print = (text) => {
    // This clears the line of progress.
    terminal.tell("");
    try {
      writeFileSync(process.stdout.fd, text);
    } catch (error) {
      process.stdout.emit("error", error);
    }
  };
}

const argv = process.argv.slice(2);
void run(argv, terminal).then((code) => (process.exitCode = lostOutput ? EXIT.error : code));
if (splitCommand(argv).name === "watch") tuneForLongRun();
else tuneForShortRun();

// npm test: Jest, once dev/run.js has installed it.
import { run } from "jest";

void run(process.argv.slice(2));

import { constants } from "node:os";
import { EXIT } from "./exit";

/** After this, the process exits whatever it still waits for, such as a reader that takes nothing. */
const GRACE_MS = 5000;
/** One Ctrl-C arrives twice under npx, which passes on what the terminal has sent to them both. */
const ECHO_MS = 250;

/** Aborts on SIGINT or SIGTERM, or when stdout fails. A second signal ends the process at once. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (code: number): void => {
    controller.abort();
    setTimeout(() => process.exit(code), GRACE_MS).unref();
  };
  let firstAt: number | undefined;
  for (const name of ["SIGINT", "SIGTERM"] as const) {
    process.on(name, () => {
      firstAt ??= performance.now();
      if (performance.now() - firstAt > ECHO_MS) process.exit(128 + constants.signals[name]);
      stop(EXIT.ok);
    });
  }
  process.stdout.once("error", (error: NodeJS.ErrnoException) => stop(error.code === "EPIPE" ? EXIT.ok : EXIT.error));
  return controller.signal;
}

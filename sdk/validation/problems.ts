/** One thing wrong with a user's input. */
export interface Problem {
  /** A property path such as `containers[0].image`, or a place in a file such as `app.yaml:12`. */
  path: string;
  /** What is wrong and how to fix it, with the bad value unless it may be secret. */
  message: string;
}

/** Bad input, with every problem that was found. */
export class InputError extends Error {
  /** Tells the Pulumi runtime to print the message without a stack trace. */
  readonly __pulumiRunError = true;

  constructor(
    subject: string,
    readonly problems: readonly Problem[],
  ) {
    const lines = problems.map(({ path, message }) => (path === "" ? message : `${path}: ${message}`));
    super(
      lines.length === 1
        ? `${subject}: ${lines.join("")}`
        : `${subject} has ${lines.length} problems:${lines.map((line) => `\n  - ${line}`).join("")}`,
    );
    this.name = "InputError";
  }
}

/** Gathers problems, so that the user sees them all at once. */
export class Problems {
  private readonly found: Problem[] = [];

  /** @param subject the component or file, such as `Pod "web"` */
  constructor(private readonly subject: string) {}

  add(path: string, message: string): void {
    this.found.push({ path, message });
  }

  /** Records a bad value: `replicas: -1 is not valid. Give a whole number from 0.` */
  invalid(path: string, value: unknown, fix: string): void {
    this.add(path, `${value === undefined ? "is missing" : `${JSON.stringify(value)} is not valid`}. ${fix}`);
  }

  get all(): readonly Problem[] {
    return this.found;
  }

  throwIfAny(): void {
    if (this.found.length > 0) throw new InputError(this.subject, [...this.found]);
  }
}

/** A failure that the user can put right, so its message is all that is printed. */
export class CommandError extends Error {
  override readonly name = "CommandError";
}

/** Whether an error's message is meant for the user, and needs no stack trace. */
export function isExpected(error: unknown): error is Error {
  return error instanceof Error && ["CommandError", "InputError", "ClusterError"].includes(error.name);
}

/** Throws one error that has a line for each of these, if there are any. A bug among them is thrown as it is. */
export function failWithAll(errors: readonly unknown[]): void {
  const messages = errors.map((error) => {
    if (!isExpected(error)) throw error;
    return error.message;
  });
  if (messages.length > 0) throw new CommandError([...new Set(messages)].join("\nerror: "), { cause: errors });
}

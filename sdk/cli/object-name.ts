/** An object as a command line names it. The kind is as the user spelt it. */
export interface ObjectName {
  kind: string;
  name: string;
}

/** `KIND/NAME`, or undefined for any other word. */
export function parseObjectName(word: string): ObjectName | undefined {
  const [, kind, name] = /^([^/]+)\/([^/]+)$/.exec(word) ?? [];
  return kind === undefined || name === undefined ? undefined : { kind, name };
}

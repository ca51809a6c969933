import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseYaml } from "../input/yaml/yaml";
import { field, type Fields, isFields, type Location, textAt } from "../kube/object";
import { InputError } from "../validation/problems";
import { type Credential, execCredential } from "./exec-plugin";
import { dataOrFile, type ResolvedContext } from "./kubeconfig";
import { oidcCredential } from "./oidc";
import { type Plugin, pluginFailure, type PluginOptions, runPlugin } from "./plugin-process";

export interface AuthProviderOptions extends PluginOptions {
  /** The limit on one request to an OpenID Connect issuer. */
  requestTimeoutMs: number;
  /** The server has answered 401, so a stored token is no good, whatever its expiry says. */
  refused: boolean;
}

/** The credential of a user's `auth-provider`. Undefined if it has no valid token, and no way to get one. */
export async function authProviderCredential(
  context: ResolvedContext,
  options: AuthProviderOptions,
): Promise<Credential | undefined> {
  const provider = context.user.fields["auth-provider"];
  const [name, config] = [field(provider, "name"), field(provider, "config")];
  if (!isFields(config)) return undefined;
  if (name === "gcp" || name === "azure") return accessToken(name, config, options, context.directory);
  // kubectl does not know these two forms, but kubeconfigs written for the JavaScript client have them.
  if (isFields(config.exec)) return execCredential(config.exec, context, options);
  const token = dataOrFile({ fields: config, directory: context.directory ?? "." }, "tokenFile")
    ?.toString()
    .trim();
  if (token) return { token };
  return name === "oidc" ? oidcCredential(config, context.user, options.requestTimeoutMs) : undefined;
}

/** The stored `access-token`, or else the one that the `cmd-path` program prints. */
async function accessToken(
  name: string,
  config: Fields,
  options: AuthProviderOptions,
  directory?: string,
): Promise<Credential | undefined> {
  const stored = textAt(config, "access-token");
  const expiresAt = Date.parse(textAt(config, "expiry") ?? "") || Number(config["expires-on"]) * 1000 || undefined;
  const plugin = tokenCommand(name, config, directory);
  const valid = stored && (expiresAt ?? Infinity) > Date.now();
  if (valid && !(options.refused && plugin)) return { token: stored, expiresAt };
  if (!plugin) return undefined;

  const output = parseOutput(await runPlugin(plugin, options));
  const token = textAt(output, ...locationOf(textAt(config, "token-key") || "{.access_token}"));
  if (!token) throw pluginFailure(plugin, "it printed no token at the token-key");
  const expiry = textAt(output, ...locationOf(textAt(config, "expiry-key") || "{.token_expiry}"));
  return { token, expiresAt: Date.parse(expiry ?? "") || undefined };
}

function tokenCommand(name: string, config: Fields, directory?: string): Plugin | undefined {
  const [path, args] = [textAt(config, "cmd-path"), textAt(config, "cmd-args")];
  if (!path) return undefined;
  // Without cmd-args, cmd-path may be a whole command line.
  const whole = args === undefined && !existsSync(resolve(directory ?? ".", path));
  const [command = "", ...rest] = whole ? wordsOf(path) : [path, ...wordsOf(args ?? "")];
  // On Windows gcloud and az are batch files, which only a shell can start.
  const shellCommand = whole ? path : `"${path}" ${args ?? ""}`;
  return { label: `auth-provider "${name}"`, command, args: rest, directory, shellCommand };
}

function wordsOf(commandLine: string): string[] {
  return (commandLine.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/["']/g, ""));
}

/** JSON or YAML. Undefined for anything else. */
function parseOutput(output: string): unknown {
  try {
    return parseYaml(output, "output")[0]?.value;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** The fields and indexes of a JSONPath such as `{.credential.access_token}` or `{.tokens[0]['id']}`. */
function locationOf(jsonPath: string): Location {
  return [...jsonPath.matchAll(/\[(\d+)\]|\[['"](.*?)['"]\]|[^\s.[\]{}$]+/g)].map(([word, index, quoted]) =>
    index === undefined ? (quoted ?? word) : Number(index),
  );
}

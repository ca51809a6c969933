import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { Credentials } from "../../../sdk/cluster/credentials";
import { readKubeconfig, selectTarget } from "../../../sdk/cluster/kubeconfig";
import { tempDirectory } from "../../support/files";
import { idToken, Issuer } from "../../support/issuer";

const contents = (user: object) =>
  JSON.stringify({
    "current-context": "a",
    contexts: [{ name: "a", context: { cluster: "a", user: "a" } }],
    clusters: [{ name: "a", cluster: { server: "https://a.example", "insecure-skip-tls-verify": true } }],
    users: [
      { name: "other", user: { token: "123" } },
      { name: "a", user },
    ],
  });
const file = (text: string) => join(tempDirectory({ "a file": text }), "a file");
const provider = (name: string, config: object) => ({ "auth-provider": { name, config } });
const credentialsOf = (kubeconfig: string) => new Credentials(selectTarget({ kubeconfig }), 10_000);
const bearer = async (credentials: Credentials) =>
  (await credentials.current()).headers.Authorization?.toString().replace("Bearer ", "");
const tokenOf = (kubeconfig: string) => bearer(credentialsOf(kubeconfig));

describe("oidc", () => {
  let issuer: Issuer;
  beforeEach(async () => void (issuer = await new Issuer().start()));
  afterEach(() => issuer.stop());

  test("uses a valid id-token as it is", async () => {
    const token = idToken(600);
    const text = contents(issuer.user({ "id-token": token }));
    const kubeconfig = file(text);
    expect(await tokenOf(kubeconfig)).toBe(token);
    expect(readFileSync(kubeconfig, "utf8")).toBe(text);
  });

  test.each(["header", "form"] as const)("refreshes with the client's secret in the %s", async (secretIn) => {
    issuer.secretIn = secretIn;
    expect([await tokenOf(file(contents(issuer.user({ "id-token": undefined }))))]).toEqual(issuer.issued);
  });

  test("saves the new tokens in the file that defines the user, and changes nothing else", async () => {
    const real = file(contents(issuer.user()));
    const [first, link] = [file('current-context: "a"\n'), join(dirname(real), "link")];
    chmodSync(real, 0o600);
    symlinkSync(real, link);
    const expected: any = readKubeconfig(real);
    const token = await tokenOf([first, link].join(delimiter));
    Object.assign(expected.users[1].user["auth-provider"].config, {
      "id-token": token,
      "refresh-token": "hunter2-refresh-1",
    });
    expect(readKubeconfig(real)).toEqual(expected);
    expect([statSync(real).mode & 0o777, lstatSync(link).isSymbolicLink()]).toEqual([0o600, true]);
    expect(readdirSync(dirname(real))).toEqual(["a file", "link"]);
    expect(readFileSync(first, "utf8")).toBe('current-context: "a"\n');
  });

  test("refreshes once for connections that need it together", async () => {
    const kubeconfig = file(contents(issuer.user()));
    let requests = 0;
    issuer.onRefresh = () => requests++;
    const tokens = await Promise.all([tokenOf(kubeconfig), tokenOf(kubeconfig)]);
    expect(tokens).toEqual([issuer.issued[0], issuer.issued[0]]);
    expect(requests).toBe(1);
  });

  test("takes the token of another program that refreshed first", async () => {
    const [kubeconfig, theirs] = [file(contents(issuer.user())), idToken(600)];
    issuer.onRefresh = () => {
      issuer.refreshToken = "theirs";
      writeFileSync(kubeconfig, contents(issuer.user({ "id-token": theirs })));
    };
    expect(await tokenOf(kubeconfig)).toBe(theirs);
  });

  test("does not spend a refresh token whose successor it could not save", async () => {
    await expect(tokenOf(contents(issuer.user()))).rejects.toThrow(/not a file that new tokens can be saved in/);
    expect(issuer.issued).toEqual([]);
  });

  test("saves the new refresh token even when no id_token comes with it, or a lock was left behind", async () => {
    const kubeconfig = file(contents(issuer.user()));
    writeFileSync(`${kubeconfig}.lock`, "");
    issuer.sendsIdToken = false;
    await expect(tokenOf(kubeconfig)).rejects.toThrow(/sent no id_token/);
    expect(readFileSync(kubeconfig, "utf8")).toContain("hunter2-refresh-1");
  });

  test.each<[object, RegExp]>([
    [{ "refresh-token": "hunter2-stale" }, /HTTP 400 \(invalid_grant\). Log in again/],
    [{ "client-secret": "hunter2-wrong" }, /HTTP 401 \(invalid_client\)/],
    [{ "refresh-token": undefined }, /"oidc" gave no token. Log in again/],
    [{ "idp-issuer-url": "http://issuer.example" }, /must be https URLs/],
    [{ "idp-certificate-authority": "absent.crt" }, /absent.crt: ENOENT/],
  ])("with %j gives the cause, and no credential", async (changes, message) => {
    const failure = tokenOf(file(contents(issuer.user(changes))));
    await expect(failure).rejects.toThrow(message);
    await expect(failure).rejects.not.toThrow("hunter2");
  });
});

describe.each(["gcp", "azure"])("%s", (name) => {
  const printing = (output: object) => {
    const path = file(`#!/bin/sh\necho '${JSON.stringify(output)}' | sed "s/ARGUMENT/$2/"`);
    chmodSync(path, 0o755);
    return { "cmd-path": path, "cmd-args": "token 'new one'" };
  };
  const command = () => ({
    ...printing({ credential: { tokens: ["ARGUMENT"], until: "2999-01-01T00:00:00Z" } }),
    "token-key": "{.credential.tokens[0]}",
    "expiry-key": "{.credential.until}",
  });

  test.each<[object, string]>([
    [{}, "stored"],
    [{ expiry: "2999-01-01T00:00:00Z" }, "stored"],
    [{ "expires-on": 2 ** 35 }, "stored"],
    [{ expiry: "2001-01-01T00:00:00Z" }, "new one"],
    [{ "expires-on": "1000" }, "new one"],
    [{ "access-token": "" }, "new one"],
  ])("with %j gives the token %j", async (config, token) => {
    expect(await tokenOf(contents(provider(name, { "access-token": "stored", ...command(), ...config })))).toBe(token);
  });

  test("runs its command when the stored token is refused, and has a default token-key", async () => {
    const config = { "access-token": "stored", ...printing({ access_token: "ARGUMENT" }) };
    const credentials = credentialsOf(contents(provider(name, config)));
    credentials.expire(await credentials.current());
    expect(await bearer(credentials)).toBe("new one");
  });

  test("without a token gives the cause, and not the command's output", async () => {
    const expired = { "access-token": "hunter2", expiry: "2001-01-01T00:00:00Z" };
    await expect(tokenOf(contents(provider(name, expired)))).rejects.toThrow(/gave no token. Log in again$/);
    await expect(tokenOf(contents(provider(name, printing({ other: "hunter2" }))))).rejects.toThrow(
      /failed: it printed no token at the token-key$/,
    );
  });
});

test("an auth-provider may name a plugin or a token file, as for the JavaScript client", async () => {
  const exec = { command: process.execPath, args: ["-p", `JSON.stringify({ status: { token: "run" } })`] };
  expect(await tokenOf(contents(provider("exec", { exec })))).toBe("run");
  expect(await tokenOf(contents(provider("tokenFile", { tokenFile: file("read\n") })))).toBe("read");
});

test("an auth-provider with no token leaves a client certificate to sign in", async () => {
  const certificate = { "client-certificate-data": btoa("cert"), "client-key-data": btoa("key") };
  const identity = await credentialsOf(contents({ ...provider("oidc", {}), ...certificate })).current();
  expect(identity).toEqual({ headers: {}, cert: "cert", key: "key" });
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import * as https from "node:https";
import type { AddressInfo } from "node:net";
import { delimiter, join } from "node:path";
import type { TLSSocket } from "node:tls";
import { connect } from "../../../sdk/cluster/cluster";
import { selectTarget } from "../../../sdk/cluster/kubeconfig";
import { Credentials } from "../../../sdk/cluster/credentials";
import { formatYaml } from "../../../sdk/input/yaml/yaml";
import { endpointOf } from "../../../sdk/policy/endpoint";
import { cliPath, plumbline } from "../../support/cli";
import { testCluster, waitFor } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { Issuer } from "../../support/issuer";
import { Stack } from "../../support/stack";

const cluster = testCluster();
const [certFile, keyFile] = ["crt", "key"].map((type) => join(cluster.directory, "certs", `apiserver.${type}`));
const tls = { cert: readFileSync(certFile!), key: readFileSync(keyFile!) };
const certificate = { "client-certificate": certFile, "client-key": keyFile };
const file = (text: string) => join(tempDirectory({ file: text }), "file");
const absent = () => join(tempDirectory(), "absent");

/** An HTTPS server that lets everyone through to the API server, and notes what they signed in with. */
class Front {
  seen: { who: string; certificate: boolean; as?: unknown }[] = [];
  /** A status and a Location, for a request that is not to be let through. */
  divert?: (request: IncomingMessage) => [number, string?] | undefined;
  private readonly server = https.createServer({ ...tls, requestCert: true, rejectUnauthorized: false }, (...both) =>
    this.serve(...both),
  );

  start = () => once(this.server.listen(0, "127.0.0.1"), "listening");
  stop = () => this.server.close().closeAllConnections();
  url = (host = "127.0.0.1") => `https://${host}:${(this.server.address() as AddressInfo).port}`;

  private serve(request: IncomingMessage, response: ServerResponse): void {
    const { authorization = "nobody", "impersonate-user": as, ...headers } = request.headers;
    const certificate = (request.socket as TLSSocket).getPeerCertificate().raw !== undefined;
    this.seen.push({ who: authorization, certificate, as });
    const [status, location] = this.divert?.(request) ?? [];
    if (status) return void response.writeHead(status, location ? { location } : {}).end();
    const options = { method: request.method, ca: cluster.ca, headers: { ...headers, host: "127.0.0.1", ...admin } };
    const upstream = https.request(cluster.server + request.url!.replace(/^\/moved/, ""), options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    request.pipe(upstream.on("error", () => response.destroy()));
  }
}

const [front, second] = [new Front(), new Front()];
let admin: object;
let namespace: string;
let object: any;
let ref: any;

beforeAll(async () => {
  admin = (await new Credentials(selectTarget({ kubeconfig: cluster.kubeconfig }), 30_000).current()).headers;
  namespace = await cluster.namespace("kubeconfig");
  object = { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace, name: "a" }, data: { a: "1" } };
  ref = { apiVersion: "v1", kind: "ConfigMap", namespace, name: "a" };
  await cluster.create(object);
  await Promise.all([front.start(), second.start()]);
});
beforeEach(() => [front, second].forEach((it) => Object.assign(it, { seen: [], divert: undefined })));
afterAll(() => [front, second].forEach((it) => it.stop()));

function kubeconfigText(user: object, server = front.url(), name = "a"): string {
  return formatYaml({
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server, "insecure-skip-tls-verify": true } }],
    users: [{ name, user }],
  });
}

function plugin(before = ""): { exec: object } {
  const print = `console.log(JSON.stringify({ ...JSON.parse(process.env.KUBERNETES_EXEC_INFO), status: { token: "from-plugin" } }))`;
  const args = [file(`const fs = require("node:fs"); (async () => { ${before}; ${print} })()`)];
  return {
    exec: { apiVersion: "client.authentication.k8s.io/v1", interactiveMode: "Never", command: process.execPath, args },
  };
}

const client = (user: object = { token: "t" }, cacheDirectory = absent()) =>
  connect({ kubeconfig: kubeconfigText(user) }, { backoffMs: 1, cacheDirectory });
const signIns = (server: Front) =>
  [...new Set(server.seen.splice(0).map((it) => JSON.stringify(it)))].map((it) => JSON.parse(it));

/** Reads the object with kubectl and with the client, which must both sign in to the server in this one way. */
async function expectSignIn(kubeconfig: string, who: string, certificate = false, server = front): Promise<void> {
  await cluster.kubectl(["get", "--raw", `/api/v1/namespaces/${namespace}/configmaps/a`], { kubeconfig });
  expect(signIns(server)).toEqual([{ who, certificate }]);
  expect(await (await connect({ kubeconfig })).get(ref)).toMatchObject(object);
  expect(signIns(server)).toEqual([{ who, certificate }]);
}

describe("like kubectl, the client", () => {
  test.each<[string, () => object, string, boolean]>([
    ["runs a plugin", () => plugin(), "Bearer from-plugin", false],
    ["skips a plugin beside a client certificate", () => ({ ...plugin(), ...certificate }), "nobody", true],
    ["skips a plugin beside a token", () => ({ ...plugin(), token: "t" }), "Bearer t", false],
    ["skips a plugin beside a password", () => ({ ...plugin(), username: "a", password: "b" }), "Basic YTpi", false],
    [
      "runs a plugin beside a lone key file",
      () => ({ ...plugin(), "client-key": absent() }),
      "Bearer from-plugin",
      false,
    ],
    ["sends a token and a certificate together", () => ({ token: "t", ...certificate }), "Bearer t", true],
    ["prefers the token file to the token", () => ({ token: "t", tokenFile: file("f\n") }), "Bearer f", false],
    ["uses the token if its file is missing", () => ({ token: "t", tokenFile: absent() }), "Bearer t", false],
    ["uses the token if its file is empty", () => ({ token: "t", tokenFile: file("") }), "Bearer t", false],
    ["uses the token if its file is a folder", () => ({ token: "t", tokenFile: tempDirectory() }), "Bearer t", false],
  ])("%s", (_, user, who, presented) => expectSignIn(file(kubeconfigText(user())), who, presented));

  test("fails if there is only a missing token file", async () => {
    const kubeconfig = file(kubeconfigText({ tokenFile: absent() }));
    expect((await cluster.tryKubectl(["get", "--raw", "/version"], { kubeconfig })).code).toBe(1);
    await expect((await connect({ kubeconfig })).get(ref)).rejects.toThrow(/tokenFile.*ENOENT/);
  });

  test("reads yes as true, and a kubeconfig that ends in ---", () =>
    expectSignIn(file(`${kubeconfigText({ token: "t" }).replace(": true", ": yes")}---\n`), "Bearer t"));

  test.each([
    ["idp-certificate-authority", certFile],
    ["idp-certificate-authority-data", tls.cert.toString("base64")],
  ])("refreshes an id-token, trusting %s, and leaves kubectl logged in", async (key, value) => {
    const issuer = await new Issuer(tls).start();
    try {
      const untrusted = await connect({ kubeconfig: file(kubeconfigText(issuer.user())) });
      await expect(untrusted.get(ref)).rejects.toThrow(/could not refresh its id-token.*SELF_SIGNED/);
      const kubeconfig = file(kubeconfigText({ ...issuer.user({ [key]: value }), ...certificate }));
      await (await connect({ kubeconfig })).get(ref);
      await expectSignIn(kubeconfig, `Bearer ${issuer.issued[0]}`, true);

      writeFileSync(kubeconfig, readFileSync(kubeconfig, "utf8").replace(issuer.issued[0]!, '""'));
      await cluster.kubectl(["get", "--raw", "/version"], { kubeconfig });
      await expectSignIn(kubeconfig, `Bearer ${issuer.issued[1]}`, true);
    } finally {
      issuer.stop();
    }
  });
});

describe("a redirect", () => {
  const moveAll = (status: number, to = second.url()) => (front.divert = ({ url }) => [status, `${to}/moved${url}`]);

  test.each([301, 302, 303, 307, 308])("%i of a read is followed, as by kubectl", (status) => {
    moveAll(status);
    return expectSignIn(file(kubeconfigText({ token: "t", ...certificate })), "Bearer t", true, second);
  });

  test.each([307, 308])("%i of a write is followed with its body", async (status) => {
    front.divert = ({ url }) => (url!.startsWith("/moved") ? undefined : [status, `/moved${url}`]);
    const metadata = { namespace, name: `written-${status}` };
    await (await client()).create({ ...object, metadata });
    expect(await cluster.get({ ...ref, ...metadata })).toMatchObject({ data: object.data });
  });

  test.each([
    [301, false],
    [302, false],
    [303, true],
  ])("%i of a write is an error, and never a read that passes for the write", async (status, uncertain) => {
    moveAll(status);
    await expect((await client()).patch(ref, { type: "merge", body: { data: { a: "2" } } })).rejects.toMatchObject({
      message: expect.stringContaining("turn the PATCH into a GET"),
      uncertain,
    });
  });

  test("to another host carries no token, certificate or impersonation", async () => {
    moveAll(307, second.url("localhost"));
    const user = { token: "t", as: "other", ...certificate };
    expect(await (await client(user)).get(ref)).toMatchObject(object);
    expect(signIns(front)).toEqual([{ who: "Bearer t", certificate: true, as: "other" }]);
    expect(signIns(second)).toEqual([{ who: "nobody", certificate: false }]);
    second.divert = () => [401];
    await expect((await client(user)).get(ref)).rejects.toThrow(
      /another host, https:\/\/localhost:\d+, which is sent no credentials/,
    );
  });

  test("that loops ends after 10 requests", async () => {
    moveAll(307, "");
    await expect((await client()).get(ref)).rejects.toThrow("10 redirects in a row");
    expect(front.seen).toHaveLength(10);
  });

  test("from a schema's stale hash does not put the new schema under the old hash", async () => {
    front.divert = ({ url }) => (/hash=/.test(url!) ? [301, url!.replace(/\?.*/, "")] : undefined);
    const cache = tempDirectory();
    expect(await (await client(undefined, cache)).openApi("coordination.k8s.io/v1")).toHaveProperty(
      "components.schemas",
    );
    expect(readdirSync(cache)).toEqual([]);
  });

  test("from a policy engine is not followed", async () => {
    moveAll(307);
    const kubeconfig = file(kubeconfigText({ token: "t" }, `${front.url()}/v1/data/scheduling`));
    expect(await endpointOf({}, { kubeconfig } as any).post({})).toMatchObject({ status: 307 });
    expect(second.seen).toEqual([]);
  });
});

describe("a login prompt is shown while the plugin waits", () => {
  /** Finishes the login only once the program has shown its prompt. */
  async function logIn(start: (kubeconfig: string) => Promise<[string, string[], object]>) {
    const done = absent();
    const user = plugin(`if (!fs.existsSync(${JSON.stringify(done)})) console.error("Enter the code WXYZ");
      while (!fs.existsSync(${JSON.stringify(done)})) await new Promise((resolve) => setTimeout(resolve, 50))`);
    const child = spawn(...(await start(file(kubeconfigText(user)))));
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) child[name]!.on("data", (chunk) => (output[name] += chunk));
    const closed = once(child, "close");
    try {
      await waitFor("the prompt", () => (output.stdout + output.stderr).includes("node: Enter the code WXYZ"), 100);
    } finally {
      writeFileSync(done, "");
    }
    const [code] = await closed;
    expect(output.stdout + output.stderr).not.toContain("from-plugin");
    return { code, ...output };
  }

  test("on the command line's standard error", async () => {
    const args = [cliPath(), "diff", "-f", file(formatYaml(object)), "-o", "json", "--kubeconfig"];
    const { code, stdout } = await logIn(async (kubeconfig) => [process.execPath, [...args, kubeconfig], {}]);
    expect([code, JSON.parse(stdout).objects[0].status]).toEqual([0, "clean"]);
  });

  test("under guard()", async () => {
    const program = `require("pulumi-plumbline").guard();
      new (require("@pulumi/kubernetes").core.v1.ConfigMap)("b", { metadata: { name: "b", namespace: "${namespace}" } });`;
    const { code } = await logIn(async (kubeconfig) => {
      const stack = await Stack.create({ program, kubeconfig });
      return [
        "pulumi",
        ["preview", "--non-interactive"],
        { cwd: stack.directory, env: { ...process.env, ...stack.env } },
      ];
    });
    expect(code).toBe(0);
  });
});

describe("a stack is checked on its own server, and not the current context's, with --kubeconfig", () => {
  test.each<[string, (home: string) => string[]]>([
    ["as a path from ~", () => ["--kubeconfig=~/both"]],
    ["as a list", (home) => ["--kubeconfig", [join(home, "dev"), join(home, "prod")].join(delimiter)]],
    ["as a list from ~", () => ["--kubeconfig", ["~/dev", "~/absent", "~/prod"].join(delimiter)]],
  ])("%s", async (_, flags) => {
    const [dev, prod] = [kubeconfigText({ token: "dev" }, second.url(), "dev"), kubeconfigText({ token: "ro" })];
    const both = `current-context: dev
contexts: [{name: dev, context: {cluster: dev}}, {name: 123, context: {cluster: no, user: y}}]
clusters:
- {name: dev, cluster: {server: "${second.url()}", insecure-skip-tls-verify: yes}}
- {name: no, cluster: {server: "${front.url()}", insecure-skip-tls-verify: yes}}
users: [{name: y, user: {token: ro}}]
---
`;
    const HOME = tempDirectory({ dev, prod, both });
    const urn = "urn:pulumi:prod::shop::pulumi:providers:kubernetes::prod";
    const inputs = { kubeconfig: kubeconfigText({ token: "deployer" }, front.url(), "deployer") };
    const type = "kubernetes:core/v1:ConfigMap";
    const stored = { type, custom: true, id: `${namespace}/a`, inputs: object, outputs: await cluster.get(ref) };
    const resources = [
      { urn, id: "1", type: "pulumi:providers:kubernetes", custom: true, inputs },
      { urn: `urn:pulumi:prod::shop::${type}::a`, provider: `${urn}::1`, ...stored },
    ];
    const state = file(JSON.stringify({ version: 3, deployment: { resources } }));
    const { code, text } = await plumbline(["diff", "--state", state, ...flags(HOME)], { env: { HOME } });
    expect({ code, text }).toMatchObject({ code: 0 });
    expect(signIns(front)).toEqual([{ who: "Bearer ro", certificate: false }]);
    expect(second.seen).toEqual([]);
  });
});

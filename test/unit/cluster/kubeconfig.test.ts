import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { type ClusterSettings, contextNames, dataOrFile, selectTarget } from "../../../sdk/cluster/kubeconfig";
import { ambientProxy } from "../../../sdk/cluster/proxy";

const root = mkdtempSync(join(tmpdir(), "plumbline-kubeconfig-"));
afterAll(() => rmSync(root, { recursive: true }));

function file(path: string, content: string): string {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), content);
  return join(root, path);
}

function config(name: string, context: object = {}, cluster: object = {}): string {
  return JSON.stringify({
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: "shared", ...context } }],
    clusters: [{ name, cluster: { server: `https://${name}.example`, ...cluster } }],
    users: [{ name: "shared", user: { token: `token-of-${name}` } }],
  });
}

const one = file("one/config", config("one", { namespace: "shop" }, { "certificate-authority": "ca.crt" }));
const two = file("two/config", config("two"));
const both = [join(root, "absent"), "", one, two].join(delimiter);
file("home/.kube/config", config("home"));
const HOME = join(root, "home");

function chosen(settings: ClusterSettings, env: NodeJS.ProcessEnv = {}): string {
  const { server, namespace, user } = selectTarget(settings, { HOME, ...env });
  return `${server.host} ${namespace} ${user.fields.token}`;
}

test.each<[string, ClusterSettings, NodeJS.ProcessEnv, string]>([
  ["the home directory's file", {}, {}, "home.example default token-of-home"],
  ["KUBECONFIG before it", {}, { KUBECONFIG: two }, "two.example default token-of-two"],
  ["a path before KUBECONFIG", { kubeconfig: one }, { KUBECONFIG: two }, "one.example shop token-of-one"],
  ["a path with ~", { kubeconfig: "~/.kube/config" }, { KUBECONFIG: two }, "home.example default token-of-home"],
  ["contents", { kubeconfig: config("inline") }, { KUBECONFIG: two }, "inline.example default token-of-inline"],
  ["the first of several files", {}, { KUBECONFIG: both }, "one.example shop token-of-one"],
  ["several files as the setting", { kubeconfig: both }, {}, "one.example shop token-of-one"],
  [
    "a context, with the first user of its name",
    { context: "two" },
    { KUBECONFIG: both },
    "two.example default token-of-one",
  ],
  ["a cluster in place of the context's", { cluster: "two" }, { KUBECONFIG: both }, "two.example shop token-of-one"],
  ["a namespace before the context's", { kubeconfig: one, namespace: "web" }, {}, "one.example web token-of-one"],
])("chooses %s", (_, settings, env, expected) => {
  expect(chosen(settings, env)).toBe(expected);
});

test.each<[string, ClusterSettings, NodeJS.ProcessEnv, RegExp]>([
  ["a path that does not exist", { kubeconfig: "/no/such/file" }, {}, /no file that exists: \/no\/such\/file/],
  ["an empty setting", { kubeconfig: "" }, {}, /is empty/],
  ["a directory", { kubeconfig: root }, {}, /EISDIR/],
  ["contents without a context", { kubeconfig: "{}" }, {}, /No cluster is selected/],
  ["a KUBECONFIG that does not exist", {}, { KUBECONFIG: "/no/such/file" }, /KUBECONFIG names no file/],
  ["an unknown context", { context: "prod" }, {}, /no context "prod".*It has: home/],
  ["an unknown cluster", { cluster: "prod" }, {}, /no cluster "prod"/],
  ["an unknown user", { kubeconfig: config("a", { user: "b" }) }, {}, /no user "b"/],
  ["a cluster without a server", { kubeconfig: config("a", {}, { server: "" }) }, {}, /no valid server URL/],
  ["no kubeconfig at all", {}, { HOME: root }, /No kubeconfig/],
])("refuses %s, and chooses no other cluster", (_, settings, env, message) => {
  expect(() => chosen(settings, env)).toThrow(message);
});

test.each([
  ["broken YAML", "users:\n- user: {token: hunter2hunter2\n  x: ["],
  ["a scalar", "hunter2hunter2\nhunter2hunter2"],
  ["base64", Buffer.from(config("hunter2hunter2")).toString("base64")],
])("does not quote a kubeconfig that is %s", (_, kubeconfig) => {
  expect(() => chosen({ kubeconfig })).toThrow(/kubeconfig/);
  expect(() => chosen({ kubeconfig })).not.toThrow("hunter2");
  expect(() => chosen({ kubeconfig })).not.toThrow(kubeconfig.slice(0, 20));
});

test("reads a relative path from the directory of the file that gave it", () => {
  file("one/ca.crt", "authority");
  const { cluster } = selectTarget({ context: "one" }, { KUBECONFIG: [two, one].join(delimiter) });
  expect(dataOrFile(cluster, "certificate-authority")?.toString()).toBe("authority");
});

test.each([
  ["https://api.corp.example", "", true],
  ["https://api.corp.example", "*", false],
  ["https://api.corp.example", "other, corp.example", false],
  ["https://api.corp.example", ".corp.example", false],
  ["https://api.corp.example", "orp.example", true],
  ["https://api.corp.example", "api.corp.example:443", false],
  ["https://api.corp.example:6443", "api.corp.example:443", true],
  ["https://10.1.2.3", "10.0.0.0/8", false],
  ["https://11.1.2.3", "10.0.0.0/8", true],
  ["https://[fd00::1]", "10.0.0.0/8,fd00::/8", false],
  ["https://127.0.0.1:6443", "", false],
])("%s with NO_PROXY=%s goes through HTTPS_PROXY: %s", (server, NO_PROXY, proxied) => {
  const proxy = ambientProxy(new URL(server), { HTTPS_PROXY: "proxy:3128", NO_PROXY });
  expect(proxy).toBe(proxied ? "http://proxy:3128" : undefined);
});

test("a kubeconfig in UTF-16 is read", () => {
  const kubeconfig = join(root, "utf-16");
  writeFileSync(kubeconfig, `\uFEFF${config("wide")}`, "utf16le");
  expect(selectTarget({ kubeconfig }).server.hostname).toBe("wide.example");
});

describe("YAML", () => {
  const yaml = (name: string, cluster = "", user = "") => `current-context: ${name}
contexts:
- name: ${name}
  context: {cluster: ${name}, user: ${name}, namespace: ${name}}
clusters:
- name: ${name} # on line 6
  cluster:
    server: https://a.example
    ${cluster}
users:
- name: ${name}
  user:
    ${user}
`;

  test.each([
    ["a closing ---", `${yaml("a")}---\n`],
    ["an opening ---", `---\n${yaml("a")}`],
    ["a second document", `${yaml("a")}---\n${yaml("b")}`],
    ["CRLF and a byte order mark", `\uFEFF${yaml("a").replaceAll("\n", "\r\n")}`],
    ["a repeated key", `current-context: b\n${yaml("a")}`],
  ])("with %s is read, from a file or as contents", (_, text) => {
    for (const kubeconfig of [text, file("yaml", text)]) expect(selectTarget({ kubeconfig }).namespace).toBe("a");
  });

  test("in big-endian UTF-16 is read", () => {
    const kubeconfig = join(root, "utf-16be");
    writeFileSync(kubeconfig, Buffer.from(`\uFEFF${yaml("a")}`, "utf16le").swap16());
    expect(selectTarget({ kubeconfig }).namespace).toBe("a");
  });

  test.each([
    ["yes", true],
    ["On", true],
    ["no", false],
    ['"yes"', "yes"],
  ])("reads insecure-skip-tls-verify: %s as %j", (word, expected) => {
    const { cluster } = selectTarget({ kubeconfig: yaml("y", `insecure-skip-tls-verify: ${word}`) });
    expect(cluster.fields["insecure-skip-tls-verify"]).toBe(expected);
  });

  test.each(["y", "no", "Off", "true", "123", "010", "1.10", "1e3", "2024-01-01"])("keeps the name %s", (name) => {
    expect(contextNames(yaml(name))).toEqual([name]);
    expect(selectTarget({ kubeconfig: yaml(name) }).namespace).toBe(name);
    expect(selectTarget({ kubeconfig: yaml(name), context: name, cluster: name }).namespace).toBe(name);
  });

  test("keeps a plugin's arguments as written, and the types of an extension", () => {
    const extensions = "extensions: [{name: e, extension: {port: 8, debug: yes}}]";
    const exec = "exec: {args: [no, 0123, say no 1], env: [{name: N, value: on}], provideClusterInfo: yes}";
    const { cluster, user } = selectTarget({ kubeconfig: yaml("a", extensions, exec) });
    expect(cluster.fields.extensions).toEqual([{ name: "e", extension: { port: 8, debug: true } }]);
    expect(user.fields.exec).toEqual({
      args: ["no", "0123", "say no 1"],
      env: [{ name: "N", value: "on" }],
      provideClusterInfo: true,
    });
  });

  test.each(["*hunter2", "!hunter2!x y", '"hunter2\\q"', "hunter2: x: y", "@hunter2", "!!int hunter2"])(
    "gives the line of the bad value %s, and not the value",
    (token) => {
      const read = () => selectTarget({ kubeconfig: file("bad", yaml("a", "", `token: ${token}`)) });
      expect(read).toThrow(/^Cannot parse the kubeconfig .*bad:13: /);
      expect(read).toThrow(expect.objectContaining({ reason: "Kubeconfig" }));
      expect(read).not.toThrow("hunter2");
    },
  );
});

test.each([
  ["~/.kube/config", ["home"]],
  [both, ["one", "two"]],
  [[two, "~/.kube/config", two].join(delimiter), ["two", "home"]],
  [config("inline"), ["inline"]],
])("lists the contexts of setting %#", (kubeconfig, names) => {
  expect(contextNames(kubeconfig, { HOME })).toEqual(names);
});

describe("in a Pod", () => {
  const account = dirname(file("account/token", "token"));
  file("account/namespace", "jobs\n");
  const absent = join(root, "absent");
  const inPod = (settings: ClusterSettings, env: NodeJS.ProcessEnv, directory = account) => {
    const pod = { HOME, KUBERNETES_SERVICE_HOST: "fd00::1", KUBERNETES_SERVICE_PORT: "6443", ...env };
    const { server, namespace } = selectTarget(settings, pod, directory);
    return `${server.host} ${namespace}`;
  };
  const unselected = file("unselected", JSON.stringify({ ...JSON.parse(config("a")), "current-context": "" }));

  test.each<[string, NodeJS.ProcessEnv]>([
    ["there is no kubeconfig", { HOME: root }],
    ["KUBECONFIG names no file", { KUBECONFIG: [absent, absent].join(delimiter) }],
    ["the kubeconfig is empty", { KUBECONFIG: file("empty", "") }],
    ["the kubeconfig has no current context", { KUBECONFIG: unselected }],
  ])("the service account is used when %s", (_, env) => {
    expect(inPod({}, env)).toBe("[fd00::1]:6443 jobs");
  });

  test("a kubeconfig that selects a cluster comes first, with the Pod's namespace if its context has none", () => {
    expect(inPod({}, {})).toBe("home.example jobs");
    expect(inPod({ context: "a" }, { KUBECONFIG: unselected })).toBe("a.example jobs");
    expect(inPod({ namespace: "shop" }, {})).toBe("home.example shop");
    expect(inPod({}, {}, absent)).toBe("home.example default");
  });

  test("the service account does not stand in for a cluster that was asked for", () => {
    expect(() => inPod({ kubeconfig: absent }, {})).toThrow(/names no file/);
    expect(() => inPod({ context: "prod" }, { KUBECONFIG: absent })).toThrow(/no context "prod"/);
    expect(() => inPod({}, { KUBECONFIG: file("broken", "a: [") })).toThrow(/Cannot parse/);
  });

  test("without a token, a KUBECONFIG that names no file is an error", () => {
    expect(() => inPod({}, { KUBECONFIG: absent }, absent)).toThrow(/KUBECONFIG names no file/);
  });
});

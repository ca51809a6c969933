import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../../../dev/process";
import { Credentials } from "../../../sdk/cluster/credentials";
import { selectTarget } from "../../../sdk/cluster/kubeconfig";
import { StderrRelay } from "../../../sdk/cluster/plugin-stderr";
import { tempDirectory } from "../../support/files";

const apiVersion = "client.authentication.k8s.io/v1";
const print = (status: string) => `console.log(JSON.stringify({ status: ${status} }));`;
const SECRET = "hunter2-hunter2-hunter2";

/** A plugin that runs this script, in a folder that it shares with its kubeconfig. */
function pluginWith(script: string, exec: object = {}, timeoutMs = 10_000) {
  const directory = tempDirectory({
    login: `#!${process.execPath}\nconst fs = require("node:fs"); process.chdir(__dirname);\n${script}`,
    kubeconfig: JSON.stringify({
      "current-context": "a",
      contexts: [{ name: "a", context: { cluster: "a", user: "a" } }],
      clusters: [{ name: "a", cluster: { server: "https://a.example", "disable-compression": true } }],
      users: [{ name: "a", user: { exec: { apiVersion, command: "./login", ...exec } } }],
    }),
  });
  const path = (name: string) => join(directory, name);
  chmodSync(path("login"), 0o755);
  const shown: string[] = [];
  const another = () =>
    new Credentials(selectTarget({ kubeconfig: path("kubeconfig") }), timeoutMs, (lines) => shown.push(lines));
  const credentials = another();
  const token = async () => String((await credentials.current()).headers.Authorization).replace("Bearer ", "");
  return { token, another, shown, path };
}

test("a plugin is found beside its kubeconfig, and gets its arguments, variables and the cluster", async () => {
  const { token } = pluginWith(
    `const { A, PATH, KUBERNETES_EXEC_INFO } = process.env;
    ${print("{ token: JSON.stringify([process.argv.slice(2), A, PATH, JSON.parse(KUBERNETES_EXEC_INFO)]) }")}`,
    { args: ["a b", "$A", 8], env: [{ name: "A", value: "1" }], provideClusterInfo: true },
  );
  const spec = { interactive: false, cluster: { server: "https://a.example", "disable-compression": true } };
  const info = { apiVersion, kind: "ExecCredential", spec };
  expect(JSON.parse(await token())).toEqual([["a b", "$A", "8"], "1", process.env.PATH, info]);
});

test("a prompt is shown while the plugin waits, and its standard output never is", async () => {
  const { token, shown, path } = pluginWith(`process.stderr.write("Enter the code WXYZ: ");
    const timer = setInterval(() => {
      if (fs.existsSync("done")) { clearInterval(timer); ${print('{ token: "t" }')} }
    }, 20);`);
  const login = token();
  await waitFor("the prompt", () => shown.length > 0, 30);
  writeFileSync(path("done"), "");
  expect(await login).toBe("t");
  expect(shown).toEqual(["login: Enter the code WXYZ: "]);
});

test("long arguments and variables are hidden, but a prompt keeps the issuer's URL", async () => {
  const issuer = "https://issuer.example/realm";
  const { token, shown } = pluginWith(
    `console.error("open ${issuer}/device", ...process.argv.slice(3), process.env.KEY); process.exit(1)`,
    {
      args: [`--oidc-issuer-url=${issuer}`, `--secret=${SECRET}`, "--a-long-option", `https://hook.example/${SECRET}`],
      env: [{ name: "KEY", value: `-----BEGIN\n${SECRET}-key\n-----END` }],
    },
  );
  const rest = "--secret=[secret] --a-long-option [secret] [secret]";
  await expect(token()).rejects.toThrow(`failed: open [secret]/device ${rest}`);
  expect(shown).toEqual([`login: open ${issuer}/device ${rest}`]);
});

describe("standard error", () => {
  beforeEach(() => jest.useFakeTimers());
  afterEach(() => jest.useRealTimers());

  function relayed(chunks: string[], secrets: string[] = []): string {
    const shown: string[] = [];
    const relay = new StderrRelay("p", secrets, (lines) => shown.push(lines));
    for (const chunk of chunks) {
      relay.write(chunk);
      jest.runAllTimers();
    }
    relay.end();
    return shown.join("\n");
  }

  test.each([SECRET, `${SECRET}\n${SECRET}`])("hides %j wherever a pause splits it", (secret) => {
    for (let at = 0; at <= secret.length; at++) {
      const shown = relayed([`a ${secret.slice(0, at)}`, `${secret.slice(at)} b\n`], [secret]);
      expect(shown).toContain("[secret]");
      expect(shown).not.toMatch(/hunt|ter2/);
    }
  });

  test("loses and repeats nothing that only starts like a secret", () => {
    expect(relayed(["code: 12h", "!\n"], [SECRET])).toBe("p: code: 12h\np: !");
    expect(relayed(["a hunter"], [SECRET])).toBe("p: a \np: hunter");
  });

  test("cannot control a terminal or a CI log", () => {
    const text = "\u001b[2J\u001b[31mred\u001b]0;title\u0007\u202e\b\r::error::x ##[group] <{%fg 1%}>\n";
    expect(relayed([text])).toBe("p: red\np: ::error::x ## [group] <{ %fg 1%}>");
  });
});

test("a program that the plugin leaves running does not delay the login", async () => {
  const { token, path } = pluginWith(`
    const browser = "setInterval(() => fs.existsSync('kubeconfig') && !fs.existsSync('close') || process.exit(), 50)";
    require("node:child_process").spawn(process.execPath, ["-e", browser], { stdio: ["ignore", "ignore", 2] }).unref();
    ${print('{ token: "t" }')}`);
  try {
    expect(await token()).toBe("t");
  } finally {
    writeFileSync(path("close"), "");
  }
});

describe("a plugin runs", () => {
  const counting = (expiry: string) => `fs.appendFileSync("runs", "x");
    ${print(`{ token: fs.readFileSync("runs", "utf8"), expirationTimestamp: ${expiry} }`)}`;

  test("again when its credential expires", async () => {
    const { token } = pluginWith(counting("new Date(Date.now() + 2000)"));
    expect([await token(), await token()]).toEqual(["x", "x"]);
    await sleep(2100);
    expect(await token()).toBe("xx");
  });

  test("once if its clock is behind", async () => {
    const { token } = pluginWith(counting("new Date(1000)"));
    expect([await token(), await token()]).toEqual(["x", "x"]);
  });

  test("once for connections that need it together", async () => {
    const { another, path } = pluginWith(counting("undefined"));
    await Promise.all([another().current(), another().current()]);
    expect(readFileSync(path("runs"), "utf8")).toBe("x");
  });
});

test.each<[string, object, RegExp]>([
  [print("{}"), {}, /neither a token nor a client certificate/],
  [print(`{ clientKeyData: "${SECRET}" }`), {}, /not both/],
  ["console.log(null)", {}, /did not print an ExecCredential/],
  [`${print(`{ token: "${SECRET}" }`)} process.exitCode = 1`, {}, /an error and no message/],
  ["", { command: "" }, /has no command/],
  ["", { command: "./kubeconfig" }, /could not be started \(EACCES\)/],
  ["", { args: [`${SECRET}\0`] }, /could not be started/],
])("failure %# gives its cause, and no credential", async (script, exec, message) => {
  const { token, shown } = pluginWith(script, exec);
  const failure = token();
  await expect(failure).rejects.toThrow(message);
  await expect(failure).rejects.not.toThrow("hunter2");
  expect(shown).toEqual([]);
});

test("a login that nobody finishes is stopped, and the error repeats its prompt", async () => {
  const script = `console.error("Enter WXYZ"); setInterval(() => {}, 1000)`;
  const { token } = pluginWith(script, {}, 1000);
  await expect(token()).rejects.toThrow("did not finish in 4 s. Enter WXYZ");
});

import path from "node:path";
import { run, waitFor } from "../../../dev/process";
import { linkDependencies } from "../../../dev/transpile";
import { check, CheckError, formatReport, watch, type WatchEvent } from "../../../sdk/api";
import { testCluster } from "../../support/cluster";
import { FaultProxy, status } from "../../support/fault-proxy";
import { packageDirectory, tempDirectory } from "../../support/files";
import { configMap, manifestFile } from "../cli/support";

const PASSWORD = "correct-horse-battery";
const cluster = testCluster();

async function deployed() {
  const namespace = await cluster.namespace("library-watch");
  const app = configMap(namespace, "app");
  const metadata = { namespace, name: "login" };
  const secret = { apiVersion: "v1", kind: "Secret", metadata, stringData: { password: PASSWORD } };
  await Promise.all([app, secret].map((object) => cluster.create(object)));
  const cwd = path.dirname(manifestFile(app, secret));
  return { app, options: { cwd, filename: "app.yaml", kubeconfig: cluster.kubeconfig } };
}

test("an edit and its end are events, and the report is what check() gives", async () => {
  const { app, options } = await deployed();
  const watching = watch(options);
  expect(watching.report()).toMatchObject({ ok: false, exitCode: 2 });
  expect(formatReport(watching.report())).toContain("The first pass is not over.");

  const events: WatchEvent[] = [];
  for await (const event of watching) {
    events.push(event);
    expect({ ...watching.report(), warnings: [] }).toStrictEqual(await check(options));
    expect(watching.health()).toEqual({ isReady: true, problems: [] });
    if (event.event === "resolved") break;
    await cluster.patch(app, { data: { url: event.event === "ready" ? `db://${PASSWORD}` : null } });
  }
  expect(events).toMatchObject([
    { event: "ready", summary: { clean: 2 } },
    { event: "drift", object: { file: "app.yaml", drift: [{ path: "data.url", live: "db://[secret]" }] } },
    { event: "resolved", object: { name: "app", status: "clean" } },
  ]);
  expect(watching.report()).toMatchObject({ ok: false, exitCode: 2 });
});

test("a watch that cannot see is not ok, and an abort ends its loop", async () => {
  const { options } = await deployed();
  const proxy = await FaultProxy.start(cluster.kubeconfig);
  try {
    proxy.inject(/configmaps/, status(403, "Forbidden"));
    const controller = new AbortController();
    const watching = watch({ ...options, kubeconfig: proxy.kubeconfig(), signal: controller.signal });
    const events: WatchEvent[] = [];
    const loop = (async () => {
      for await (const event of watching) events.push(event);
    })();
    await waitFor("an error", () => events.some(({ event }) => event === "error"), 30);
    expect(watching.health().problems.join()).toContain("injected Forbidden");
    expect(watching.report()).toMatchObject({ ok: false, exitCode: 2 });
    controller.abort(new Error("Enough."));
    await loop;
  } finally {
    await proxy.stop();
  }
});

test("the loop throws for a source that cannot be read", async () => {
  const events = watch({ filename: "absent.yaml", cwd: tempDirectory() })[Symbol.asyncIterator]();
  await expect(events.next()).rejects.toThrow(CheckError);
});

test("a program that stops listening while it waits for an event ends by itself, and prints nothing", async () => {
  const { options } = await deployed();
  const program = `
    const events = require("pulumi-plumbline/check").watch(JSON.parse(process.argv[2]))[Symbol.asyncIterator]();
    events.next().then(async ({ value }) => {
      const [waiting] = await Promise.all([events.next(), events.return()]);
      console.log(value.event, waiting.done);
    });`;
  const cwd = tempDirectory({ "main.js": program });
  linkDependencies(cwd, packageDirectory());
  const args = ["main.js", JSON.stringify({ ...options, undeclared: true })];
  const { code, text } = await run(process.execPath, args, { cwd, signal: AbortSignal.timeout(60_000) });
  expect({ code, text }).toEqual({ code: 0, text: "ready true\n" });
});

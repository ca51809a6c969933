import { readdirSync, readFileSync } from "node:fs";
import { get } from "node:http";
import path from "node:path";
import { PassThrough, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import Ajv from "ajv";
import { waitFor } from "../../../dev/process";
import reportSchema from "../../../schema/report.schema.json";
import type { ReportedObject } from "../../../sdk/check/target";
import { run } from "../../../sdk/cli/run";
import { isOwnHost, parseAddress } from "../../../sdk/outlets/address";
import { countByStatus } from "../../../sdk/report/report";
import type { WatchEvent } from "../../../sdk/watch/events";
import { startWatcher } from "../../../sdk/watch/watcher";
import { tempDirectory } from "../../support/files";
import { startReceiver } from "../../support/receiver";
import { clean, drift, drifted, time } from "./support";

jest.mock("../../../sdk/watch/watcher", () => ({ startWatcher: jest.fn() }));

const isReport = new Ajv().compile(reportSchema);
const running: (() => Promise<unknown>)[] = [];
afterEach(() => Promise.all(running.splice(0).map((stop) => stop())));

/** The command, over a watcher that the test plays. */
function watch(line: string, env: Record<string, string> = {}) {
  const events = new PassThrough({ objectMode: true });
  const state = { isReady: false, problems: [] as string[], objects: [] as ReportedObject[], looks: 0 };
  const inherited: NodeJS.ProcessEnv = {};
  jest.mocked(startWatcher).mockReset();
  jest.mocked(startWatcher).mockImplementation(async (_, { signal }) => {
    Object.assign(inherited, process.env);
    signal!.addEventListener("abort", () => events.end());
    const objects = () => (state.looks++, state.objects);
    return { health: () => state, objects, [Symbol.asyncIterator]: () => events[Symbol.asyncIterator]() };
  });
  const output = { stdout: "", stderr: "" };
  const controller = new AbortController();
  Object.assign(process.env, env);
  const code = run(["watch", ...line.split(" ")], {
    print: (text) => (output.stdout += text),
    tell: (text) => (output.stderr += text),
    progress: () => undefined,
    input: () => Readable.from([]),
    color: false,
    stopSignal: () => controller.signal,
  });
  delete process.env.PLUMBLINE_WEBHOOK_FORMAT;
  const stop = () => (controller.abort(), code);
  running.push(stop);
  const emit = async (event: WatchEvent) => {
    const before = output.stdout;
    events.write(event);
    await waitFor("the event", () => output.stdout !== before);
  };
  const ready = (...objects: ReportedObject[]) => {
    Object.assign(state, { isReady: true, objects });
    return emit({ event: "ready", time, summary: countByStatus(objects) });
  };
  const url = () => waitFor("the address", () => /Listening on (\S+)/.exec(output.stderr)?.[1]);
  const page = async (name: string, headers = {}) => {
    const address = (await url()) + name;
    const response = await new Promise<any>((resolve) => get(address, { headers, agent: false }, resolve));
    return { status: response.statusCode, body: await text(response) };
  };
  return { state, output, code, stop, emit, ready, url, page, inherited };
}

test.each([
  ["9090", "127.0.0.1", 9090],
  [":0", "127.0.0.1", 0],
  ["0.0.0.0:80", "0.0.0.0", 80],
  ["localhost:80", "localhost", 80],
  ["[::1]:80", "::1", 80],
])("--listen %s", (address, host, port) => expect(parseAddress(address)).toEqual({ host, port }));

test.each([
  ["localhost:9090", true],
  ["LOCALHOST.", true],
  ["127.0.0.1:1", true],
  ["[::1]:9090", true],
  ["[::1]", true],
  ["named:9090", true],
  ["page.example.com:9090", false],
  ["127.0.0.1.example.com", false],
  ["localhost.example.com", false],
])("on loopback, the Host %s is allowed: %s", (header, isAllowed) => {
  expect(isOwnHost(header, { host: "named", port: 9090 })).toBe(isAllowed);
});

test.each<[string, string, Record<string, string>?]>([
  ["--listen 65536", '--listen does not take "65536"'],
  ["--listen localhost", "Give a port"],
  ["--listen ::1:80", "[::1]:9090"],
  ["--listen [web]:80", "Give a port"],
  ["-o json", "-o json=FILE"],
  ["-o ndjsno", 'Did you mean "ndjson"?'],
  ["-o fix=fix.ts", "plumbline diff -o fix"],
  ["-o ndjson=events", "-o ndjson >> events"],
  ["--webhook-format slack", "needs a URL"],
  ["--webhook-format https://example.com/T0KEN", "does not take that value"],
  ["--explain", 'Did you mean "cloudevents"?', { PLUMBLINE_WEBHOOK_FORMAT: "cloudevent" }],
  ["--explain", "is not a URL", { PLUMBLINE_WEBHOOK_URL: "example.com/T0KEN" }],
  ["--explain", "Write it as %25", { PLUMBLINE_WEBHOOK_URL: "http://u:x%zz@127.0.0.1/T0KEN" }],
  ["--explain", "is not a URL", { PLUMBLINE_WEBHOOK_URL: "ftp://example.com/T0KEN" }],
])("%s is refused before anything starts: %s", async (line, message, env = {}) => {
  const { code, output } = watch(`-f app.yaml ${line}`, env);
  expect(await code).toBe(2);
  expect(output).toEqual({ stdout: "", stderr: expect.stringContaining(message) });
  expect(output.stderr).not.toContain("T0KEN");
  expect(startWatcher).not.toHaveBeenCalled();
});

test("all bad flags are told at once", async () => {
  const { code, output } = watch("--listen x -o sarif");
  expect(await code).toBe(2);
  expect(output.stderr).toMatch(/Nothing to check.*\n.*sarif=FILE.*\n.*--listen/);
});

test("a port that is in use is an error", async () => {
  const { port } = new URL(await watch("-f app.yaml --listen 0").url());
  const { code, output } = watch(`-f app.yaml --listen ${port}`);
  expect(await code).toBe(2);
  expect(output.stderr).toContain(`Cannot listen on 127.0.0.1:${port}: the port is in use`);
});

test("no page looks clean before the first pass or while the watcher is blind", async () => {
  const { state, page, ready, emit } = watch("-f app.yaml --name prod --listen 0");
  const expectDoubt = async (reason: string) => {
    expect(await page("/healthz")).toEqual({ status: 503, body: `${reason}\n` });
    expect((await page("/livez")).status).toBe(200);
    const [report, metrics] = [await page("/report"), await page("/metrics")];
    expect([report.status, metrics.status]).toEqual([503, 200]);
    expect(isReport(JSON.parse(report.body))).toBe(true);
    expect(JSON.parse(report.body).objects[0]).toMatchObject({ kind: "Watcher", status: "error", error: reason });
    expect(metrics.body).toContain('plumbline_check_success{source="prod"} 0');
    expect(metrics.body).toContain('plumbline_watch_healthy{source="prod"} 0');
    expect(metrics.body).not.toMatch(/^plumbline_objects\S* 0$/m);
  };
  await expectDoubt("The first pass is not over.");

  await ready(clean("a"));
  expect(await page("/healthz?verbose")).toEqual({ status: 200, body: "ok\n" });
  expect((await page("/metrics")).body).toContain('plumbline_objects{source="prod",status="drifted"} 0');
  expect((await page("/metrics")).body).toContain('plumbline_check_success{source="prod"} 1');

  state.objects = [drifted("a")];
  await emit(drift("a"));
  for (const name of ["/", "/report", "/report.json"])
    expect(JSON.parse((await page(name)).body)).toMatchObject({ summary: { drifted: 1 }, objects: [drifted("a")] });
  expect((await page("/metrics")).body).toContain('plumbline_watch_events_total{source="prod",event="drift"} 1');
  expect(await page("/report", { Host: "page.example.com" })).toMatchObject({ status: 403 });
  expect(await page("/absent")).toMatchObject({ status: 404 });

  // Even before its event is out.
  state.problems = ["The cluster is out of reach."];
  await expectDoubt("The cluster is out of reach.");
});

test("the series of objects are bounded, the worst first, and a probe looks at no object", async () => {
  const { state, page, ready } = watch("-f app.yaml --listen 0");
  const errors = Array.from({ length: 3000 }, (_, index) => ({ ...clean(`a${index}`), status: "error" as const }));
  await ready(...errors, drifted("z"));
  const { body } = await page("/metrics");
  expect(body.match(/^plumbline_object_findings/gm)).toHaveLength(1000);
  expect(body).toContain('name="z",status="drifted"} 1');
  expect(body).toContain('plumbline_objects{source="app.yaml",status="error"} 3000');
  expect(body).toContain('plumbline_watch_unlisted_objects{source="app.yaml"} 2001');
  state.looks = 0;
  state.problems = ["Lost."];
  await page("/healthz");
  expect(state.looks).toBe(0);
});

test("files are kept current, and are not clean once the watcher has stopped", async () => {
  const directory = tempDirectory();
  const formats = ["json", "junit", "markdown", "prometheus", "sarif", "text"];
  const read = (format: string) => readFileSync(path.join(directory, format), "utf8");
  const { ready, stop } = watch(`-f app.yaml ${formats.map((it) => `-o ${it}=${path.join(directory, it)}`).join(" ")}`);
  await waitFor("the first report", () => read("text").includes("The first pass is not over."));
  await ready(clean("a"));
  await waitFor("a clean report", () => read("text") === "1 object: 1 clean.\n");
  expect(await stop()).toBe(0);
  expect(formats.filter((format) => !read(format).includes("The watcher has stopped."))).toEqual(["prometheus"]);
  expect(read("prometheus")).toContain('plumbline_check_success{source="app.yaml"} 0');
  expect(readdirSync(directory).sort()).toEqual(formats);
});

test("a file that cannot be written is an error", async () => {
  const { code, output } = watch(`-f app.yaml -o json=${tempDirectory()}/absent/drift.json`);
  expect(await code).toBe(2);
  expect(output.stderr).toMatch(/Cannot write .*drift.json: ENOENT/);
});

test("a failing webhook shows, its URL shows nowhere, and a stop delivers what waits", async () => {
  const receiver = await startReceiver();
  running.push(async () => receiver.stop());
  receiver.answer = (response) => response.writeHead(503).end(receiver.url);
  const env = { PLUMBLINE_WEBHOOK_URL: `${receiver.url}\n`, PLUMBLINE_WEBHOOK_FORMAT: "cloudevents" };
  const { output, page, ready, emit, stop, inherited } = watch("-f app.yaml -o ndjson --listen 0", env);
  await ready(drifted("a", receiver.url));
  await emit(drift("a", receiver.url));
  await waitFor("the failure", () => output.stderr.includes("Cannot post to the webhook: HTTP 503"));
  const pages = [await page("/metrics"), await page("/report"), await page("/healthz")];
  expect(pages.map(({ status }) => status)).toEqual([200, 200, 200]);
  expect(pages[0]!.body).toContain('plumbline_webhook_healthy{source="app.yaml"} 0');
  expect(pages[0]!.body).toContain('plumbline_watch_waiting_events{source="app.yaml",outlet="webhook"} 2');

  receiver.answer = (response) => response.end();
  expect(await stop()).toBe(0);
  const printed = output.stdout.trim().split("\n");
  expect(receiver.accepted.map(({ body }) => JSON.stringify(JSON.parse(body).data))).toEqual(printed);
  expect(receiver.accepted[0]!.headers["content-type"]).toBe("application/cloudevents+json; charset=utf-8");
  expect(JSON.stringify([output, pages, inherited])).not.toContain("T0KEN");
});

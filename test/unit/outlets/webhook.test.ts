import dns from "node:dns";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import fc from "fast-check";
import { Backlog } from "../../../sdk/outlets/backlog";
import { cloudEventsFormat } from "../../../sdk/outlets/webhook/cloud-events";
import { postTo, type Outcome, type Post } from "../../../sdk/outlets/webhook/post";
import { Webhook } from "../../../sdk/outlets/webhook/webhook";
import { startReceiver } from "../../support/receiver";
import { drift } from "./support";

const OK: Outcome = { status: 200 };
const DEAD: Outcome = { failure: "ECONNREFUSED" };
const failed = (status: number, retryAfter?: string): Outcome => ({ status, retryAfter, failure: `HTTP ${status}` });

describe("on a simulated clock", () => {
  beforeEach(() => void jest.useFakeTimers());
  afterEach(() => void jest.useRealTimers());

  function webhookWith(answer: (body: string) => Outcome | "hang", backlog?: Backlog) {
    const requests: { at: number; body: string; outcome: Outcome }[] = [];
    const post: Post = async (body, _, signal) => {
      const outcome = answer(body);
      if (outcome === "hang") return new Promise((resolve) => signal.addEventListener("abort", () => resolve(DEAD)));
      requests.push({ at: Date.now(), body, outcome });
      return outcome;
    };
    const log = jest.fn();
    const webhook = new Webhook(cloudEventsFormat("prod", true), post, log, backlog);
    const accepted = () => requests.filter((it) => it.outcome === OK).flatMap((it) => JSON.parse(it.body));
    const values = () => accepted().map(({ data }) => data.message ?? data.object.drift[0].live);
    return { webhook, requests, values, logged: () => log.mock.calls.map((call) => call.join(": ")) };
  }

  test("whatever fails, each event arrives once and in order, and no request comes too soon", async () => {
    const outcomes = fc.constantFrom(OK, OK, DEAD, failed(500), failed(404), failed(302), failed(429, "90"));
    const gaps = fc.array(fc.constantFrom(0, 0, 100, 900, 5000), { minLength: 1, maxLength: 30 });
    const holds = fc.asyncProperty(fc.array(outcomes, { maxLength: 12 }), gaps, async (script, pauses) => {
      const left = [...script];
      const { webhook, requests, values } = webhookWith(() => left.shift() ?? OK);
      for (const [index, ms] of pauses.entries()) {
        webhook.send(drift("a", index));
        if (ms > 0) await jest.advanceTimersByTimeAsync(ms);
      }
      await jest.runAllTimersAsync();
      expect(values()).toEqual([...pauses.keys()]);
      for (const [index, next] of requests.slice(1).entries()) {
        const { at, body, outcome } = requests[index]!;
        expect(next.at - at).toBeGreaterThanOrEqual(Number(outcome.retryAfter ?? 1) * 1000);
        if (outcome !== OK) expect(next.body).toBe(body);
      }
      const failures = requests.filter((it) => it.outcome !== OK).length;
      expect(webhook).toMatchObject({ failures, delivered: pauses.length, waiting: 0, isFailing: false });
    });
    await fc.assert(holds, { seed: 1, numRuns: 30 });
  });

  test("a burst goes in few requests, each within the limit", async () => {
    const { webhook, requests, values } = webhookWith(() => OK);
    for (let index = 0; index < 300; index++) webhook.send(drift(`a${index}`));
    await jest.runAllTimersAsync();
    expect(values()).toHaveLength(300);
    expect(requests.map(({ body }) => body.length <= 64_000)).toEqual([true, true, true]);
  });

  test("an hour's outage is told once, is retried slowly, and ends with what was skipped and the last edit", async () => {
    let outcome = DEAD;
    const { webhook, requests, values, logged } = webhookWith(() => outcome, new Backlog({ history: 0, total: 1e6 }));
    for (let minute = 0; minute < 60; minute++) {
      webhook.send(drift("a", minute));
      await jest.advanceTimersByTimeAsync(60_000);
    }
    expect(requests.length).toBeLessThan(170);
    expect(logged()).toEqual([expect.stringContaining("warning: Cannot post to the webhook: ECONNREFUSED")]);
    outcome = OK;
    await jest.runAllTimersAsync();
    expect(values()).toEqual([0, expect.stringContaining("skipped 58 events"), 59]);
  });

  test("an event that is refused does not take its batch with it, or hold up the rest", async () => {
    const { webhook, values, logged } = webhookWith((body) => (body.includes("poison") ? failed(400) : OK));
    for (const value of ["1", "2", "poison", "3", "4"]) webhook.send(drift("a", value));
    await jest.runAllTimersAsync();
    webhook.send(drift("a", "5"));
    await jest.runAllTimersAsync();
    expect(values()).toEqual(["1", "2", "3", "4", expect.stringContaining("dropped 1 event"), "5"]);
    expect(logged()).toContain("error: The webhook keeps refusing an event (HTTP 400), so it is dropped.");
  });

  test.each<[Outcome | "hang", number]>([
    [OK, 1],
    [DEAD, 0],
    [failed(429, "600"), 0],
    ["hang", 0],
  ])("with the answer %j, it closes within 3 s, leaves no timer, and has delivered %d", async (outcome, count) => {
    const { webhook, values, logged } = webhookWith(() => outcome);
    webhook.send(drift("a"));
    const closed = jest.fn();
    void webhook.close().then(closed);
    await jest.advanceTimersByTimeAsync(3010);
    expect([closed.mock.calls.length, jest.getTimerCount(), values().length]).toEqual([1, 0, count]);
    expect(logged().includes("warning: The webhook did not get the last 1 event.")).toBe(count === 0);
  });
});

test("a request follows no redirect, has a time limit, and fails without a word of the URL", async () => {
  const receiver = await startReceiver();
  const url = new URL(receiver.url.replace("//", "//user:T0KEN@"));
  const post = (limit?: number) => postTo(url, limit)("{}", "application/json", new AbortController().signal);
  try {
    expect(await post()).toEqual({ status: 200 });
    expect(receiver.requests[0]!.headers).toMatchObject({ authorization: `Basic ${btoa("user:T0KEN")}` });
    expect(receiver.requests[0]!.headers["content-length"]).toBe("2");
    receiver.answer = (response) => response.writeHead(307, { Location: `${receiver.url}&next` }).end(receiver.url);
    expect(await post()).toEqual({ status: 307, failure: "HTTP 307, a redirect, which is not followed" });
    expect(receiver.requests).toHaveLength(2);
    receiver.answer = (response) => response.writeHead(200).write("a body that never ends");
    expect(await post()).toEqual({ status: 200 });
    receiver.answer = () => undefined;
    expect(await post(50)).toEqual({ failure: "no answer in 0.05 s" });
    receiver.answer = (response) => response.destroy();
    expect(await post()).toEqual({ failure: "ECONNRESET" });
  } finally {
    receiver.stop();
  }
});

test("a SOCKS proxy resolves the receiver's name, which the watcher may not be able to", async () => {
  const receiver = await startReceiver();
  let asked = "";
  // Whatever it is asked for, it leads to the receiver.
  const proxy = createServer(async (socket) => {
    await once(socket, "data");
    socket.write(Buffer.from([5, 0]));
    asked = String(await once(socket, "data"));
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    socket.pipe(connect(Number(new URL(receiver.url).port), "127.0.0.1")).pipe(socket);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  jest.spyOn(dns, "lookup").mockImplementation(() => {
    throw Object.assign(new Error(), { code: "ENOTFOUND" });
  });
  jest.replaceProperty(process, "env", { HTTP_PROXY: `socks5://127.0.0.1:${(proxy.address() as AddressInfo).port}` });
  try {
    const post = postTo(new URL("http://hooks.invalid/"));
    expect(await post("{}", "application/json", new AbortController().signal)).toEqual({ status: 200 });
    expect(asked).toContain("hooks.invalid");
  } finally {
    jest.restoreAllMocks();
    receiver.stop();
    proxy.close();
  }
});

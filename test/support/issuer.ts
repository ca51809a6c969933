import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** An unsigned ID token that expires in this many seconds. */
export function idToken(seconds: number, subject = "someone"): string {
  const parts = [{ alg: "none" }, { sub: subject, exp: Math.floor(Date.now() / 1000) + seconds }, {}];
  return parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
}

/** An OpenID Connect issuer on loopback, whose refresh tokens are each good for one use. */
export class Issuer {
  /** The ID tokens that it has issued. */
  readonly issued: string[] = [];
  refreshToken = "hunter2-refresh-0";
  secretIn: "header" | "form" = "header";
  sendsIdToken = true;
  /** Runs when a refresh arrives, before it is answered. */
  onRefresh?: () => void;
  private readonly server: http.Server;

  constructor(private readonly tls?: https.ServerOptions) {
    const serve: http.RequestListener = (request, response) => void this.serve(request, response);
    this.server = tls ? https.createServer(tls, serve) : http.createServer(serve);
  }

  async start(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return this;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  get url(): string {
    return `${this.tls ? "https" : "http"}://127.0.0.1:${(this.server.address() as AddressInfo).port}/realm`;
  }

  /** A kubeconfig's user whose ID token has expired. */
  user(changes: object = {}): object {
    const client = { "idp-issuer-url": `${this.url}/`, "client-id": "cli", "client-secret": "hunter2+/" };
    const config = { ...client, "id-token": idToken(-60), "refresh-token": this.refreshToken, ...changes };
    return { "auth-provider": { name: "oidc", config } };
  }

  private async serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<unknown> {
    const answer = (status: number, body: object) =>
      response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
    if (request.url === "/realm/.well-known/openid-configuration") {
      return answer(200, { issuer: this.url, token_endpoint: `${this.url}/token` });
    }
    if (request.url !== "/realm/token") return answer(404, {});
    const form = new URLSearchParams(await text(request));
    this.onRefresh?.();
    const known =
      this.secretIn === "header"
        ? request.headers.authorization === `Basic ${btoa("cli:hunter2%2B%2F")}`
        : form.get("client_id") === "cli" && form.get("client_secret") === "hunter2+/";
    if (form.get("grant_type") !== "refresh_token" || form.get("refresh_token") !== this.refreshToken) {
      return answer(400, { error: "invalid_grant", error_description: form.get("refresh_token") });
    }
    if (!known) return answer(401, { error: "invalid_client" });
    const token = idToken(3600, `refresh ${this.issued.length}`);
    this.refreshToken = `hunter2-refresh-${this.issued.push(token)}`;
    const tokens = { access_token: "unused", token_type: "Bearer", refresh_token: this.refreshToken };
    return answer(200, { ...tokens, ...(this.sendsIdToken && { id_token: token }) });
  }
}

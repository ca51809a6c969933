import fc from "fast-check";
import YAML from "js-yaml";
import { shareMarked, shareSecrets } from "../../../sdk/secrets/collect";
import { SecretSet } from "../../../sdk/secrets/secret-set";
import { leaksOf, pastes } from "../../support/secret-pastes";

test("a pasted secret is masked, whole or in part and in any usual encoding", () => {
  fc.assert(
    fc.property(pastes, (paste) => {
      const shared = new SecretSet();
      const data = { [paste.name]: Buffer.from(paste.secret).toString("base64") };
      shareSecrets(shared, { object: { apiVersion: "v1", kind: "Secret", metadata: {}, data } });
      expect(leaksOf(paste, paste.text)).not.toEqual([]);
      expect(leaksOf(paste, shared.mask(paste.text))).toEqual([]);
    }),
    { seed: 14, numRuns: 1000 },
  );
});

test("text without a secret is left as it is", () => {
  fc.assert(
    fc.property(pastes, pastes, (known, other) => {
      const text = `${other.encoded.slice(-12)} nginx:1.27 %20 \\n &amp; aGVsbG8gd29ybGQ= 0123456789abcdef`;
      fc.pre(known.name !== other.name);
      expect(new SecretSet([known.secret]).mask(text)).toBe(text);
    }),
    { seed: 14, numRuns: 200 },
  );
});

test.each([
  ["a long secret anywhere", "hunter2", "xhunter2x", "x[secret]x"],
  [
    "a medium one as a word",
    "admin",
    "admin, cluster-admin, administrator",
    "[secret], cluster-[secret], administrator",
  ],
  ["digits beside letters", "4711", "pin4711 47110", "pin[secret] 47110"],
  ["a short one where it stands alone", "v1", 'v1 "v1" app:v1.2 dev1', '[secret] "[secret]" app:v1.2 dev1'],
  ["a short one in base64", "pw1", "cHcx", "[secret]"],
  ["only the escaped stretch", "a b!c-d", "x=%20&y=a%20b%21c-d&z=%20", "x=%20&y=[secret]&z=%20"],
  ["overlapping matches as one", "abababab", "-ababababab-", "-[secret]-"],
  ["a URL's short password", "amqp://app:pw123@mq", "pw123 app mq", "[secret] app mq"],
  ["a connection string's", "Server=db;User Id=sa;Password=S3cret!;", "S3cret! sa", "[secret] sa"],
  ["a setting after a space", "port 6379\nrequirepass opensesame\n", "-a opensesame -p 6379", "-a [secret] -p 6379"],
  ["an XML element", "<server><password>opensesame</password></server>", "opensesame", "[secret]"],
  [
    "no switch, word or address",
    "AUTH=true\nENV=production\nHOST=db.example.com\n",
    "true production db.example.com",
    "true production db.example.com",
  ],
  [
    "a URL's token, and not its path",
    "https://hooks.example.com/services/T01AB2C3D/B04EF5G6H/x9Yz8Wv7Ut6Sr5Qp4On3Ml2K",
    "example.com/services x9Yz8Wv7Ut6Sr5Qp4On3Ml2K",
    "example.com/services [secret]",
  ],
  ["no part of a name", "allowPrivilegeEscalation", "PrivilegeEscalation", "PrivilegeEscalation"],
])("masks %s", (_, secret, text, expected) => {
  expect(new SecretSet([secret]).mask(text)).toBe(expected);
});

test("a secret that is added later is masked from then on", () => {
  const secrets = new SecretSet(["first-secret"]);
  expect(secrets.mask("second-secret")).toBe("second-secret");
  secrets.add("second-secret");
  expect(secrets.mask("second-secret")).toBe("[secret]");
});

test.each([
  ["username", "shop", false],
  ["port", "5432", false],
  ["username", "shop-writer", true],
  ["password", "pw123", true],
  ["apiKey", "1234", true],
  ["password", "abc", false],
])("a Secret's %s of %j is masked in other objects: %s", (key, value, masked) => {
  const shared = new SecretSet();
  shareSecrets(shared, { object: { apiVersion: "v1", kind: "Secret", metadata: {}, stringData: { [key]: value } } });
  expect(shared.occursIn(`x=${value}`)).toBe(masked);
});

test("binary data is masked in base64 and in hex", () => {
  const bytes = Buffer.from("feedfeed00000002ff80c3280000000100", "hex");
  const shared = new SecretSet();
  shareSecrets(shared, {
    object: { apiVersion: "v1", kind: "Secret", metadata: {}, data: { jks: bytes.toString("base64") } },
  });
  expect(shared.mask(`${bytes.toString("base64")} ${bytes.toString("hex")}`)).toBe("[secret] [secret]");
});

test("of an object that is secret as a whole, the credentials are masked elsewhere", () => {
  const shared = new SecretSet();
  const values = {
    image: "example.com/shop:1.27",
    affinity: { topologyKey: "kubernetes.io/hostname" },
    billing: { apiKey: "opensesame", dsn: "postgres://shop:Hunter2@db/shop" },
  };
  shareMarked(shared, { values }, ["values"]);
  expect(shared.mask("example.com/shop:1.27 kubernetes.io/hostname opensesame Hunter2")).toBe(
    "example.com/shop:1.27 kubernetes.io/hostname [secret] [secret]",
  );
});

const KUBECONFIG = {
  apiVersion: "v1",
  "current-context": "prod-eu-west-1",
  contexts: [{ name: "prod-eu-west-1", context: { namespace: "team-payments" } }],
  users: [
    { name: "a", user: { token: "opensesame" } },
    { name: "b", user: { exec: { env: [{ name: "ACCESS", value: "x9Yz8Wv7Ut6Sr5Qp4On3Ml2K" }] } } },
  ],
};

test.each([YAML.dump(KUBECONFIG), JSON.stringify(KUBECONFIG)])(
  "of a kubeconfig, only the credentials %#",
  (kubeconfig) => {
    const shared = new SecretSet();
    shareMarked(shared, { kubeconfig }, ["kubeconfig"]);
    expect(shared.mask("apiVersion: v1 prod-eu-west-1 team-payments opensesame x9Yz8Wv7Ut6Sr5Qp4On3Ml2K")).toBe(
      "apiVersion: v1 prod-eu-west-1 team-payments [secret] [secret]",
    );
  },
);

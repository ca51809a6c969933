import fc from "fast-check";

/** A secret value, and one way in which a person pastes it, or a part of it, somewhere else. */
export interface Paste {
  /** The key or variable that has the secret. */
  name: string;
  secret: string;
  /** The secret or its part, encoded. */
  encoded: string;
  /** With other text around it. */
  text: string;
}

const ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const base64 = (text: string) => Buffer.from(text).toString("base64");

/** fast-check favours repeated characters, which no generated password has. */
const random = (length: number) =>
  fc
    .noBias(fc.array(fc.constantFrom(...ALPHANUMERIC), { minLength: length, maxLength: length }))
    .map((characters) => characters.join(""));
const symbols = fc.string({ unit: fc.constantFrom(..."!#$%&'()*+,/:;<=>?@[\\]^`{|}~\" é"), maxLength: 3 });
const password = fc.tuple(random(12), symbols, random(4)).map((parts) => parts.join(""));

const percent = (text: string) =>
  [...Buffer.from(text)].map((byte) => `%${byte.toString(16).padStart(2, "0")}`).join("");
const strictUri = (text: string) => encodeURIComponent(text).replace(/[!'()*~]/g, (it) => percent(it).toUpperCase());

/** Each gives a secret value, and the parts of it that are worth pasting alone. */
const SHAPES: ((password: string, token: string) => [name: string, secret: string, ...parts: string[]])[] = [
  (pw) => ["password", pw],
  (pw) => ["password", `${pw}\n`, pw],
  (pw) => [".env", `LOG_LEVEL=info\nDB_PASSWORD=${pw}\nexport OTHER=x\n`, pw, `DB_PASSWORD=${pw}`],
  (pw) => [".env", `HOST=db\r\nLICENCE=${JSON.stringify(pw)}\r\n`, pw],
  (pw) => ["url", `postgres://app:${strictUri(pw)}@db.shop.svc:5432/shop`, pw],
  (pw) => ["url", `https://api.example.com/v1?user=app&apikey=${strictUri(pw)}&x=1`, pw],
  (pw) => ["dsn", `app:${strictUri(pw)}@tcp(db:3306)/shop`, pw],
  (pw) => ["config.json", JSON.stringify({ db: { user: "app", password: pw } }), pw],
  (pw) => ["config.yaml", `db:\n  user: app\n  password: '${pw.replaceAll("'", "''")}'\n`, pw],
  (pw) => [
    ".dockerconfigjson",
    JSON.stringify({ auths: { "r.example": { auth: base64(`app:${pw.replaceAll("é", "")}`) } } }),
    pw.replaceAll("é", ""),
  ],
  (_, token) => ["token", token, token.slice(5, 25), token.slice(-16)],
  (_, token) => {
    const lines = token.match(/.{1,64}/g)!;
    const pem = ["-----BEGIN PRIVATE KEY-----", ...lines, "-----END PRIVATE KEY-----"].join("\n");
    return ["tls.key", `${pem}\n`, pem.replace(/^/gm, "    "), lines[1]!, lines.join("")];
  },
];

const ENCODINGS: ((text: string) => string)[] = [
  (text) => text,
  (text) => JSON.stringify(text),
  (text) => JSON.stringify(JSON.stringify(text)),
  (text) => JSON.stringify(text).replace(/[<>&é]/g, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`),
  (text) => `'${text.replaceAll("'", "'\\''")}'`,
  (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;").replaceAll("'", "&#39;"),
  encodeURIComponent,
  strictUri,
  percent,
  (text) => new URLSearchParams({ p: text }).toString(),
  base64,
  (text) => Buffer.from(text).toString("base64url"),
  (text) => base64(`${text}\n`).replace(/.{76}/g, "$&\n"),
  (text) => base64(`app:${text}`),
  (text) => base64(`admin:${text}`),
  (text) => base64(base64(text)),
  (text) => encodeURIComponent(base64(text)),
  (text) => Buffer.from(text).toString("hex"),
  (text) => Buffer.from(text).toString("hex").toUpperCase(),
];

const SURROUNDINGS: ((text: string) => string)[] = [
  (text) => text,
  (text) => `--login=${text} --verbose`,
  (text) => `redis://app:${text}@cache`,
  (text) => `first: 1\nlogin: ${text}\nlast: 2\n`,
];

export const pastes: fc.Arbitrary<Paste> = fc
  .noBias(
    fc.tuple(
      fc.constantFrom(...SHAPES),
      password,
      random(160),
      fc.nat(),
      fc.constantFrom(...ENCODINGS),
      fc.constantFrom(...SURROUNDINGS),
    ),
  )
  .map(([shape, pw, token, choice, encode, surround]) => {
    const [name, secret, ...parts] = shape(pw, token);
    const encoded = encode([secret, ...parts][choice % (parts.length + 1)]!);
    return { name, secret, encoded, text: surround(encoded) };
  });

/** The stretches of a paste that show in an output. Letters and digits alone, which no format escapes. */
export function leaksOf({ encoded }: Paste, output: string): string[] {
  const stretches = [...encoded.matchAll(/(?=([A-Za-z\d]{11}|(?:%[\da-f]{2}){8}))/g)].map(([, text]) => text!);
  if (stretches.length === 0) throw new Error(`No leak of ${encoded} could be seen.`);
  return stretches.filter((text) => output.includes(text));
}

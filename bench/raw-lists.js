// The floor: a Node process that lists the five kinds, parses the answers, and compares nothing.
const { readFileSync } = require("node:fs");
const https = require("node:https");
const { json } = require("node:stream/consumers");

const { clusters, users } = JSON.parse(readFileSync(process.env.KUBECONFIG, "utf8"));
const { server, "certificate-authority-data": ca } = clusters[0].cluster;
const options = { ca: Buffer.from(ca, "base64"), headers: { authorization: `Bearer ${users[0].user.token}` } };
const core = ["pods", "services", "configmaps", "serviceaccounts"].map((plural) => `/api/v1/${plural}`);

for (const path of ["/apis/apps/v1/deployments", ...core]) {
  https.get(server + path, options, async (response) => console.log((await json(response)).items.length));
}

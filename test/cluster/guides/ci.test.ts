import YAML from "js-yaml";
import { testCluster } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { followGuide, type Guide } from "../../support/guide";
import { documentedYaml } from "../cli/support";

const PROGRAM = `
import * as k8s from "@pulumi/kubernetes";
const labels = { app: "web" };
new k8s.apps.v1.Deployment("web", {
  metadata: { namespace: "shop", name: "web" },
  spec: {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: { containers: [{ name: "app", image: "web:1.4.0" }] } },
  },
});`;

/** Runs the check of each workflow as its runner would, with no other kubeconfig, and gives the two reports. */
async function runJobs(guide: Guide, code: number): Promise<{ summary: string; junit: string }> {
  const [github, gitlab] = [".github/workflows/drift.yml", ".gitlab-ci.yml"].map<any>((it) =>
    YAML.load(guide.read(it)),
  );
  const job = (variables: string, script: string) =>
    guide.sh(`(set -e; unset KUBECONFIG; export ${variables}\n${script}\n)`, code);
  await job(
    `READ_ONLY_KUBECONFIG="$(cat read-only.yaml)" RUNNER_TEMP=${tempDirectory()} GITHUB_STEP_SUMMARY=summary.md`,
    github.jobs.drift.steps.at(-1).run,
  );
  await job("READ_ONLY_KUBECONFIG=read-only.yaml", gitlab.drift.script.at(-1));
  return { summary: guide.read("summary.md"), junit: guide.read(gitlab.drift.artifacts.reports.junit) };
}

it("passes both jobs, tells of an edit, and then fails both, with credentials that cannot write", async () => {
  const guide = await followGuide("ci.md", {
    stack: true,
    files: { "index.ts": PROGRAM, "role.yaml": documentedYaml("kind: ClusterRole") },
    before: {
      "Make read-only credentials": (guide) => guide.sh("pulumi up --yes --skip-preview"),
      "Hear of an edit at once": async (guide) => {
        const { summary, junit } = await runJobs(guide, 0);
        expect(summary).toContain("1 clean");
        expect(junit).toMatch(/tests="1" failures="0"/);
      },
    },
  });

  const { summary, junit } = await runJobs(guide, 1);
  expect(summary).toContain("web:hotfix");
  expect(junit).toMatch(/tests="1" failures="1".*web:hotfix/s);

  const { users } = YAML.load(guide.read("read-only.yaml")) as any;
  expect(users).toEqual([{ name: "plumbline", user: { token: expect.any(String) } }]);
  expect(await guide.sh("kubectl delete deployment web -n shop --kubeconfig read-only.yaml", 1)).toContain("Forbidden");
  const { namespace } = guide;
  const { spec } = await testCluster().get({ apiVersion: "apps/v1", kind: "Deployment", namespace, name: "web" });
  expect(spec.template.spec.containers).toMatchObject([{ image: "web:hotfix" }]);
});

import { testCluster } from "../../support/cluster";
import { tempDirectory } from "../../support/files";
import { helmIn } from "../../support/helm";
import { asAdmin, reportOf } from "../cli/support";

const chart = {
  "Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
  "values.yaml": "color: blue\n",
  "templates/off.yaml": "{{- if .Values.off }}\nkind: Never\n{{- end }}\n",
  "templates/settings.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  labels:
    app: web
    app: web
  annotations:
data:
  color: {{ .Values.color }}
`,
  "templates/service.yaml": `apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports: [{port: 80, nodePort: null}]
`,
  "templates/hook.yaml": `apiVersion: v1
kind: ServiceAccount
metadata:
  name: setup
  annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}
`,
};

test("a release is checked against helm template, and Helm can upgrade it after a repair", async () => {
  const cluster = testCluster();
  const [namespace, directory] = [await cluster.namespace("helm"), tempDirectory(chart)];
  const program = await helmIn(namespace, 4);
  const helm = (verb: string, ...flags: string[]) => program(verb, "web", directory, ...flags);
  const source = ["-f", "-", "-n", namespace];
  const statuses = async (input: string) => Object.values((await reportOf(["diff", ...source], { input })).statuses);

  await helm("install");
  const [deployed, next] = [await helm("template"), await helm("template", "--set", "color=green")];
  expect(await statuses(deployed)).toEqual(["clean", "clean", "clean"]);
  expect(await statuses(next)).toEqual(["pending", "clean", "clean"]);

  await cluster.kubectl(["patch", "configmap", "settings", "-p", '{"data": {"color": "red"}}'], { namespace });
  expect(await statuses(deployed)).toEqual(["drifted", "clean", "clean"]);
  expect(await asAdmin(["repair", ...source, "--yes"], { input: deployed })).toMatchObject({ code: 0 });
  await helm("upgrade", "--set", "color=green");
  expect(await statuses(next)).toEqual(["clean", "clean", "clean"]);
}, 300_000);

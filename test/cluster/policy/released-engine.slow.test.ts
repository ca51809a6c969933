import { symlinkSync, unlinkSync } from "node:fs";
import path from "node:path";
import { RELEASES } from "../../../dev/releases/list";
import { succeeded } from "../../support/stack";
import { released, workingTree, type Version } from "../../upgrade/versions";
import { restrictedStack, sidecar } from "./secrets-program";

const program = `
plumbline.guard();
new plumbline.PolicyEngine("opa", { token: pw, policies: { p: pulumi.secret("package p # " + (config.get("note") ?? "")) } });
pulumi.runtime.registerStackTransformation((args) => args.name === "early" ? (${sidecar("app()")})(args) : undefined);
pod("early", { containers: [withPassword()] });
export const done = new Promise((resolve) => setTimeout(resolve, 2000)).then(() => {
  pulumi.runtime.registerResourceTransform((args) => args.name === "late" ? (${sidecar("app()")})(args) : undefined);
  pod("late", { containers: [app()] });
});`;

test.each(RELEASES)("an engine of $version shows its rules from its next change, and no sooner", async ({ commit }) => {
  const { stack, list } = await restrictedStack("", program);
  const install = ({ directory }: Version) => {
    const link = path.join(stack.directory, "node_modules", "pulumi-plumbline");
    unlinkSync(link);
    symlinkSync(directory, link);
  };
  const access = async () =>
    (await list("v1", "ConfigMap")).find(({ metadata }) => metadata.name === "opa").data["plumbline-access.rego"];
  const pods = async () => (await list("v1", "Pod")).map(({ metadata, spec }) => [metadata.uid, spec]);
  install(await released(commit));
  succeeded(await stack.up());
  const before = await pods();

  // The guard now sees the work of later transforms, which changes a fingerprint and replaces nothing.
  install(workingTree());
  expect(succeeded(await stack.up({ args: ["--refresh"] })).changes).toEqual({ "Pod late": "update" });
  expect(await pods()).toEqual(before);
  expect(await access()).not.toContain('"policies"');

  const config = { note: "changed" };
  succeeded(await stack.up({ config }));
  expect(await access()).toContain('input.path == ["v1", "policies"]');
  expect(succeeded(await stack.preview({ config })).changes).toEqual({});
});

import * as k8s from "@pulumi/kubernetes";
import { guard } from "../../../sdk/guard/guard";
import { underMocks } from "../../support/mocks";

afterEach(() => delete process.env.PLUMBLINE_MODE);

it("leaves a program under mocks as it is", async () => {
  const { objects } = await underMocks(() => {
    guard();
    new k8s.core.v1.ConfigMap("settings", { data: { mode: "live" } });
  });
  expect(objects).toEqual([{ apiVersion: "v1", kind: "ConfigMap", data: { mode: "live" } }]);
});

it("names every bad option at once", async () => {
  const options: any = { mode: "fix", ignore: [{ path: "spec.[" }], repairWriter: ["x"] };
  await expect(underMocks(() => guard(options))).rejects.toThrow(
    /guard\(\) has 3 problems(?=.*"fix")(?=.*ignore\[0\]\.path)(?=.*repairWriters)/s,
  );
});

it("refuses a misspelt PLUMBLINE_MODE, which would otherwise repair during an incident", async () => {
  process.env.PLUMBLINE_MODE = "wran";
  await expect(underMocks(() => guard())).rejects.toThrow('PLUMBLINE_MODE: "wran" is not valid');
});

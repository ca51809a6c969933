// npm run demo:picture [-- FILE]: plays the demo, and draws a part of it as docs/demo.svg.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { repository, script } from "../process";
import type { Line } from "./lines";
import { renderSvg } from "./svg";
import { playTour } from "./tour";

const TITLE = "Plumbline finds three changes that were made by hand";
const DESCRIPTION =
  "A terminal. kubectl scales a Deployment, labels a Pod and creates a RoleBinding. plumbline diff then reports the " +
  "replicas as drift in a Helm release, the label as drift in a Pulumi stack, and the RoleBinding as undeclared.";
const BLANK: Line = { kind: "output", text: "" };

script(async () => {
  const file = process.argv[2] ?? path.join(repository, "docs", "demo.svg");
  const lines = (await playTour(0)).flatMap((step) => [BLANK, ...step]).slice(1);
  writeFileSync(file, renderSvg({ title: TITLE, description: DESCRIPTION, lines }));
  console.log(`Wrote ${file}.`);
});

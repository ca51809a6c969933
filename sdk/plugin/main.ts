// Loaded for its effect: the SDK can then turn references to Kubernetes providers and resources back into objects.
import "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforePrintingErrors, dropUnprintableFrames } from "../pulumi/unhandled-errors";
import { componentProvider } from "./provider";

const packageFile = (...names: string[]) => readFileSync(join(__dirname, "..", "..", ...names), "utf8");
const { version } = JSON.parse(packageFile("package.json")) as { version: string };

beforePrintingErrors(dropUnprintableFrames, true);
void pulumi.provider.main(componentProvider(version, packageFile("schema", "schema.json")), process.argv.slice(2));

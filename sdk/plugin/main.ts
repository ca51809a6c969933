// Loaded for its effect: the SDK can then turn references to Kubernetes providers and resources back into objects.
import "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { componentProvider } from "./provider";

const packageFile = (...names: string[]) => readFileSync(join(__dirname, "..", "..", ...names), "utf8");
const { version } = JSON.parse(packageFile("package.json")) as { version: string };

// The guard names its hooks apart from those of a program that also uses the library.
process.env.PLUMBLINE_PLUGIN = "1";

void pulumi.provider.main(componentProvider(version, packageFile("schema", "schema.json")), process.argv.slice(2));

// Installs the cluster's programs and Pulumi ahead of time, and prints the folders to add to PATH.
import path from "node:path";
import { script } from "../process";
import { kubernetesPrograms } from "./conda";
import { pulumiTools } from "./pulumi";

script(async () => {
  const directories = [await kubernetesPrograms(), ...(await pulumiTools()).directories];
  console.log(directories.join(path.delimiter));
});

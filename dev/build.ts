// The last step of npm run build.
import path from "node:path";
import { bundleCommandLine } from "./bundle";
import { repository } from "./process";

bundleCommandLine(path.join(repository, "dist"));

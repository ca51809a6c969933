import { transformSync } from "@swc/core";
import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { bundleCommandLine } from "./bundle";
import { messageOf, repository } from "./process";

/** TypeScript as CommonJS, with no type check. Source that does not parse becomes a module that throws the reason. */
export function transpile(source: string, filename: string): string {
  try {
    return transformSync(source, {
      filename,
      swcrc: false,
      jsc: { parser: { syntax: "typescript" }, target: "es2022" },
      module: { type: "commonjs", ignoreDynamic: true },
    }).code;
  } catch (error) {
    return `throw new SyntaxError(${JSON.stringify(messageOf(error))});\n`;
  }
}

/** Copies a folder, with each TypeScript file turned into JavaScript. */
export function transpileFolder(from: string, to: string): void {
  mkdirSync(to, { recursive: true });
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
    if (entry.name === "node_modules" || entry.name.endsWith(".d.ts")) continue;
    if (entry.isDirectory()) transpileFolder(source, target);
    else if (!entry.name.endsWith(".ts")) copyFileSync(source, target);
    else writeFileSync(target.replace(/\.ts$/, ".js"), transpile(readFileSync(source, "utf8"), source));
  }
}

/** Lays the package out as it is published, but for its type declarations, in under a second. */
export function quickPackage(directory: string): void {
  transpileFolder(path.join(repository, "sdk"), path.join(directory, "dist"));
  bundleCommandLine(path.join(directory, "dist"));
  const manifest = readFileSync(path.join(repository, "package.json"), "utf8");
  writeFileSync(path.join(directory, "package.json"), manifest);
  const shipped = (JSON.parse(manifest) as { files: string[] }).files;
  for (const name of readdirSync(repository).filter((each) => each !== "dist" && shipped.includes(each))) {
    cpSync(path.join(repository, name), path.join(directory, name), { recursive: true });
  }
  symlinkSync(path.join(repository, "node_modules"), path.join(directory, "node_modules"));
}

/** Makes `pulumi-plumbline` and the Pulumi SDKs resolve from a project folder. */
export function linkDependencies(project: string, packageDirectory: string): void {
  const modules = path.join(project, "node_modules");
  mkdirSync(modules, { recursive: true });
  symlinkSync(packageDirectory, path.join(modules, "pulumi-plumbline"));
  symlinkSync(path.join(repository, "node_modules", "@pulumi"), path.join(modules, "@pulumi"));
}

export { guard, type GuardOptions } from "./guard/guard";
export type { DriftPolicy, IgnoreRule, Mode } from "./drift/policy";
export { OperatorApplication } from "./components/operator-application/operator-application";
export type * from "./components/operator-application/args";

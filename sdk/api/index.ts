// The whole of pulumi-plumbline/check. A type is here if and only if a public signature leads to it.
// Its declarations lead to none of Pulumi's or Node's, so they compile in a project that has neither.
export { check } from "./check";
export { watch } from "./watch";
export { formatReport, type FormatOptions } from "./format";
export { CheckError } from "./check-error";
export type * from "./options";
export type * from "./results";
export type { Change, Explained, Finding, Requester, Status } from "../drift/result";

/** The check could not be made, for a reason that the message gives: a bad option, say, or a file that is broken. */
export class CheckError extends Error {
  override readonly name = "CheckError";
}

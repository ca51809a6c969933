/** What a tool says of one case. */
export interface Answer {
  verdict: "clean" | "drift" | "error";
  /** For an error, what the tool printed. */
  message?: string;
}

/** One tool's answers, by the id of the case. */
export type Answers = Map<string, Answer>;

/** Every tool's answers, by the label of its row. */
export type Results = Record<string, Answers>;

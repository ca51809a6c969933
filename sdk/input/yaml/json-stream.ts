/** A part of a file, and the line on which it starts. */
export interface Segment {
  text: string;
  line: number;
}

/** Splits JSON objects that follow one another, as `jq` prints them and kubectl accepts. Other text stays whole. */
export function splitJsonStream(text: string): Segment[] {
  const whole = [{ text, line: 1 }];
  if (!/^\s*\{\s*"/.test(text)) return whole;
  const segments: Segment[] = [];
  let [depth, start, line, startLine] = [0, 0, 1, 1];
  let quoted = false;
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (character === "\n") line++;
    else if (quoted) {
      if (character === "\\") at++;
      else quoted = character !== '"';
    } else if (character === "{") {
      if (depth++ === 0) [start, startLine] = [at, line];
    } else if (depth === 0) {
      if (character.trim() !== "") return whole;
    } else if (character === '"') quoted = true;
    else if (character === "}" && --depth === 0) segments.push({ text: text.slice(start, at + 1), line: startLine });
  }
  return depth === 0 ? segments : [...segments, { text: text.slice(start), line: startLine }];
}

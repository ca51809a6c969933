import { followPage } from "../../support/guide";

const block = (language: string, body: string, marks?: string) =>
  `${marks ? `<!-- ${marks} -->\n\n` : ""}\`\`\`${language}\n${body}\n\`\`\`\n\n`;

const follow = (...blocks: string[]) => followPage(blocks.join(""), { namespace: "shop-1" });

it("runs commands in one shell, on the files that the page writes and changes", async () => {
  const guide = await follow(
    block("yaml", "a: 1\nb: shop", "file: sub/app.yaml"),
    block("diff", "-a: 1\n+a: 2", "file: sub/app.yaml"),
    block("sh", "export C=3\ncd sub\ncat >> app.yaml <<EOF\nc: $C\n\nEOF\ncat app.yaml |\n  sort -r"),
    block("text", "c: …\n...\na: 2"),
    block("yaml", "a: 2\n...", "shows: sub/app.yaml"),
    block("sh", "npx plumbline nonsense", "exit: 2"),
  );
  expect(guide.read("sub/app.yaml")).toBe("a: 2\nb: shop-1\nc: 3\n\n");
});

it("follows a command in the background, and ends it", async () => {
  const guide = await follow(
    block("sh", "echo one > log\ntail -f log", "background"),
    block("text", "one"),
    block("sh", "echo two >> log"),
    block("text", "two", "background"),
  );
  expect(guide.read("log")).toBe("one\ntwo\n");
});

it.each([
  ["wrong output", [block("sh", "echo 1 drifted"), block("text", "1 clean")], /Line 5 .*1 clean.*1 drifted/s],
  ["a line left out unmarked", [block("sh", "seq 3"), block("text", "1\n2")], /The page shows/],
  ["an excerpt out of order", [block("sh", "seq 3"), block("text", "...\n3\n...\n1\n...")], /The page shows/],
  ["a failure before the last command", [block("sh", "false\nfalse", "exit: 1")], /exited with 1, not 0/],
  ["a command that should fail", [block("sh", "true", "exit: 1")], /exited with 0, not 1/],
  ["a diff that does not fit", [block("ts", "a"), block("diff", "-b\n+c")], /fits in 0 places/],
  ["a block that nothing runs", [block("bash", "false")], /needs the mark/],
  ["a block in a list", ["- Run:\n  ```sh\n  false\n  ```\n"], /would be skipped/],
  ["an unknown mark", [block("sh", "false", "skip")], /none of the marks/],
])("fails a page with %s", async (_, blocks, message) => {
  await expect(follow(...blocks)).rejects.toThrow(message);
});

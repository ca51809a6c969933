// A terminal's screen as an SVG with no script, style sheet or font of its own, which is what GitHub will show.
import { type Line, type Span, spansOf, type Tone } from "./lines";

export interface Picture {
  /** The title and the description are for screen readers. */
  title: string;
  description: string;
  lines: Line[];
}

const [COLUMNS, MAX_ROWS] = [100, 30];
// In pixels. No common monospace font is wider than 0.61 of its size.
const [FONT_SIZE, COLUMN_WIDTH, ROW_HEIGHT, MARGIN] = [14, 8.5, 20, 20];
const FONTS = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const BACKGROUND = "#14181f";
const PAINT: Record<Tone, string> = {
  plain: 'fill="#c9d1d9"',
  heading: 'fill="#7cc4e8"',
  command: 'fill="#ffffff" font-weight="bold"',
  finding: 'fill="#ff8078" font-weight="bold"',
};

export function renderSvg({ title, description, lines }: Picture): string {
  const rows = lines.flatMap((line) => wrapped(spansOf(line)));
  if (rows.length > MAX_ROWS) throw new Error(`The picture has ${rows.length} rows, and may have ${MAX_ROWS}.`);
  const [width, height] = [COLUMNS * COLUMN_WIDTH + 2 * MARGIN, rows.length * ROW_HEIGHT + 2 * MARGIN];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
    `<title>${escapeXml(title)}</title>`,
    `<desc>${escapeXml(description)}</desc>`,
    `<rect width="${width}" height="${height}" rx="8" fill="${BACKGROUND}"/>`,
    `<g font-family="${FONTS}" font-size="${FONT_SIZE}">`,
    ...rows.flatMap((spans, index) => (spans.length > 0 ? textElement(spans, index) : [])),
    "</g>",
    "</svg>\n",
  ].join("\n");
}

function textElement(spans: Span[], row: number): string {
  const content = spans.map(({ tone, text }) => `<tspan ${PAINT[tone]}>${escapeXml(text)}</tspan>`).join("");
  return `<text x="${MARGIN}" y="${MARGIN + FONT_SIZE + row * ROW_HEIGHT}" xml:space="preserve">${content}</text>`;
}

/** Breaks a line into rows after the last column, as a terminal does. */
function wrapped(spans: Span[]): Span[][] {
  const length = spans.reduce((sum, { text }) => sum + text.length, 0);
  const rowCount = Math.max(1, Math.ceil(length / COLUMNS));
  return Array.from({ length: rowCount }, (_, row) => slice(spans, row * COLUMNS, (row + 1) * COLUMNS));
}

function slice(spans: Span[], from: number, to: number): Span[] {
  let end = 0;
  return spans.flatMap(({ tone, text }) => {
    const start = end;
    end += text.length;
    const part = text.slice(Math.max(0, from - start), Math.max(0, to - start));
    return part ? [{ tone, text: part }] : [];
  });
}

/** XML has no way to write most control characters, so they become U+FFFD. */
function escapeXml(text: string): string {
  return text
    .replace(/\p{Cc}/gu, "\uFFFD")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

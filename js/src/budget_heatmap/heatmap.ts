/** Paints the visible part of a budget table. The cost follows the screen, not the table. */

import { clamp, range } from "../arrays";
import { box, html, svg } from "../dom";
import { number } from "../words";
import { Axis } from "./axis";
import type { Table } from "./table";

const ROW_HEIGHT = 36;
const MOST_ROWS = 10;
/** Translucent grey, which suits any theme, as a little-endian RGBA word. */
const BELOW_BASELINE = 0x33808080;

export class Heatmap {
  readonly canvas = html("canvas", { role: "img", "aria-label": "The budget table" });
  private readonly marks = svg("svg", { class: "ew-marks", "aria-hidden": "true" });
  private readonly cursor = svg("g");
  private readonly bands = svg("g", { class: "ew-bands" });
  private readonly columnLabels = box("columns");
  private readonly rowLabels = box("rows");
  readonly area = box("area", this.canvas, this.marks);
  readonly element = box(
    "table",
    box("corner", "units"),
    this.columnLabels,
    this.rowLabels,
    this.area,
  );
  readonly x: Axis;
  y = new Axis(1, 1);
  /** The table rows on show. */
  rows: number[] = [];
  private readonly colours: Uint32Array;
  private readonly numberWidth: number;
  /** The values at the two ends of the colour scale. They follow the zoom. */
  scale: [number, number] = [0, 0];
  private painted = "";
  private width = 0;
  private height = 0;

  constructor(
    private readonly table: Table,
    private readonly names: string[],
    ramp: ArrayLike<number>,
  ) {
    this.x = new Axis(table.columns, 1);
    this.colours = Uint32Array.from(range(256), (i) => {
      return (255 << 24) | (ramp[3 * i + 2] << 16) | (ramp[3 * i + 1] << 8) | ramp[3 * i];
    });
    const worst = Math.min(table.value(0, 0), table.value(0, table.columns - 1));
    this.numberWidth = 6 + 6.8 * number(worst, 2).length;
    const longest = names.reduce((most, name) => Math.max(most, name.length), 4);
    this.element.style.setProperty("--ew-names", `${Math.min(longest, 26) * 6.4 + 12}px`);
  }

  showRows(rows: number[]): void {
    this.rows = rows;
    this.y = new Axis(rows.length, MOST_ROWS);
    this.area.style.height = `${Math.min(rows.length, MOST_ROWS) * ROW_HEIGHT}px`;
  }

  /** From 0 to 1 along the colour scale, or below 0 for a cell that is worse than no units. */
  private shade(value: number): number {
    const [low, high] = this.scale;
    return value < this.table.values[0] ? -1 : clamp((value - low) / (high - low || 1), 0, 1);
  }

  /** Cells rise down a column, so the top and bottom rows on screen hold the extremes. */
  private fitScale(): void {
    const [top, bottom] = [0, 1].map((edge) => this.rows[this.y.cell(edge)]);
    let low = Infinity;
    let high = -Infinity;
    for (let column = this.x.cell(0); column <= this.x.cell(1); column++) {
      low = Math.min(low, this.table.value(top, column));
      high = Math.max(high, this.table.value(bottom, column));
    }
    const baseline = this.table.value(0, 0);
    this.scale = [Math.max(low, baseline), Math.max(high, baseline)];
  }

  private left = (column: number) => this.x.fraction(column) * this.width;
  private top = (row: number) => this.y.fraction(row) * this.height;

  private outline(row: number, column: number, name: string): SVGElement {
    const left = this.left(column);
    const top = this.top(row);
    const cellWidth = this.left(column + 1) - left;
    const cellHeight = this.top(row + 1) - top;
    // A cell too small to see gets a mark that is not.
    const width = Math.max(cellWidth - 3, 6);
    const height = Math.max(cellHeight - 3, 6);
    const corner = { x: left + (cellWidth - width) / 2, y: top + (cellHeight - height) / 2 };
    return svg("rect", { ...corner, width, height, rx: 3, class: name });
  }

  draw(path: number[], chosen: number): void {
    this.width = this.area.clientWidth;
    this.height = this.area.clientHeight;
    if (!this.width) return;
    this.x.fewest = Math.max(1, Math.floor(this.width / (this.numberWidth + 14)));
    const printed = this.width / this.x.span >= this.numberWidth && this.height / this.y.span >= 17;
    this.fitScale();
    this.paintCells();
    this.labelAxes(chosen);
    const x = this.left(chosen + 0.5);
    this.cursor.replaceChildren();
    this.marks.replaceChildren(
      ...(printed
        ? this.numbers()
        : [svg("path", { d: `M${x} 0V${this.height}`, class: "ew-rule" })]),
      ...this.trace(path, printed),
      this.bands,
      this.cursor,
    );
  }

  /** Mark a cell and the cell of the row above that it came from. Rows count those on show. */
  point(cell: { row: number; column: number; source: number } | null): void {
    this.cursor.replaceChildren();
    if (!cell) return;
    const { row, column, source } = cell;
    const marks: [number, number, string][] = [[row, column, "ew-here"]];
    if (this.rows[row - 1] === this.rows[row] - 1) marks.push([row - 1, source, "ew-source"]);
    for (const [r, c, name] of marks) {
      this.cursor.append(this.outline(r, c, "ew-casing"), this.outline(r, c, name));
    }
  }

  /** Outline the rows that another view points at. */
  band(pointed: (row: number) => boolean): void {
    const bands = this.rows.flatMap((row, i) => {
      const y = this.top(i);
      const height = Math.max(2, this.top(i + 1) - y);
      return pointed(row)
        ? [svg("rect", { x: 1, y, width: this.width - 2, height, class: "ew-here" })]
        : [];
    });
    this.bands.replaceChildren(...bands);
  }

  private paintCells(): void {
    const [width, height] = [this.width, this.height].map((n) => Math.round(n * devicePixelRatio));
    const view = [
      width,
      height,
      this.x.start,
      this.x.span,
      this.y.start,
      this.y.span,
      this.y.cells,
    ].join();
    if (view === this.painted) return;
    this.painted = view;
    Object.assign(this.canvas, { width, height });
    const image = new ImageData(width, height);
    const pixels = new Uint32Array(image.data.buffer);
    const columns = range(width).map((x) => this.x.cell((x + 0.5) / width));
    for (let y = 0, previous = -1; y < height; y++) {
      const row = this.rows[this.y.cell((y + 0.5) / height)];
      if (row === previous) {
        pixels.copyWithin(y * width, (y - 1) * width, y * width);
        continue;
      }
      previous = row;
      for (let x = 0; x < width; x++) {
        const level = Math.floor(255 * this.shade(this.table.value(row, columns[x])));
        pixels[y * width + x] = level < 0 ? BELOW_BASELINE : this.colours[level];
      }
    }
    this.canvas.getContext("2d")?.putImageData(image, 0, 0);
  }

  private labelAxes(chosen: number): void {
    const label = (text: string, edge: "left" | "top", offset: number) => {
      const element = html("span", { title: text }, text);
      element.style[edge] = `${offset}px`;
      return element;
    };
    const columns = this.x
      .ticks(this.width / (22 + 7 * number(this.x.cells).length))
      .map((column) => {
        const element = label(number(column), "left", this.left(column + 0.5));
        element.classList.toggle("ew-chosen", column === chosen);
        return element;
      });
    this.columnLabels.replaceChildren(...columns);
    const rows = this.y.ticks(this.height / 17);
    this.rowLabels.replaceChildren(
      ...rows.map((row) => label(this.names[this.rows[row]], "top", this.top(row + 0.5))),
    );
  }

  private numbers(): SVGElement[] {
    const visible = (axis: Axis) =>
      range(axis.cell(1) - axis.cell(0) + 1).map((i) => i + axis.cell(0));
    return visible(this.y).flatMap((row) =>
      visible(this.x).map((column) => {
        const value = this.table.value(this.rows[row], column);
        const shade = this.shade(value);
        const fill = shade < 0 ? "currentColor" : shade > 0.55 ? "white" : "black";
        const middle = { x: this.left(column + 0.5), y: this.top(row + 0.5) };
        return svg("text", { ...middle, fill }, number(value, 2));
      }),
    );
  }

  /** A staircase through the path's cells. It goes round printed numbers, not over them. */
  private trace(path: number[], printed: boolean): SVGElement[] {
    let d = "";
    const outlines: SVGElement[] = [];
    const first = Math.max(0, this.y.cell(0) - 1);
    const last = this.y.cell(1);
    for (let row = first; row <= last; row++) {
      const column = path[this.rows[row]];
      const x = this.left(column + 0.5);
      d += `${row === first ? "M" : "L"}${x} ${this.top(row)}`;
      d += `${printed ? "M" : "L"}${x} ${this.top(row + 1)}`;
      if (printed) outlines.push(this.outline(row, column, "ew-path"));
    }
    const line = (name: string) => svg("path", { d, class: name });
    return printed ? [line("ew-path"), ...outlines] : [line("ew-casing"), line("ew-path")];
  }
}

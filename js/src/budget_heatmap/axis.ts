import { clamp } from "../arrays";

/** The stretch of a row of cells that is on screen. Positions are in cells. */
export class Axis {
  start = 0;
  span: number;

  /** Zooming stops when `fewest` cells fill the screen. */
  constructor(
    readonly cells: number,
    public fewest: number,
  ) {
    this.span = cells;
  }

  get zoomed(): boolean {
    return this.span < this.cells;
  }

  get canZoomIn(): boolean {
    return this.span > this.fewest;
  }

  /** Magnify, keeping the position `anchor` where it is on screen. */
  zoom(factor: number, anchor: number): void {
    const fraction = this.fraction(anchor);
    this.span = clamp(this.span / factor, Math.min(this.fewest, this.cells), this.cells);
    this.moveTo(anchor - fraction * this.span);
  }

  moveTo(start: number): void {
    this.start = clamp(start, 0, this.cells - this.span);
  }

  fraction(position: number): number {
    return (position - this.start) / this.span;
  }

  position(fraction: number): number {
    return this.start + fraction * this.span;
  }

  cell(fraction: number): number {
    return clamp(Math.floor(this.position(fraction)), 0, this.cells - 1);
  }

  /** At most about `most` round-numbered cells whose middles are on screen. */
  ticks(most: number): number[] {
    const least = Math.max(1, this.span / most);
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * ([1, 2, 5].find((m) => m * power >= least) ?? 10);
    const ticks = [];
    const first = Math.max(0, Math.ceil((this.start - 0.5) / step)) * step;
    for (let cell = first; cell + 0.5 <= this.start + this.span; cell += step) ticks.push(cell);
    return ticks;
  }
}

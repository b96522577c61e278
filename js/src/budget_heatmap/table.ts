/** The budget table, rebuilt from each row's changes to the row above. */

export interface Changes {
  budget: number;
  baseline: number;
  /** Where each row's part of `steps` and `gains` ends. */
  ends: ArrayLike<number>;
  steps: ArrayLike<number>;
  gains: ArrayLike<number>;
}

export class Table {
  readonly rows: number;
  readonly columns: number;
  readonly values: Float64Array;

  constructor(private readonly changes: Changes) {
    const { budget, baseline, ends, steps, gains } = changes;
    this.rows = ends.length;
    this.columns = budget + 1;
    this.values = new Float64Array(this.rows * this.columns);
    let above = new Float64Array(budget);
    let current = new Float64Array(budget);
    for (let row = 0, next = 0; row < this.rows; row++) {
      const start = row * this.columns;
      this.values[start] = baseline;
      for (let step = 0, kept = 0, sum = 0; step < budget; step++) {
        const isNew = next < ends[row] && steps[next] === step;
        current[step] = isNew ? gains[next++] : above[kept++];
        sum += current[step];
        this.values[start + step + 1] = baseline + sum;
      }
      [above, current] = [current, above];
    }
  }

  value(row: number, column: number): number {
    return this.values[row * this.columns + column];
  }

  /** The units that a cell gives to its own row's parameter. */
  units(row: number, column: number): number {
    const { ends, steps } = this.changes;
    const first = row ? ends[row - 1] : 0;
    let last = first;
    while (last < ends[row] && steps[last] < column) last++;
    return last - first;
  }

  /** The column that the back-trace from a cell of the last row passes in each row. */
  path(column: number): number[] {
    const path = new Array<number>(this.rows);
    for (let row = this.rows - 1, left = column; row >= 0; row--) {
      path[row] = left;
      left -= this.units(row, left);
    }
    return path;
  }
}

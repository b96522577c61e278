import assert from "node:assert/strict";
import { test } from "node:test";
import { Axis } from "../src/budget_heatmap/axis";
import { Table } from "../src/budget_heatmap/table";
import { around, pixelAt, stroke } from "../src/grid";
import { Requests } from "../src/requests";

test("a brush stops at the image's edges", () => {
  assert.deepEqual(around([0], [3, 4], 1), [0, 1, 4, 5]);
  assert.deepEqual(around([7, 6], [3, 4], 0), [7, 6]);
});

test("a stroke reaches its end through neighbouring pixels", () => {
  const width = 7;
  for (let from = 0; from < 35; from++) {
    for (let to = 0; to < 35; to++) {
      const line = [from, ...stroke(from, to, width)];
      assert.equal(line.at(-1), to);
      line.slice(1).forEach((pixel, i) => {
        const down = Math.abs(Math.floor(pixel / width) - Math.floor(line[i] / width));
        assert.equal(Math.max(down, Math.abs((pixel % width) - (line[i] % width))), 1);
      });
    }
  }
});

test("a pointer outside the image lands on its edge", () => {
  assert.equal(pixelAt([2, 5], [1.3, -0.2]), 4);
  assert.equal(pixelAt([2, 5], [0.5, 1]), 7);
});

test("zooming keeps the anchor in place and the window inside the table", () => {
  const axis = new Axis(5001, 8);
  axis.zoom(4, 1000);
  assert.ok(Math.abs(axis.fraction(1000) - 1000 / 5001) < 1e-12);
  axis.zoom(1e9, 1000);
  assert.equal(axis.span, 8);
  axis.moveTo(1e9);
  assert.deepEqual(axis.ticks(20), [4993, 4994, 4995, 4996, 4997, 4998, 4999, 5000]);
  axis.zoom(0, 0);
  assert.deepEqual(axis.ticks(6), [0, 1000, 2000, 3000, 4000, 5000]);
});

test("a table is rebuilt from its changes and traced back", () => {
  const changes = { ends: [3, 3, 5], steps: [0, 1, 2, 0, 2], gains: [4, -1, -2, 5, 2] };
  const table = new Table({ budget: 3, baseline: -10, ...changes });
  assert.deepEqual([...table.values], [-10, -6, -7, -9, -10, -6, -7, -9, -10, -5, -1, 1]);
  assert.deepEqual(table.path(3), [1, 1, 3]);
  assert.deepEqual(table.path(1), [0, 0, 1]);
});

test("actions wait for the reply in flight, and a late reply is never current", () => {
  const sent: unknown[] = [];
  const requests = new Requests<string>(4, (message) => sent.push(message));
  for (const action of "abc") requests.add(action);
  assert.deepEqual(
    [4, 5, 5, 6, 5].map((revision) => requests.settle(revision)),
    [false, false, false, true, false],
  );
  assert.deepEqual(sent, [
    { revision: 5, actions: ["a"] },
    { revision: 6, actions: ["b", "c"] },
  ]);
});

import assert from "node:assert/strict";
import test from "node:test";
import { isForNotebook } from "../src/keyboard";

function stroke(text: string) {
  const keys = text.split("+");
  return {
    key: keys[keys.length - 1],
    ctrlKey: keys.includes("Ctrl"),
    metaKey: keys.includes("Cmd"),
    shiftKey: keys.includes("Shift"),
    altKey: keys.includes("Alt"),
  };
}

test("saving and running reach the notebook", () => {
  for (const text of ["Ctrl+s", "Cmd+s", "Shift+Enter", "Ctrl+Enter", "Alt+Enter"]) {
    assert.ok(isForNotebook(stroke(text)), text);
  }
});

test("typing, moving and undoing stay with the control", () => {
  for (const text of ["x", "Shift+M", "Enter", "ArrowUp", "Ctrl+a", "Cmd+z", "Ctrl+Shift+Z"]) {
    assert.ok(!isForNotebook(stroke(text)), text);
  }
});

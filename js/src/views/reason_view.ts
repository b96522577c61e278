import { clamp, type Packed, range, unpack } from "../arrays";
import { box, button, html, numberBox, sentence, tooltip } from "../dom";
import type { Change } from "../editor";
import { formEditor } from "../form";
import type { Shape } from "../grid";
import { widget } from "../host";
import { pixelEditor } from "../pixels";
import { Requests } from "../requests";
import { number } from "../words";

interface State {
  _payload: { rows: number; imageShape: Shape | null; features?: [string, string[]][] };
  _frame: {
    revision: number;
    row: number;
    edited: boolean;
    codes: Packed;
    reason: Packed;
    conditions: string[];
    cells: string[];
    headline: string[];
    origin: string;
    coverage: string;
    examples: number[];
    exampleCodes: Packed;
    error: string | null;
  };
}

type Action =
  { kind: "row"; row: number } | { kind: "draw"; changes: Change[] } | { kind: "scramble" };

export default widget<State>("reason-view", (host, root) => {
  const { rows, imageShape, features = [] } = host.get("_payload");
  const requests = new Requests<Action>(host.get("_frame").revision, host.send);
  let row = 0;

  function act(action: Action) {
    root.setAttribute("aria-busy", "true");
    requests.add(action);
  }

  function goTo(target: number) {
    row = clamp(target, 0, rows - 1);
    act({ kind: "row", row });
  }

  const edit = (changes: Change[]) => act({ kind: "draw", changes });
  const editor = imageShape
    ? pixelEditor(imageShape, tooltip(root), edit)
    : formEditor(features, edit);
  const headline = html("div", { class: "ew-headline", "aria-live": "polite" });
  const [origin, keys, coverage, examples] = ["origin", "legend", "caption", "examples"].map((n) =>
    box(n),
  );
  const error = html("div", { class: "ew-error", role: "alert" });
  const previous = button("‹", () => goTo(row - 1), "Previous row");
  const next = button("›", () => goTo(row + 1), "Next row");
  // The box reports its number again when it loses focus, which must not drop the edits.
  const position = numberBox("Row", 0, rows - 1, (target) => target === row || goTo(target));
  const reset = button("Reset", () => goTo(row));
  const scramble = button("Scramble the rest", () => act({ kind: "scramble" }));
  scramble.className = "ew-primary";
  const blank = ([height, width]: Shape) =>
    range(height * width).map((pixel): Change => [pixel, 0]);
  const clear = imageShape ? [button("Clear", () => edit(blank(imageShape)))] : [];

  function show() {
    const frame = host.get("_frame");
    const current = requests.settle(frame.revision);
    error.textContent = frame.error;
    if (!current) return;
    root.setAttribute("aria-busy", "false");
    const [codes, reason] = [unpack(frame.codes), [...unpack(frame.reason)]];
    editor.show(codes, reason, frame);
    headline.replaceChildren(...sentence(frame.headline));
    keys.replaceChildren(...editor.legend(codes, reason));
    origin.textContent = frame.origin;
    coverage.textContent = frame.coverage;
    const others = unpack(frame.exampleCodes);
    examples.replaceChildren(
      ...frame.examples.map((other, i) => {
        const link = button("", () => goTo(other), `Go to row ${number(other)}`);
        const own = others.subarray(i * codes.length, (i + 1) * codes.length);
        link.append(editor.preview(other, own, reason));
        return link;
      }),
    );
    row = frame.row;
    position.value = `${row}`;
    previous.disabled = row === 0;
    next.disabled = row === rows - 1;
    reset.disabled = !frame.edited;
  }

  root.append(
    headline,
    box("panes", editor.element, box("grow", origin, keys, coverage, examples)),
    box(
      "controls",
      box("group", previous, position, next),
      box("group", scramble, ...clear, reset),
      box(
        "hint",
        imageShape
          ? "Click or drag on the image to draw"
          : "Change a value, and the reason follows",
      ),
      box("waiting", "Waiting for the kernel…"),
    ),
    error,
  );
  host.on("_frame", show);
  show();
});

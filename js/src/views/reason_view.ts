import { type Packed, range, unpack } from "../arrays";
import { box, button, html, tooltip } from "../dom";
import type { Change, Words } from "../editor";
import { formEditor } from "../form";
import type { Shape } from "../grid";
import { widget } from "../host";
import { pixelEditor } from "../pixels";
import { type RowFrame, rowControls } from "../rows";
import { number } from "../words";

interface Frame extends RowFrame, Words {
  codes: Packed;
  reason: Packed;
  kind: string;
  browse: string;
  alternative: number;
  heated: boolean;
  heat: Packed | null;
  heatNote: string;
  origin: string;
  standing: string;
  place: string;
  coverage: string;
  examples: number[];
  exampleCodes: Packed;
}

interface State {
  _payload: {
    rows: number;
    imageShape: Shape | null;
    orders: string[];
    kinds: string[];
    features?: [string, string[]][];
  };
  _frame: Frame;
}

/** Fill a menu, adding the chosen name if it is not among the usual ones. */
function offer(menu: HTMLSelectElement, usual: string[], chosen: string) {
  const names = usual.includes(chosen) ? usual : [...usual, chosen];
  if (menu.length !== names.length || menu.options[menu.length - 1].value !== names.at(-1)) {
    menu.replaceChildren(...names.map((value) => html("option", { value }, value)));
  }
  menu.value = chosen;
}

export default widget<State>("reason-view", (host, root) => {
  const { imageShape, orders, kinds, features = [] } = host.get("_payload");
  const { act, goTo, follow, headline, stepper, undo, reset } = rowControls<Frame>(host, root);
  const edit = (changes: Change[], sameStroke = false) =>
    act({ kind: "draw", changes, sameStroke });
  const editor = imageShape
    ? pixelEditor(imageShape, tooltip(root), edit)
    : formEditor(features, edit);
  const [origin, standing, keys, coverage, examples, shading, place, position] = [
    "origin",
    "standing",
    "legend",
    "caption",
    "examples",
    "shading",
    "hint",
    "hint",
  ].map((name) => box(name));

  const scramble = button("Scramble the rest", () => act({ kind: "scramble" }));
  scramble.className = "ew-primary";
  const blank = ([height, width]: Shape) =>
    range(height * width).map((pixel): Change => [pixel, 0]);
  const clear = imageShape ? [button("Clear", () => edit(blank(imageShape)))] : [];
  const kind = html("select", { "aria-label": "Kind of reason" });
  const ask = (alternative: number) => act({ kind: "ask", reason: kind.value, alternative });
  kind.onchange = () => ask(0);
  const earlier = button("‹", () => ask(host.get("_frame").alternative - 1), "Previous reason");
  const later = button("›", () => ask(host.get("_frame").alternative + 1), "Next reason");
  const browse = html("select", { "aria-label": "Rows to browse" });
  browse.onchange = () => act({ kind: "browse", order: browse.value });
  const heat = html("input", { type: "checkbox", role: "switch" });
  heat.onchange = () => act({ kind: "heat", on: heat.checked });

  root.append(
    headline,
    box("panes", editor.element, box("grow", origin, standing, keys, coverage, examples, shading)),
    box(
      "controls",
      box("group", browse, stepper, position),
      box("group", scramble, ...clear, undo, reset),
    ),
    box(
      "controls",
      box("group", html("label", {}, "Reason", kind), earlier, place, later),
      html("label", {}, heat, "Shade by share of reasons"),
      box("hint", imageShape ? "Click or drag to draw" : "Edit any value"),
    ),
  );
  follow((frame) => {
    const [codes, reason] = [unpack(frame.codes), [...unpack(frame.reason)]];
    editor.show(codes, reason, frame, frame.heat && unpack(frame.heat));
    keys.replaceChildren(...editor.legend(codes, reason));
    origin.textContent = frame.origin;
    coverage.textContent = frame.coverage;
    shading.textContent = frame.heatNote;
    const others = unpack(frame.exampleCodes);
    examples.replaceChildren(
      ...frame.examples.map((other, i) => {
        const link = button("", () => goTo(other), `Go to row ${number(other)}`);
        const own = others.subarray(i * codes.length, (i + 1) * codes.length);
        link.append(editor.preview(other, own, reason));
        return link;
      }),
    );
    standing.textContent = frame.standing;
    position.textContent = frame.place;
    offer(kind, kinds, frame.kind);
    offer(browse, orders, frame.browse);
    heat.checked = frame.heated;
    place.textContent = `no. ${frame.alternative + 1}`;
    earlier.disabled = frame.alternative === 0;
    later.disabled = frame.kind === "probable" || frame.kind === "corrective";
    scramble.disabled = frame.kind !== "sufficient";
  });
});

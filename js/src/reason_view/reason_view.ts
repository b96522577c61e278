import { box, button, html, needsKernel, sentence, tooltip } from "../dom";
import { type RowFrame, rowControls } from "../row_view";
import { widget } from "../view";
import { type CanvasFrame, canvasEditor } from "./canvas";
import type { Editor } from "./editor";
import type { Field } from "./field";
import { type FormFrame, formEditor } from "./form";
import type { ImageFormat } from "./image";
import { type ScoreFrame, scoreParts } from "./score";

/** A frame has the canvas's part or the form's, whichever editor the view has. */
interface Frame extends RowFrame, CanvasFrame, FormFrame, ScoreFrame {
  kind: string;
  alternative: number;
  hasLater: boolean;
  canScramble: boolean;
  browse: string;
  /** Whether the input, as edited and as now predicted, fails the filter of that order. */
  isOutside: boolean;
  /** Where the row stands in the order that is being browsed. */
  place: string;
  heated: boolean;
  heatNote: string;
  origin: string;
  /** What the edits did to the prediction, if they changed it. */
  turn: string[];
  caveat: string;
  scope: string;
  coverage: string;
  /** Where the certain reason is long: a button to the other of certain and probable. */
  offer: { kind: string; label: string; sizes: string } | null;
}

interface State {
  _payload: {
    rows: number;
    savedRows?: number;
    orders: string[];
    kinds: string[];
    canShade: boolean;
    image?: ImageFormat;
    fields?: Field[];
  };
  _frame: Frame;
}

const OUTSIDE = "outside the filter";

/** Fill a menu, adding the chosen name if it is not among the usual ones. */
function fillMenu(menu: HTMLSelectElement, usual: string[], chosen: string) {
  const names = usual.includes(chosen) ? usual : [...usual, chosen];
  if (menu.length !== names.length || menu.options[menu.length - 1].value !== names.at(-1)) {
    menu.replaceChildren(...names.map((value) => html("option", { value }, value)));
  }
  menu.value = chosen;
}

export default widget<State>("reason-view", (host, root) => {
  const { act } = host;
  const { image, fields = [], orders, kinds, canShade, savedRows } = host.get("_payload");
  const { goTo, follow, headline, stepper, undo, reset } = rowControls<Frame>(host, root);
  const editor: Editor<Frame> = image
    ? canvasEditor(image, tooltip(root), host)
    : formEditor(fields, act);

  const origin = box("origin");
  const turn = box("turn");
  const score = box("score");
  const legend = box("legend");
  // These stand beside the input. In the headline, they would move it during a stroke.
  const caveat = box("caveat");
  const scope = box("scope");
  const coverage = box("caption");
  const examples = box("examples");
  const shading = box("shading");
  const rowPlace = box("hint");
  const reasonPlace = box("hint");

  const ask = (reason: string, alternative = 0) => act({ kind: "ask", reason, alternative });
  const askNext = (by: number) => ask(kind.value, host.get("_frame").alternative + by);
  const kind = html("select", { "aria-label": "Kind of reason" });
  kind.onchange = () => ask(kind.value);
  const earlier = button("‹", () => askNext(-1), "Previous reason");
  const later = button("›", () => askNext(1), "Next reason");
  const sizes = html("span");
  const other = button("", () => ask(other.value));
  const offer = box("offer", sizes, other);

  const scramble = button("Scramble the rest", () => act({ kind: "scramble" }));
  scramble.className = "ew-primary";
  const browse = html("select", { "aria-label": "Rows to browse" });
  browse.onchange = () => act({ kind: "browse", order: browse.value });
  const heat = html("input", { type: "checkbox", role: "switch" });
  heat.onchange = () => act({ kind: "heat", on: heat.checked });
  const heatSwitch = html("label", {}, heat, "Shade by share of reasons");
  editor.hint.hidden = !host.isLive;
  [kind, earlier, later, other, scramble, browse, heat].forEach(needsKernel);

  const details = box(
    "grow",
    origin,
    turn,
    score,
    legend,
    caveat,
    offer,
    scope,
    coverage,
    examples,
    shading,
  );
  const panes = box("panes", editor.element, details);
  const actions = box(
    "controls",
    box("group", browse, stepper, rowPlace),
    box("group", scramble, ...editor.buttons, undo, reset),
  );
  root.append(
    headline,
    // A table's panes change height from row to row, which would move any arrows below them.
    ...(image ? [panes, actions] : [actions, panes]),
    box(
      "controls",
      box("group", html("label", {}, "Reason", kind), earlier, reasonPlace, later),
      heatSwitch,
      editor.hint,
    ),
  );

  function showReason(frame: Frame) {
    editor.show(frame);
    legend.replaceChildren(...editor.legend(frame));
    origin.textContent = frame.origin;
    turn.replaceChildren(...sentence(frame.turn));
    score.replaceChildren(...scoreParts(frame));
    caveat.textContent = frame.caveat;
    scope.textContent = frame.scope;
    coverage.textContent = frame.coverage;
    shading.textContent = frame.heatNote;
    const links = editor.previews(frame).map((preview, i) => {
      const row = frame.examples[i];
      const link = button("", () => goTo(row), `Go to row ${frame.exampleNames[i]}`);
      link.append(preview);
      return savedRows === 1 ? needsKernel(link) : link;
    });
    examples.replaceChildren(...links);
    offer.hidden = !frame.offer;
    if (frame.offer) {
      sizes.textContent = frame.offer.sizes;
      other.textContent = frame.offer.label;
      other.value = frame.offer.kind;
    }
  }

  function showControls(frame: Frame) {
    fillMenu(browse, orders, frame.isOutside ? OUTSIDE : frame.browse);
    browse.options[browse.length - 1].disabled = frame.isOutside;
    rowPlace.textContent = frame.place;
    if (host.isLive) browse.title = frame.isOutside ? `The arrows return to: ${frame.browse}` : "";
    fillMenu(kind, kinds, frame.kind);
    reasonPlace.textContent = `no. ${frame.alternative + 1}`;
    earlier.disabled = frame.alternative === 0;
    later.disabled = !frame.hasLater;
    scramble.disabled = !frame.canScramble;
    heat.checked = frame.heated;
    heatSwitch.hidden = !canShade && !frame.heated;
  }

  follow((frame) => {
    showReason(frame);
    showControls(frame);
  });
});

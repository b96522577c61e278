import { clamp, type Packed, unpack } from "../arrays";
import { box, button, fractionOf, html, key, needsKernel, svg, tooltip } from "../dom";
import { type RowFrame, rowControls } from "../row_view";
import { widget } from "../view";
import { counted, number } from "../words";

interface Edge {
  source: number;
  target: number | null;
  label: string;
  /** The label in short, or nothing where there is no room for it. */
  tag: string;
  /** How far down the edge the tag stands, from 0 to 1. */
  along: number;
  dashed: boolean;
  lit: boolean;
}

interface Frame extends RowFrame {
  widths: Packed;
  note: string;
  top: number;
  whole: boolean;
  nodes: { depth: number; x: number; constant: boolean | null; chance: number; lit: boolean }[];
  edges: Edge[];
  /** What the true leaf stands for. */
  outcome: string;
  /** The texts of the false leaf and the true one. */
  leaves: [string, string];
  /** What the input has at each level, and the value that a click gives that feature. */
  tests: { text: string; short: string; feature: number; next: number }[];
}

interface State {
  _payload: { rows: number; window: number };
  _frame: Frame;
}

const STEP = 44;

function leaf(text: string): SVGElement[] {
  const width = Math.max(28, 12 + 6 * text.length);
  return [svg("rect", { x: -width / 2, y: -9, width, height: 18, rx: 4 }), svg("text", {}, text)];
}

export default widget<State>("circuit-view", (host, root) => {
  const payload = host.get("_payload");
  let widths: number[] = [];
  const { act } = host;
  const { follow, headline, stepper, reset } = rowControls<Frame>(host, root);
  const note = tooltip(root);
  const tests = box("tests");
  const caption = box("hint");
  const graph = svg("svg", { class: "ew-graph", role: "img", "aria-label": "The diagram" });

  let lastTop = 0;
  const showFrom = (level: number) => act({ kind: "level", level: clamp(level, 0, lastTop) });
  const outline = svg("path", { class: "ew-ink" });
  const shown = svg("rect", { class: "ew-window", height: 1 });
  const chart = svg("svg", { class: "ew-widths", preserveAspectRatio: "none" }, outline, shown);
  const title = box("caption");
  const levelAt = (event: MouseEvent) =>
    clamp(Math.floor(fractionOf(chart, event)[0] * widths.length), 0, widths.length - 1);
  chart.onclick = (event) => showFrom(levelAt(event) - Math.floor(payload.window / 2));
  chart.onpointermove = (event) =>
    note.show(
      event,
      `Level ${number(levelAt(event) + 1)}`,
      counted(widths[levelAt(event)], "node"),
    );
  chart.onpointerleave = note.hide;
  const overview = box("levels", title, needsKernel(chart));
  const slider = html("input", { type: "range", min: 0 });
  slider.oninput = () => showFrom(slider.valueAsNumber);
  const scroller = html("label", {}, "Levels", needsKernel(slider));

  function explained<E extends SVGElement>(element: E, text: string): E {
    element.onpointermove = (event) => note.show(event, text);
    element.onpointerleave = note.hide;
    return element;
  }

  root.append(
    headline,
    overview,
    box("levels", tests, graph),
    box(
      "legend",
      caption,
      key("path", "this input’s path"),
      key("dashed", "a feature’s first value, such as 0"),
    ),
    box(
      "controls",
      stepper,
      reset,
      scroller,
      box("hint", host.isLive ? "Click a test to change that value" : ""),
    ),
  );
  follow((frame) => {
    widths = [...unpack(frame.widths)];
    lastTop = Math.max(0, widths.length - payload.window);
    const widest = widths.reduce((most, width) => Math.max(most, width), 1);
    outline.setAttribute("d", `M0 1${widths.map((w) => `V${1 - w / widest}h1`).join("")}V1z`);
    chart.setAttribute("viewBox", `0 0 ${widths.length} 1`);
    title.textContent = `Width per level, up to ${number(widest)}`;
    slider.max = `${lastTop}`;
    scroller.hidden = !lastTop;
    const at = (x: number, depth: number) => [`${100 * x}%`, (depth + 0.5) * STEP] as const;
    const tags: SVGElement[] = [];
    const edges = frame.edges.map(({ source, target, label, tag, along, dashed, lit }) => {
      const from = frame.nodes[source];
      const to = target === null ? { x: from.x, depth: from.depth + 0.45 } : frame.nodes[target];
      const [x1, y1] = at(from.x, from.depth);
      const [x2, y2] = at(to.x, to.depth);
      const name = `ew-edge${dashed ? " ew-dashed" : ""}${lit ? " ew-taken" : ""}`;
      if (tag) {
        const [x, y] = at(from.x + along * (to.x - from.x), from.depth + along);
        const text = svg("text", { x, y, class: lit ? "ew-tag ew-taken" : "ew-tag" }, tag);
        tags.push(explained(text, label));
      }
      return explained(svg("line", { x1, y1, x2, y2, class: name }), label);
    });
    const nodes = frame.nodes.map(({ x: across, depth, constant, chance, lit }) => {
      const [x, y] = at(across, depth);
      const shape = constant === null ? [svg("circle", { r: 7 })] : leaf(frame.leaves[+constant]);
      const node = svg("svg", { x, y, class: `ew-node${lit ? " ew-taken" : ""}` }, ...shape);
      const share = `${number(100 * chance, 1)}%`;
      return explained(node, `${share} of the ways on from here end in ${frame.outcome}`);
    });
    graph.replaceChildren(...edges, ...tags, ...nodes);
    graph.style.height = `${(frame.tests.length + 1) * STEP}px`;
    const focused = [...tests.children].indexOf(document.activeElement as Element);
    tests.replaceChildren(
      ...frame.tests.map(({ text, short, feature, next }) => {
        const test = button(short, () => act({ kind: "draw", changes: [[feature, next]] }), text);
        test.dataset.feature = `${feature}`;
        return needsKernel(test);
      }),
    );
    tests.querySelectorAll("button")[focused]?.focus();
    overview.hidden = frame.whole;
    shown.setAttribute("x", `${frame.top}`);
    shown.setAttribute("width", `${frame.tests.length}`);
    slider.value = `${frame.top}`;
    caption.textContent = frame.note;
  });
});

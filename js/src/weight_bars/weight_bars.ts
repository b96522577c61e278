import { largestFirst, type Packed, unpack } from "../arrays";
import { classChooser, type PerClass } from "../class_view";
import { box, html, numberBox, sentence, tooltip } from "../dom";
import { widget } from "../view";
import { bars, type Hover, legend, type MapLayout, placeMark, weightMap } from "../weights";
import { number, signed } from "../words";
import { type Editing, editingPanel, makeEditable } from "./editing";
import { lossCurve, type NetworkState, networkControls } from "./network";

const SORTS = { size: "size", value: "signed value", input: "input order" };

interface State extends PerClass, NetworkState {
  _payload: {
    values: Packed;
    spread: Packed | null;
    features: Packed | null;
    losses: number[];
    measures: string[];
    /** Whether a cut-off can keep each bar. */
    selectable: Packed;
    editing: Editing | null;
    measure: "points" | "weight" | "importance" | "frequency";
    decimals: number;
    map: MapLayout | null;
    /** How to read the bars, where they have no two sides to name. */
    note: string;
    headline: string[];
    legend: string[];
    mostBars: number;
  };
  sort: keyof typeof SORTS;
  _names: string[];
}

export default widget<State>("weight-bars", (host, root) => {
  const payload = host.get("_payload");
  const { measure, decimals, mostBars, editing } = payload;
  const names = host.get("_names");
  const values = unpack(payload.values);
  const spread = payload.spread && unpack(payload.spread);
  const features = payload.features && unpack(payload.features);
  const selectable = unpack(payload.selectable);
  const ranking = largestFirst(values);
  const original = editing ? unpack(editing.original) : values;
  const span = editing ? { low: -editing.reach, high: editing.reach } : undefined;
  // A bar keeps its place while it is edited.
  const places = editing ? largestFirst(original) : ranking;
  const note = tooltip(root);
  const list = box("grow");

  const isShare = measure === "importance" || measure === "frequency";
  const write = (value: number) =>
    isShare ? `${number(100 * value, decimals)}%` : signed(value, decimals);

  function amount(index: number): string {
    const value = values[index];
    if (measure === "frequency") return `In ${write(value)} of the reasons`;
    if (spread) {
      return `Importance ${write(value)} ± ${number(100 * spread[index], 1)} over the restarts`;
    }
    const side = payload.legend[value > 0 ? 1 : 0];
    return side && value ? `Weight ${write(value)}, ${side}` : `Weight ${write(value)}`;
  }

  const hover: Hover = (index, event) => {
    map?.mark(index);
    list.querySelector(".ew-lit")?.classList.remove("ew-lit");
    if (index === null) return note.hide();
    list.querySelector(`[data-index="${index}"]`)?.classList.add("ew-lit");
    const value = values[index];
    const rank = 1 + ranking.findIndex((i) => Math.abs(values[i]) === Math.abs(value));
    const place = `Rank ${number(rank)} of ${number(names.length)} by size`;
    const unused = measure === "frequency" ? [] : ["Not used"];
    note.show(event, names[index], amount(index), ...(value ? [place] : unused));
  };
  const map = payload.map && weightMap(values, payload.map, 252, hover);

  const options = Object.entries(SORTS).map(([value, text]) => html("option", { value }, text));
  const sort = html("select", { "aria-label": "Sort by" }, ...options);
  sort.onchange = () => host.set("sort", sort.value as State["sort"]);
  const top = numberBox("Top", 1, mostBars, (count) => host.set("top", count));

  function draw() {
    const shown = places.filter((i, place) => place < host.get("top") || values[i] !== original[i]);
    if (host.get("sort") === "value") shown.sort((a, b) => original[b] - original[a]);
    if (host.get("sort") === "input") shown.sort((a, b) => a - b);
    list.replaceChildren(bars(names, values, shown, { write, hover, spread, span }));
    list.querySelectorAll(".ew-bar").forEach((bar, i) => {
      const index = shown[i];
      const isKept = selectable[index] && Math.abs(values[index]) >= host.get("cutoff");
      if (features) bar.setAttribute("data-feature", `${features[index]}`);
      bar.classList.toggle("ew-dropped", !isKept);
      if (!span) return;
      if (host.isLive) makeEditable(host, bar, index, values[index], span);
      if (values[index] === original[index]) return;
      bar.classList.add("ew-repointed");
      const before = placeMark(box("before"), original[index], original[index], span);
      bar.querySelector(".ew-track")?.append(before);
    });
    sort.value = host.get("sort");
    top.value = `${host.get("top")}`;
  }

  root.append(
    box("headline", ...sentence(payload.headline)),
    box(
      "panes",
      list,
      box(
        "aside",
        ...(map ? [map.element] : []),
        ...(payload.losses.length > 1 ? [lossCurve(payload.losses)] : []),
      ),
    ),
    ...(editing ? [editingPanel(host, root, editing)] : []),
    box(
      "controls",
      ...classChooser(host),
      html("label", {}, "Sort by", sort),
      html("label", {}, "Top", top, `of ${number(names.length)}`),
      payload.legend.length ? legend(payload.legend) : box("legend", payload.note),
    ),
  );
  if (payload.measures.length) {
    const sizes = ranking.filter((i) => selectable[i]).map((i) => Math.abs(values[i]));
    root.append(networkControls(host, payload.measures, sizes, names.length, draw));
  }
  root.append(...host.status);
  host.on("sort", draw);
  host.on("top", draw);
  // An edit that the kernel refuses leaves the payload as it was, so the bar must go back.
  if (editing) host.follow("_payload", draw);
  draw();
});

/** The file viewer: a saved model's points or importances as bars, and a card's chances. */

import { largestFirst, type Packed } from "../arrays";
import { box, html, sentence, type Tooltip, tooltip } from "../dom";
import { widget } from "../view";
import { bars, type Hover, legend, weightMap } from "../weights";
import { counted, number } from "../words";
import type { Series, Sheet } from "./sheet";

const MOST_LINES = 1000;
const MAP_SIZE = 252;

function packed(pixels: number[]): Packed {
  return { dtype: "int32", buffer: new DataView(Int32Array.from(pixels).buffer) };
}

function leftOut(count: number, noun: string): HTMLElement[] {
  return count > MOST_LINES ? [box("hint", `${counted(count - MOST_LINES, noun)} not shown`)] : [];
}

function chart({ names, image }: Sheet, series: Series, bySize: boolean, note: Tooltip) {
  const { values, texts, spread, sides } = series;
  const used = largestFirst(values).filter((i) => values[i]);
  const shown = used.slice(0, MOST_LINES);
  if (!bySize) shown.sort((a, b) => a - b);

  const hover: Hover = (index, event) => {
    map?.mark(index);
    if (index === null) return note.hide();
    const side = values[index] && sides?.[values[index] > 0 ? 1 : 0];
    note.show(event, names[index], side ? `${texts[index]}, ${side}` : texts[index]);
  };
  const layout = image && { shape: image.shape, markSize: 1, pixels: packed(image.pixels) };
  const map = layout && weightMap(values, layout, MAP_SIZE, hover);
  const list = bars(names, values, shown, { write: () => "", hover, spread });
  // Two exact weights may round to the same number, so each bar gets its own text.
  list.querySelectorAll(".ew-value").forEach((cell, i) => {
    cell.textContent = texts[shown[i]];
  });
  return [
    box("caption", series.caption),
    box("panes", box("grow", list, ...leftOut(used.length, "bar")), ...(map ? [map.element] : [])),
    ...(sides ? [legend(sides)] : []),
  ];
}

function weightsSection(sheet: Sheet, root: HTMLElement): HTMLElement {
  const menu = (label: string, choices: string[]) =>
    html("select", { "aria-label": label }, ...choices.map((text) => html("option", {}, text)));
  const labels = sheet.series.map(({ label }) => label);
  const classMenu = menu("Class", labels);
  const sortMenu = menu("Sort by", ["size", "input order"]);
  // A card reads best with each feature's conditions together.
  if (!sheet.image && sheet.series[0].sides) sortMenu.selectedIndex = 1;
  const note = tooltip(root);
  const area = box("chart");
  function draw() {
    const series = sheet.series[classMenu.selectedIndex];
    area.replaceChildren(...chart(sheet, series, sortMenu.selectedIndex === 0, note));
  }
  classMenu.onchange = draw;
  sortMenu.onchange = draw;
  draw();
  const controls = box("controls", html("label", {}, "Sort by", sortMenu));
  if (labels.length > 1) controls.prepend(html("label", {}, "Class", classMenu));
  return html("section", {}, area, controls);
}

function risksSection({ label, steps }: NonNullable<Sheet["risks"]>): HTMLElement {
  const cells = steps.map(({ score, chance, reaches }) => {
    const cell = box("risk", html("strong", {}, number(score)), html("span", {}, chance));
    cell.classList.toggle("ew-reaches", reaches);
    return cell;
  });
  const caption = `Each score, with its chance of ${label}. An underlined score predicts ${label}.`;
  return html("section", {}, box("caption", caption), box("risks", ...cells));
}

function featuresSection(features: [string, string][]): HTMLElement {
  const lines = features
    .slice(0, MOST_LINES)
    .flatMap(([name, conditions]) => [html("dt", {}, name), html("dd", {}, conditions)]);
  return html("section", {}, html("dl", {}, ...lines), ...leftOut(features.length, "feature"));
}

export default widget<{ _payload: Sheet }>("saved-model", (host, root) => {
  const sheet = host.get("_payload");
  root.append(box("caption", sheet.title), box("headline", ...sentence(sheet.headline)));
  if (sheet.series.length) root.append(weightsSection(sheet, root));
  if (sheet.risks) root.append(risksSection(sheet.risks));
  if (sheet.features) root.append(featuresSection(sheet.features));
  root.append(html("section", {}, ...sheet.notes.map((note) => box("hint", note))));
});

/** Marks the feature under the pointer in every view of a dashboard. */

import { fractionOf } from "../dom";
import { pixelAt, type Shape, squares } from "../grid";

function shapeOf(image: SVGSVGElement): Shape {
  return [image.viewBox.baseVal.height, image.viewBox.baseVal.width];
}

export function linkPointing(root: HTMLElement): void {
  const images = ".ew-canvas, .ew-map";
  let marked: number | null = null;

  function mark(feature: number | null) {
    if (feature === marked) return;
    marked = feature;
    for (const item of root.querySelectorAll<HTMLElement>("[data-feature]:not(.ew-area)")) {
      item.classList.toggle("ew-pointed", Number(item.dataset.feature) === feature);
    }
    for (const image of root.querySelectorAll<SVGSVGElement>(images)) {
      const d = squares(feature === null ? [] : [feature], shapeOf(image)[1]);
      image.querySelector(".ew-cursor")?.setAttribute("d", d);
    }
    root.querySelector(".ew-area")?.dispatchEvent(new CustomEvent("ew-point", { detail: feature }));
  }

  root.onpointermove = (event) => {
    const target = event.target as Element;
    const image = target.closest<SVGSVGElement>(images);
    const feature = Number(target.closest<HTMLElement>("[data-feature]")?.dataset.feature ?? -1);
    if (image) mark(pixelAt(shapeOf(image), fractionOf(image, event)));
    else mark(feature < 0 ? null : feature);
  };
  root.onpointerleave = () => mark(null);
}

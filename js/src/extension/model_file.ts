/** The document that a double click on a saved model opens. */

import type { IRenderMime } from "@jupyterlab/rendermime-interfaces";
import { box, html } from "../dom";
import { readModel } from "../saved_model/file";
import viewer from "../saved_model/saved_model";
import { sheetOf } from "../saved_model/sheet";
import { mount } from "../snapshot";
import { lumino } from "./lumino";

export const MODEL_TYPE = "application/vnd.expwidgets.model+json";

/** It equals these two roles of PALETTE in drawing.py. */
const PALETTE = { positive: "#e3750f", negative: "#2f86d6" };

export class ModelFile extends lumino.Widget implements IRenderMime.IRenderer {
  private unmount = () => {};

  async renderModel(file: IRenderMime.IMimeModel): Promise<void> {
    this.addClass("ew-file");
    try {
      const sheet = sheetOf(await readModel(file.data[MODEL_TYPE] as string));
      const state = { _payload: sheet, _palette: PALETTE, _reply: { revision: 0, error: null } };
      this.clear();
      this.unmount = mount(viewer, { state, frames: {} }, this.node);
    } catch (error) {
      this.clear();
      this.node.append(html("div", { class: "ew" }, box("error", (error as Error).message)));
    }
  }

  dispose(): void {
    this.unmount();
    super.dispose();
  }

  private clear(): void {
    this.unmount();
    this.node.replaceChildren();
  }
}

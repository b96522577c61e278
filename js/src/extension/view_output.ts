/** A view in a notebook: live while its kernel has it, and otherwise its snapshot or picture. */

import type { IRenderMime } from "@jupyterlab/rendermime-interfaces";
import type { Widget } from "@lumino/widgets";
import table from "../budget_heatmap/budget_heatmap";
import circuit from "../circuit_view/circuit_view";
import dashboard from "../dashboard/dashboard";
import { box, html } from "../dom";
import reasons from "../reason_view/reason_view";
import { mount, parseSnapshot, type ViewModule } from "../snapshot";
import bars from "../weight_bars/weight_bars";
import { kernelHasWidget, type Renderers, WIDGET_TYPE } from "./live_widget";
import { lumino } from "./lumino";

export const VIEW_TYPE = "application/vnd.expwidgets.view+json";

/** It equals SNAPSHOT_VERSION in export.py. */
const SNAPSHOT_VERSION = 1;
const MILLISECONDS_BETWEEN_CHECKS = 400;

/** A notebook only names its view. The code is always the extension's. */
const VIEWS = new Map<unknown, ViewModule>([
  ["BudgetHeatmap", table],
  ["CircuitView", circuit],
  ["Dashboard", dashboard],
  ["ReasonView", reasons],
  ["WeightBars", bars],
]);

interface Stored {
  version?: number;
  view?: string;
  snapshot?: string;
}

function renderersAround(widget: Widget | null): Renderers | null {
  if (!widget) return null;
  return "rendermime" in widget ? (widget.rendermime as Renderers) : renderersAround(widget.parent);
}

function notice(kind: string): HTMLElement {
  const text = `${kind} from when this cell ran. Run the cell for the live view.`;
  return html("div", { class: "ew ew-stored" }, box("hint", text));
}

export class ViewOutput extends lumino.Panel implements IRenderMime.IRenderer {
  private output: IRenderMime.IMimeModel | null = null;
  private isLive: boolean | null = null;
  private timer = 0;
  private unmount = () => {};

  async renderModel(output: IRenderMime.IMimeModel): Promise<void> {
    this.output = output;
    this.isLive = null;
    // An output area adopts a renderer only after it has called this method.
    await Promise.resolve();
    await this.follow();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.unmount();
    super.dispose();
  }

  /** No one signal covers a kernel's start, restart, death and replacement, so this polls. */
  private async follow(): Promise<void> {
    const output = this.output as IRenderMime.IMimeModel;
    const renderers = renderersAround(this.parent);
    const id = (output.data[WIDGET_TYPE] as { model_id?: string } | undefined)?.model_id;
    const canBeLive = renderers && id && output.trusted;
    const isLive = canBeLive ? await kernelHasWidget(renderers, id) : false;
    // ipywidgets hides a view that was closed, and it should stay hidden.
    const wasClosed = this.isLive && this.widgets[0]?.isHidden;
    if (this.isDisposed || output !== this.output || wasClosed) return;
    clearTimeout(this.timer);
    if (canBeLive) this.timer = window.setTimeout(() => this.follow(), MILLISECONDS_BETWEEN_CHECKS);
    if (isLive === this.isLive) return;

    this.isLive = isLive;
    this.clear();
    if (isLive) await this.showAs(WIDGET_TYPE, output);
    else if (!this.showSnapshot(output)) await this.showPicture(output);
  }

  private clear(): void {
    this.unmount();
    this.unmount = () => {};
    for (const child of [...this.widgets]) child.dispose();
    this.node.replaceChildren();
  }

  private async showAs(mimeType: string, output: IRenderMime.IMimeModel): Promise<void> {
    const renderer = renderersAround(this.parent)?.createRenderer(mimeType);
    if (!renderer) return;
    this.addWidget(renderer);
    // ipywidgets erases the widget's id from the data that it was given, once its view is gone.
    const data = { [mimeType]: structuredClone(output.data[mimeType]) };
    await renderer.renderModel({ data, metadata: {}, trusted: output.trusted, setData() {} });
  }

  /** False if the output has no snapshot that this release can draw. */
  private showSnapshot(output: IRenderMime.IMimeModel): boolean {
    const stored = (output.metadata[VIEW_TYPE] ?? {}) as Stored;
    const view = VIEWS.get(stored.view);
    if (!view || !stored.snapshot || stored.version !== SNAPSHOT_VERSION) return false;
    try {
      this.unmount = mount(view, parseSnapshot(stored.snapshot), this.node);
    } catch (error) {
      console.warn("expwidgets could not draw a stored snapshot.", error);
      this.clear();
      return false;
    }
    this.node.prepend(notice("A snapshot"));
    return true;
  }

  private async showPicture(output: IRenderMime.IMimeModel): Promise<void> {
    // A display that was taken back has none.
    if (!("image/png" in output.data)) return;
    const shown = this.showAs("image/png", output);
    this.node.prepend(notice("A picture"));
    await shown;
  }
}

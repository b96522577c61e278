/** All that the extension knows of ipywidgets. */

import type { IRenderMime } from "@jupyterlab/rendermime-interfaces";

export const WIDGET_TYPE = "application/vnd.jupyter.widget-view+json";

/** A notebook's renderers, which its output areas hold as `rendermime`. */
export interface Renderers {
  getFactory(mimeType: string): unknown;
  createRenderer(mimeType: string): IRenderMime.IRenderer;
}

interface WidgetManager {
  isDisposed: boolean;
  kernel: { hasComm(id: string): boolean } | null;
  has_model(id: string): boolean;
}

/** Whether the notebook's kernel holds this widget now. State stored in the file does not count. */
export async function kernelHasWidget(renderers: Renderers, id: string): Promise<boolean> {
  if (!renderers.getFactory(WIDGET_TYPE)) return false;
  // ipywidgets gives its manager only to its own renderers.
  const probe = renderers.createRenderer(WIDGET_TYPE);
  const pending = (probe as { _manager?: { promise: Promise<WidgetManager> } })._manager?.promise;
  probe.dispose();
  // A release that keeps it elsewhere must still show live views.
  if (!pending) return true;
  // The promise never settles if the notebook has no manager yet.
  const manager = await Promise.race([pending, null]);
  if (!manager || manager.isDisposed) return false;
  return manager.has_model(id) && (manager.kernel?.hasComm(id) ?? false);
}

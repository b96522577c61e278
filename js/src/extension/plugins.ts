import type { IRenderMime } from "@jupyterlab/rendermime-interfaces";
import { MODEL_TYPE, ModelFile } from "./model_file";
import { VIEW_TYPE, ViewOutput } from "./view_output";

/** The lowest rank wins, and that of ipywidgets is −10. */
const AHEAD_OF_WIDGETS = -20;
const FILE_TYPE = "expwidgets-model";

/** Both renderers are safe for untrusted content: they run none of it, and write only text. */
export const plugins: IRenderMime.IExtension[] = [
  {
    id: "expwidgets:views",
    description: "Shows a view live while its kernel has it, and otherwise as a snapshot.",
    rank: AHEAD_OF_WIDGETS,
    rendererFactory: { safe: true, mimeTypes: [VIEW_TYPE], createRenderer: () => new ViewOutput() },
  },
  {
    id: "expwidgets:models",
    description: "Opens a saved model as its card or bars.",
    dataType: "string",
    rendererFactory: { safe: true, mimeTypes: [MODEL_TYPE], createRenderer: () => new ModelFile() },
    fileTypes: [
      {
        name: FILE_TYPE,
        displayName: "expwidgets model",
        extensions: [".ew.json"],
        mimeTypes: [MODEL_TYPE, "application/json"],
        icon: "ui-components:json",
      },
    ],
    documentWidgetFactoryOptions: {
      name: "Model viewer",
      primaryFileType: FILE_TYPE,
      fileTypes: [FILE_TYPE],
      defaultFor: [FILE_TYPE],
    },
  },
];

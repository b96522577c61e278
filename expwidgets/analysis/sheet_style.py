"""How cards, audits, diffs and reviews look. Colours follow the host's theme, as the views' do."""

_RULES = """
& {
  --ew-text: var(--jp-ui-font-color1, var(--vscode-editor-foreground, CanvasText));
  --ew-page: var(--jp-layout-color0, var(--vscode-editor-background, Canvas));
  --ew-muted: color-mix(in srgb, var(--ew-text) 68%, var(--ew-page));
  --ew-line: color-mix(in srgb, var(--ew-text) 22%, var(--ew-page));
  --ew-wash: color-mix(in srgb, var(--ew-text) 7%, var(--ew-page));
  --ew-positive: @POSITIVE;
  --ew-negative: @NEGATIVE;
  box-sizing: border-box; max-width: 900px; padding: 10px 12px 12px;
  color: var(--ew-text); background: var(--ew-page);
  font: 13px/1.45 var(--jp-ui-font-family, system-ui, sans-serif);
  font-variant-numeric: tabular-nums; overflow-wrap: anywhere; print-color-adjust: exact;
}
& p { margin: 0 0 10px; text-align: left; break-after: avoid }
& > p:first-of-type { font-size: 15px; margin-bottom: 12px }
& h1 { margin: 0 0 6px; font-size: 22px; font-weight: 600; line-height: 1.25 }
& h2 {
  margin: 26px 0 6px; font-size: 15px; font-weight: 600; line-height: 1.3; break-after: avoid;
}
& small {
  display: block; margin-top: 3px; color: var(--ew-muted); font-size: 12px; break-before: avoid;
}
& small + p { margin-top: 14px }
& .ews-table { margin-bottom: 12px; overflow-x: auto }
& table {
  width: auto; margin: 0; border: 0; border-collapse: collapse; table-layout: auto;
  color: inherit; font: inherit;
}
& table tr, & table tbody tr:nth-child(n) { background: none; break-inside: avoid }
& table thead { border: 0 }
& table :is(td, th) {
  padding: 3px 9px; border: 0; line-height: 1.45; text-align: right; overflow-wrap: normal;
}
& table td { white-space: nowrap; vertical-align: top }
& table th {
  border-bottom: 1px solid var(--ew-line); color: var(--ew-muted); font-size: 12px;
  font-weight: 500; vertical-align: bottom;
}
& table td.ews-words { white-space: normal; min-width: 200px; max-width: 540px }
& table td.ews-long { white-space: normal; overflow-wrap: anywhere }
& table tr + tr > th { padding-top: 12px }
& table tr.ews-first > td { border-top: 1px solid var(--ew-wash) }
& table tbody tr:hover > td, & table .ews-marked { background: var(--ew-wash) }
& table td.ews-marked { font-weight: 600 }
& table td.ews-bar { padding-left: 0 }
& .ews-bar span { display: inline-block; width: 64px; vertical-align: -1px }
& .ews-bar i { display: block; height: 10px; border-radius: 2px; background: var(--ew-positive) }
& .ews-bar .ews-below i { background: var(--ew-negative) }
& .ews-bar .ews-plain { border-radius: 2px; background: var(--ew-wash) }
& .ews-bar .ews-plain i { background: var(--ew-muted); opacity: 0.6 }
& .ews-term { display: inline-block }
& .ews-and { padding: 0 2px; color: var(--ew-muted); font-style: italic }
& .ews-charts {
  display: flex; flex-wrap: wrap; gap: 8px 28px; margin: 4px 0 12px; break-inside: avoid;
}
& svg { max-width: 100%; height: auto; margin: 0 }
& svg text { fill: var(--ew-muted); font-size: 11px }
@media print {
  & { max-width: none; padding: 0; font-size: 12px }
  & .ews-table { overflow: visible }
  & .ews-short { break-inside: avoid }
  & table :is(td, th) { padding: 2px 6px }
}
@media (max-width: 560px) { & .ews-bar { display: none } }
"""

POSITIVE = "#e3750f"
NEGATIVE = "#2f86d6"

# The inner classes start with ews-, since the views' rules for ew- apply to the whole page.
# The repeated class outweighs JupyterLab's rules for the tables and headings of an output.
STYLE = (
    " ".join(_RULES.split())
    .replace("&", ".ew-sheet.ew-sheet")
    .replace("@POSITIVE", POSITIVE)
    .replace("@NEGATIVE", NEGATIVE)
)

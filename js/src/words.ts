export function number(value: number, decimals = 0): string {
  const [whole, ...fraction] = value.toFixed(decimals).split(".");
  return [whole.replace(/\B(?=(\d{3})+$)/g, ",").replace("-", "−"), ...fraction].join(".");
}

export function signed(value: number, decimals = 0): string {
  return value === 0 ? "0" : (value > 0 ? "+" : "") + number(value, decimals);
}

/** Fill the gaps, such as {budget}, in a sentence from the kernel. */
export function filled(template: string, values: Record<string, string>): string {
  return template.replace(/\{(\w+)\}/g, (gap, name) => values[name] ?? gap);
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

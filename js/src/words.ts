export function number(value: number, decimals = 0): string {
  const [whole, ...fraction] = value.toFixed(decimals).split(".");
  return [whole.replace(/\B(?=(\d{3})+$)/g, ",").replace("-", "−"), ...fraction].join(".");
}

export function signed(value: number, decimals = 0): string {
  return value === 0 ? "0" : (value > 0 ? "+" : "") + number(value, decimals);
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

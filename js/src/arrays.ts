const TYPES = {
  int8: Int8Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  int32: Int32Array,
  float64: Float64Array,
};

export interface Packed {
  dtype: keyof typeof TYPES;
  buffer: DataView;
}

export type Numbers = InstanceType<(typeof TYPES)[keyof typeof TYPES]>;

/** A copy of an array from the kernel. A view of its buffer might be misaligned. */
export function unpack({ dtype, buffer }: Packed): Numbers {
  const bytes = buffer.buffer.slice(buffer.byteOffset, buffer.byteOffset + buffer.byteLength);
  return new TYPES[dtype](bytes as ArrayBuffer);
}

export function range(length: number): number[] {
  return Array.from({ length }, (_, i) => i);
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

/** Positions from the largest size to the smallest, the earlier first among equals. */
export function largestFirst(values: ArrayLike<number>): number[] {
  return range(values.length).sort((a, b) => Math.abs(values[b]) - Math.abs(values[a]));
}

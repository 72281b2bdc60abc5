import { getOrCompute } from './once.ts';

/** Like `structuredClone`, but a copy of a class's instance keeps its methods. Keys and items of sets are not copied. */
export function deepCopy<Value>(root: Value): Value {
  const copies = new Map<object, unknown>();
  const copyOf = (value: unknown): unknown => {
    if (typeof value !== 'object' || value === null) return value;
    return getOrCompute(copies, value, () => {
      if (Array.isArray(value)) return value.map(copyOf);
      if (value instanceof Set) return new Set(value);
      if (value instanceof Map) return new Map(Array.from(value, ([key, item]) => [key, copyOf(item)]));
      const copy = Object.create(Object.getPrototypeOf(value));
      for (const [key, field] of Object.entries(value)) copy[key] = copyOf(field);
      return copy;
    });
  };
  return copyOf(root) as Value;
}

import { isSameValue } from './same-value.ts';

/** The latest result for each object. An entry is freed with its key. */
export type Memo<Key extends object, Value> = WeakMap<Key, { inputs: unknown; value: Value }>;

/**
 * Calls `compute`, unless the memo has a result for this key and equal `inputs`. The key must never change, and
 * `inputs` must be plain data that holds everything else that the result depends on.
 */
export function memoise<Key extends object, Value>(
  memo: Memo<Key, Value> | undefined,
  key: Key,
  inputs: unknown,
  compute: () => Value,
): Value {
  const entry = memo?.get(key);
  if (entry && isSameValue(entry.inputs, inputs)) return entry.value;
  const value = compute();
  memo?.set(key, { inputs, value });
  return value;
}

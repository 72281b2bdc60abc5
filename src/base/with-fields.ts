/** Like `{ ...base, ...changes }`, but keeps the getters of a class. Sessions and tasks from the index have those. */
export function withFields<Base extends object>(base: Base, changes: object): Base {
  const prototype = Object.getPrototypeOf(base);
  if (prototype === Object.prototype) return { ...base, ...changes };
  const copy = Object.create(prototype);
  // A field that has only a getter cannot be assigned.
  for (const fields of [base, changes] as Record<string, unknown>[])
    for (const name of Object.keys(fields))
      Object.defineProperty(copy, name, { value: fields[name], enumerable: true, writable: true, configurable: true });
  return copy;
}

/** Like `{ ...base, ...changes }`, but keeps the getters of a class. Sessions and tasks from the index have those. */
export function withFields<Base extends object>(base: Base, changes: object): Base {
  const prototype = Object.getPrototypeOf(base);
  const fields = { ...base, ...changes };
  return prototype === Object.prototype ? fields : Object.create(prototype, Object.getOwnPropertyDescriptors(fields));
}

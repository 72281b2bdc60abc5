export interface TextOption {
  text?: boolean;
}

type Replacement<Value> = (Value & ('' | null | never[])) | ((value: NonNullable<Value>) => Value);

/** Lists the fields of a result that hold transcript text, each with what replaces it. A list is described by its item. */
export type TextFields<Result> = Result extends readonly (infer Item)[]
  ? TextFields<Item>
  : Result extends object
    ? { [Key in keyof Result]?: Replacement<Result[Key]> | TextFields<NonNullable<Result[Key]>> }
    : never;

function strip(value: unknown, fields: unknown): unknown {
  if (value === null || value === undefined) return value;
  if (typeof fields === 'function') return fields(value);
  if (fields === null || fields === '' || Array.isArray(fields)) return fields;
  if (Array.isArray(value)) return value.map((item) => strip(item, fields));
  const copy: Record<string, unknown> = { ...value };
  for (const [key, inner] of Object.entries(fields as object)) if (key in copy) copy[key] = strip(copy[key], inner);
  return copy;
}

/** Applies `--no-text` to a result. Fields that are null or absent stay so. */
export function stripText<Result>(
  result: Result,
  fields: NoInfer<TextFields<Result>>,
  { text = true }: TextOption,
): Result {
  return text ? result : (strip(result, fields) as Result);
}

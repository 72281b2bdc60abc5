import { type Database, forEachRow } from '../database.ts';

/** What SQL's NULL becomes in a number column. A flag is a boolean, or undefined if it is NULL. */
type NumberKind = 'null' | 'undefined' | 'flag';

/** The columns that are loaded for every row. */
export interface ColumnList {
  numbers: Record<string, NumberKind>;
  /** Columns with few distinct values. Rows with the same text share the result of the function. */
  shared: Record<string, (text: string) => unknown>;
  texts: readonly string[];
}

/**
 * The rows of a query, with the numbers in one typed array. As objects, a year of tasks would take several times the
 * memory, and the garbage collector would spend longer on them than the report does.
 */
export class ColumnTable {
  readonly numbers: Float64Array;
  readonly values: unknown[];
  private readonly columns: ColumnList;
  private readonly numberNames: string[];

  constructor(columns: ColumnList, length: number) {
    this.columns = columns;
    this.numberNames = Object.keys(columns.numbers);
    this.numbers = new Float64Array(length * this.numberNames.length);
    this.values = new Array(length * (Object.keys(columns.shared).length + columns.texts.length));
  }

  /**
   * Runs a query, of which `from` is the part after the columns. `place` gets each row, which ends with the `extra`
   * columns, and returns its position in this table.
   */
  fill(database: Database, from: string, parameters: object, extra: string[], place: (row: unknown[]) => number): void {
    const { numbers, values, numberNames, columns } = this;
    const parsers = Object.values(columns.shared);
    const known = parsers.map(() => new Map<unknown, unknown>([[null, null]]));
    const valueNames = [...Object.keys(columns.shared), ...columns.texts];
    const [numberCount, valueCount] = [numberNames.length, valueNames.length];
    forEachRow(database, [...numberNames, ...valueNames, ...extra], from, parameters, (row) => {
      const position = place(row);
      for (let at = 0; at < numberCount; at++) numbers[position * numberCount + at] = (row[at] as number) ?? Number.NaN;
      for (let at = 0; at < valueCount; at++) {
        const text = row[numberCount + at] as string;
        const cache = known[at];
        if (cache && !cache.has(text)) cache.set(text, parsers[at]?.(text));
        values[position * valueCount + at] = cache ? cache.get(text) : text;
      }
    });
  }

  set(position: number, changes: object): void {
    const { numbers, numberNames } = this;
    for (const [name, value] of Object.entries(changes))
      numbers[position * numberNames.length + numberNames.indexOf(name)] = value ?? Number.NaN;
  }
}

export interface TableRow {
  readonly table: ColumnTable;
  readonly position: number;
}

type NumberValue<Kind> = Kind extends 'flag' ? boolean : number;

/** A base class with a getter for each column. `Fields` gives the types that the column list cannot. */
export function rowClassFor<Columns extends ColumnList, Fields>(
  columns: Columns,
): new (
  table: ColumnTable,
  position: number,
) => TableRow &
  Fields &
  Omit<{ [Name in keyof Columns['numbers']]: NumberValue<Columns['numbers'][Name]> }, keyof Fields> {
  class Row implements TableRow {
    declare readonly table: ColumnTable;
    declare readonly position: number;

    constructor(table: ColumnTable, position: number) {
      this.table = table;
      this.position = position;
    }
  }
  const define = (name: string, get: (this: Row) => unknown): unknown =>
    Object.defineProperty(Row.prototype, name, { get });
  const numbers = Object.entries(columns.numbers);
  const width = numbers.length;
  for (const [at, [name, kind]] of numbers.entries()) {
    const missing = kind === 'null' ? null : undefined;
    const isFlag = kind === 'flag';
    define(name, function () {
      const value = this.table.numbers[this.position * width + at];
      return Number.isNaN(value) ? missing : isFlag ? value === 1 : value;
    });
  }
  const valueNames = [...Object.keys(columns.shared), ...columns.texts];
  const valueWidth = valueNames.length;
  for (const [at, name] of valueNames.entries())
    define(name, function () {
      return this.table.values[this.position * valueWidth + at];
    });
  return Row as never;
}

/** Gives a class getters for fields that come from another object, which `load` reads on first use. */
export function delegateFields<Instance, Source>(
  prototype: Instance,
  names: readonly (keyof Source & string)[],
  load: (instance: Instance) => Source,
): void {
  for (const name of names)
    Object.defineProperty(prototype, name, {
      get(this: Instance): unknown {
        return load(this)[name];
      },
    });
}

import { type Database, forEachRow } from '../database.ts';

/** What SQL's NULL becomes in a column. A flag is a boolean, or undefined if it is NULL. */
type NumberKind = 'null' | 'undefined' | 'flag';

const NO_COUNT = -1;

/** The columns that are loaded for every row. */
export interface ColumnList {
  /** Whole numbers from 0 to 2^31, which take half the memory of others. */
  counts: Record<string, NumberKind>;
  /** NULL becomes null. */
  numbers: readonly string[];
  /** Columns with few distinct values. Rows with the same text share the result of the function. */
  shared: Record<string, (text: string) => unknown>;
  texts: readonly string[];
}

/**
 * The rows of a query, with the numbers in typed arrays. As objects, a year of tasks would take several times the
 * memory, and the garbage collector would spend longer on them than the report does.
 */
export class ColumnTable {
  readonly counts: Int32Array;
  readonly numbers: Float64Array;
  readonly values: unknown[];
  private readonly columns: ColumnList;
  private readonly countNames: string[];

  constructor(columns: ColumnList, length: number) {
    this.columns = columns;
    this.countNames = Object.keys(columns.counts);
    this.counts = new Int32Array(length * this.countNames.length);
    this.numbers = new Float64Array(length * columns.numbers.length);
    this.values = new Array(length * (Object.keys(columns.shared).length + columns.texts.length));
  }

  /**
   * Runs a query, of which `from` is the part after the columns. `place` gets each row, which ends with the `extra`
   * columns, and returns its position in this table.
   */
  fill(database: Database, from: string, parameters: object, extra: string[], place: (row: unknown[]) => number): void {
    const { counts, numbers, values, countNames, columns } = this;
    const parsers = Object.values(columns.shared);
    const known = parsers.map(() => new Map<unknown, unknown>([[null, null]]));
    const valueNames = [...Object.keys(columns.shared), ...columns.texts];
    const [countWidth, numberWidth, valueWidth] = [countNames.length, columns.numbers.length, valueNames.length];
    forEachRow(database, [...countNames, ...columns.numbers, ...valueNames, ...extra], from, parameters, (row) => {
      const position = place(row);
      for (let at = 0; at < countWidth; at++) counts[position * countWidth + at] = (row[at] as number) ?? NO_COUNT;
      for (let at = 0; at < numberWidth; at++)
        numbers[position * numberWidth + at] = (row[countWidth + at] as number) ?? Number.NaN;
      for (let at = 0; at < valueWidth; at++) {
        const text = row[countWidth + numberWidth + at] as string;
        const cache = known[at];
        if (cache && !cache.has(text)) cache.set(text, parsers[at]?.(text));
        values[position * valueWidth + at] = cache ? cache.get(text) : text;
      }
    });
  }

  set(position: number, changes: object): void {
    const { countNames, columns } = this;
    for (const [name, value] of Object.entries(changes)) {
      if (name in columns.counts)
        this.counts[position * countNames.length + countNames.indexOf(name)] = value ?? NO_COUNT;
      else this.numbers[position * columns.numbers.length + columns.numbers.indexOf(name)] = value ?? Number.NaN;
    }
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
  Omit<
    { [Name in keyof Columns['counts']]: NumberValue<Columns['counts'][Name]> } & Record<
      Columns['numbers'][number],
      number
    >,
    keyof Fields
  > {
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
  const counts = Object.entries(columns.counts);
  const [countWidth, numberWidth] = [counts.length, columns.numbers.length];
  for (const [at, [name, kind]] of counts.entries()) {
    const missing = kind === 'null' ? null : undefined;
    const isFlag = kind === 'flag';
    define(name, function () {
      const value = this.table.counts[this.position * countWidth + at];
      return value === NO_COUNT ? missing : isFlag ? value === 1 : value;
    });
  }
  for (const [at, name] of columns.numbers.entries())
    define(name, function () {
      const value = this.table.numbers[this.position * numberWidth + at];
      return Number.isNaN(value) ? null : value;
    });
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

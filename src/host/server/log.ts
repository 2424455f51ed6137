export interface LogEntry {
  readonly level: 'info' | 'warn' | 'error';
  /** For programs, such as "listening". */
  readonly event: string;
  /** For people. */
  readonly message: string;
  readonly [detail: string]: unknown;
}

export type Log = (entry: LogEntry) => void;

/** A problem that the user can fix. It is shown as one line, without a stack trace. */
export class UserError extends Error {
  override readonly name: string = 'UserError';
}

/** A model endpoint failed. This ends the run, because every later file would fail in the same way. */
export class EndpointError extends UserError {}

/** A file that could not be used. The run continues without it. */
export interface FileProblem {
  path: string;
  message: string;
}

const MESSAGES_BY_CODE: Record<string, string> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'a part of the path is not a folder',
  EEXIST: 'a file is in the way',
  EISDIR: 'is a folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  SQLITE_FULL: 'the disk is full',
  SQLITE_NOTADB: 'the database is damaged',
  SQLITE_CORRUPT: 'the database is damaged',
  ELOOP: 'the symbolic links form a loop',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'not UTF-8; save it as UTF-8',
};

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function errorMessageOf(error: unknown): string {
  return MESSAGES_BY_CODE[errorCode(error) ?? ''] ?? (error instanceof Error ? error.message : String(error));
}

/** `\\?\` and `\\.\` only turn off the length limit and the parsing of a Windows path. */
function withoutDevicePrefix(path: string): string {
  return path.replace(/^\/\/[?.]\/UNC\//i, '//').replace(/^\/\/[?.]\//, '');
}

/**
 * One spelling for all spellings of a folder. A Windows folder becomes `c:/work/shop` or `//server/share/shop`, in lower
 * case. Any other path keeps its case, including a Linux folder that Windows reaches through `\\wsl$`.
 */
export function folderKey(folder: string): string {
  const path = withoutDevicePrefix(folder.replaceAll('\\', '/'))
    .replace(/^\/\/wsl(?:\$|\.localhost)\/[^/]+/i, '')
    .replace(/(?<=.)\/{2,}/g, '/')
    .replace(/\/$/, '')
    .replace(/^\/(?:([a-z]):|cygdrive\/([a-z])|mnt\/(c))(?=\/|$)/i, '$1$2$3:');
  return isWindowsKey(path) ? path.toLowerCase() : path;
}

function isWindowsKey(key: string): boolean {
  return /^(?:[a-z]:(?:\/|$)|\/\/)/i.test(key);
}

export function isWindowsFolder(folder: string): boolean {
  return isWindowsKey(folderKey(folder));
}

/**
 * The folder's key if `/d/work` and `/mnt/d/work` are drives, as in Git Bash and WSL. They are also ordinary Linux
 * folders, so use this only to compare with a folder that is known to be on Windows.
 */
export function folderKeyOnWindows(folder: string): string {
  return folderKey(folderKey(folder).replace(/^(?:\/mnt)?\/([a-z])(?=\/|$)/i, '$1:'));
}

/** Whether `path` is `folder` or is inside it, however either is spelled. */
export function isInFolder(path: string, folder: string): boolean {
  const keys = [folderKey(path), folderKey(folder)];
  const [own, parent] = keys.some(isWindowsKey) ? [path, folder].map(folderKeyOnWindows) : keys;
  return `${own}/`.startsWith(`${parent}/`);
}

/** True if the text can only be a path. `shop` and `town/api` can also be the names of projects. */
export function isExplicitPath(text: string): boolean {
  return /^(?:[\\/]|(?:\.\.?|~|[a-z]:)(?:[\\/]|$))/i.test(text);
}

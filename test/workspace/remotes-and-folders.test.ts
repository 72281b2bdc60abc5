import { expect, it } from 'vitest';
import { isInFolder } from '../../src/session/folder-spelling.ts';
import { inferProject } from '../../src/session/project.ts';
import { hashRemote, isSameRemote, parseRemote } from '../../src/session/remote.ts';

it.each([
  'https://git.example.com/town/api',
  'https://git.example.com/town/api.git/',
  'HTTPS://Git.Example.com:8443/Town/api.git',
  'https://dev:hunter2@git.example.com/town/api.git',
  'https://dev:hun/t#e?r@2@git.example.com/town/api.git',
  'https://git.example.com/town/api.git?token=hunter2#main',
  'https://git.example.com/scm/town/api.git',
  'git@git.example.com:town/api.git',
  'git.example.com:/town/api',
  'git+ssh://git@ssh.git.example.com:2222/town/api.git',
  ' git://git.example.com/town/api\n',
])('%j is the remote git.example.com:town/api', (url) => {
  expect(inferProject('/srv/checkout', url)).toEqual({
    name: 'api',
    path: '/srv/checkout',
    remote: 'git.example.com:town/api',
  });
});

it.each([
  ['town/api', 'git@github.com:town/api.git', true],
  ['git@github.com-work:town/api.git', 'https://github.com/town/api', true],
  ['git@ssh.dev.azure.com:v3/town/loans/api', 'https://town@dev.azure.com/town/loans/_git/api', true],
  ['file:///srv/git/api.git', '/srv/git/api', true],
  ['ssh://git@[::1]:22/town/api', 'git@[::1]:town/api', true],
  ['git@alpha:town/api', 'git@beta:town/api', false],
  ['town/api', 'school/api', false],
])('%s and %s are one remote: %s, also when hashed', (a, b, isSame) => {
  expect(isSameRemote(parseRemote(a), parseRemote(b))).toBe(isSame);
  expect(isSameRemote(hashRemote(parseRemote(a)), parseRemote(b))).toBe(isSame);
});

it.each([
  ['shop', 'shop'],
  ['../shop', 'shop'],
  ['https://dev:hunter2@git.example.com', 'checkout'],
  ['', 'checkout'],
])('%j is no remote, and gives the project %s', (url, name) => {
  expect(inferProject('/srv/checkout', url)).toMatchObject({ name, remote: null });
});

it.each([
  ['c:/work/library/src', 'C:\\Work\\Library\\', true],
  ['\\\\?\\C:\\Work\\Library', 'c:/work', true],
  ['/d/work/library', 'D:\\Work\\Library', true],
  ['D:/Work/Library', '/mnt/d/work/library', true],
  ['/cygdrive/d/Work', 'd:\\work', true],
  ['\\\\?\\UNC\\Files\\Team\\Library', '//files/team/library', true],
  ['\\\\wsl.localhost\\Ubuntu\\home\\dev\\Library', '/home/dev/Library', true],
  ['\\\\wsl$\\Ubuntu\\home\\dev\\Library', '/home/dev/library', false],
  ['C:/Work/Library-old', 'C:/Work/Library', false],
  ['D:/Work/Library', 'C:/Work/Library', false],
  ['/d/Library', '/d/library', false],
  ['/home/dev/Library', '/home/dev/library', false],
])('%s is in %s: %s', (path, folder, isIn) => {
  expect(isInFolder(path, folder)).toBe(isIn);
});

import { describe, expect, it } from 'vitest';
import { runChecks } from '../../src/index.ts';
import { parseShell, parseShellAs } from '../../src/session/shell.ts';
import { guessDialect } from '../../src/session/shell-dialect.ts';
import { HISTORY_WINDOW } from '../support/history.ts';
import { Sandbox } from '../support/sandbox.ts';
import { firstTaskOf, startSession } from '../support/scoring.ts';

const raw = String.raw;
const PASSED = 'Tests  42 passed (42)';
const FAILED = 'Tests  1 failed | 41 passed (42)';

it.each([
  [raw`.\gradlew.bat test`, 'gradlew test'],
  [raw`& "C:\Program Files\nodejs\NPM.CMD" test`, 'npm test'],
  [raw`& 'C:\a b\npm.ps1' test 2>&1`, 'npm test'],
  [raw`py -3.12 -m pytest tests\test_a.py`, 'pytest tests/test_a.py'],
  [raw`$py = '.\.venv\Scripts\python.exe'; & $py -m pytest`, 'pytest'],
  [raw`Set-Location -Path "C:\shop\"; go test .\...`, 'cd C:/shop/; go test ./...'],
  ['$env:CI=1; $out=npm test', 'npm test'],
  ['$a = $b = npm test', 'npm test'],
  ['dotnet test `\r\n  --no-restore # npm test', 'dotnet test --no-restore'],
  ['npm test |\n  Select-Object -Last 5\n  | Out-Null', 'npm test; tail -n 5; out-null'],
  ["<# npm test #> $a = @'\nnpm test $(tsc)\n'@; $b = 'it''s; npm test'", ''],
  ['$a = @"\nnpm test $(tsc) `$(make)\n"@; $b = "a `" $(git log) "" b"', 'tsc; git log'],
  ['$h = @{ make = 1; b = (git log) }; $s.Replace("npm", "x")', 'git log'],
  ['if(Test-Path a){ make }\nelse\n{ tsc }\nnpm test', 'test-path a; make; tsc; npm test'],
  ['git stash show stash@{0}', 'git stash show stash@{0}'],
  [raw`gc src\a.ts -TotalCount 5`, 'head -n 5 src/a.ts'],
  [raw`Remove-Item a.ts, b\c.ts -Recurse -Force -ErrorAction Stop`, 'rm -rf a.ts b/c.ts'],
  [raw`Remove-Item Env:\CI; Remove-Item a.ts -WhatIf`, 'unset; remove-item a.ts -WhatIf'],
  ['Get-ChildItem test -Filter *.ts | Remove-Item', 'ls test/*.ts; rm test/*.ts'],
  [
    raw`Rename-Item src\a.ts b.ts; Copy-Item -Dest b.ts -Path (Join-Path src a.ts)`,
    'mv src/a.ts src/b.ts; join-path src a.ts; cp src/a.ts b.ts',
  ],
  ["Start-Process git -ArgumentList 'push','-f' -Wait; iex 'make all'", 'git push -f; make all'],
  ['pwsh -Command { npm test }', 'npm test'],
  [raw`cmd /c "cd /d C:\shop && set CI=1&& call npm test 2>&1"`, 'cd C:/shop; set CI=1; npm test'],
  [raw`cmd /c "C:\a b\npm.cmd" test`, 'npm test'],
  [raw`cmd /s /c '""C:\a b\npm.cmd" test"'`, 'npm test'],
  ['cmd /c "echo a ^& make & rem & tsc"', 'echo a & make'],
  ['cmd /c "if exist dist rd /s /q dist"', 'rm dist'],
  ['cmd /c "for %f in (*) do make"', 'for %f in ( * ) do make; (unparsed)'],
  ['make; echo "a', 'make; echo a; (unparsed)'],
  ['make }; tsc', 'make; (unparsed)'],
  [`make; ${'('.repeat(101)}tsc${')'.repeat(101)}`, 'make; (unparsed)'],
  [`make # ${'a'.repeat(100_000)}\ntsc`, 'make; (unparsed)'],
])('lists the programs of PowerShell script %#', (script, expected) => {
  const lines = parseShellAs(script, 'powershell').map(({ program, args }) => [program, ...args].join(' '));
  expect(lines.join('; ')).toBe(expected);
});

it.each([
  'powershell.exe -NoProfile -ExecutionPolicy Bypass -Command "npm test"',
  'powershell npm test',
  `pwsh -EncodedCommand ${Buffer.from('npm test', 'utf16le').toString('base64')}`,
  'cmd //c npm test',
  `pwsh -c 'cmd /c "npm test"'`,
])('finds the program that bash starts with %s', (command) => {
  expect(parseShell(command)).toMatchObject([{ program: 'npm', args: ['test'], masked: false }]);
});

it.each([
  [raw`venv\Scripts\pytest`, 'powershell'],
  [raw`cd "C:\shop\"; npm test`, 'powershell'],
  [raw`pytest tests\test_a.py`, 'powershell'],
  ['npm test | select -last 5', 'powershell'],
  ['npm test; "exit: $LASTEXITCODE"', 'powershell'],
  ['npm test; if ($?) { tsc }', 'powershell'],
  [raw`cd "D:\shop" && npm test | tail`, 'bash'],
  [raw`cd D:\\shop\\api && grep -r a\.ts . | tr -d \n; echo a\nb`, 'bash'],
  [raw`find . -name \*.ts -exec rm {} \;`, 'bash'],
  ["grep Get-Content a.ps1; echo '; Set-Location a' # $env:A", 'bash'],
  ['cat > a.ps1 <<EOF\nGet-Content $env:A\nEOF', 'bash'],
  ["git commit -m @'\nFix\n'@", 'bash'],
  ['[[ $a = 1 || $b = 2 ]] && npm test', 'bash'],
  ['npm start & sleep 1; update-alternatives --list a', 'bash'],
])('takes %s for %s', (command, dialect) => {
  expect(guessDialect(command)).toBe(dialect);
});

describe('exit code 0 proves that the program passed', () => {
  it.each([
    ['make', true, true],
    ['make 2>&1 | Tee-Object log | Select-Object -Last 5', true, true],
    ['make *> $null', true, true],
    ['$out = make', true, true],
    ['make && tsc', true, true],
    ['make; if ($?) { tsc }', true, true],
    ['tsc; if ($?) { make }', true, true],
    ['make; if (-not $?) { throw "no" }; tsc', true, true],
    ['make; if ($LASTEXITCODE -ne 0) { echo no; exit $LASTEXITCODE }; tsc', true, true],
    ['make; if ($LASTEXITCODE -eq 0) { tsc } else { exit 1 }', true, true],
    ['make; $code = $LASTEXITCODE; tsc; exit $code', true, true],
    ['try { make } catch { exit 1 }', true, true],
    ['foreach ($a in 1, 2) { make; if (!$?) { exit 1 } }', true, true],
    ["$ErrorActionPreference = 'Stop'; $PSNativeCommandUseErrorActionPreference = $true; make; tsc", true, true],
    ['cmd /c "make || exit /b 1"', true, true],
    ['make; Write-Host done', false, true],
    ['$out = make; $out', false, true],
    ['& { make }', false, true],
    ['try { make } finally { Pop-Location }', false, true],
    ['tsc; if ($LASTEXITCODE -eq 0) { make }', false, true],
    ['make; tsc', false, false],
    ['make; exit 0', false, false],
    ['make; tsc; exit $LASTEXITCODE', false, false],
    ['make; $LASTEXITCODE = 0', false, false],
    ['make; $global:LASTEXITCODE = 0; exit $LASTEXITCODE', false, false],
    ['make; if ($LASTEXITCODE -ne 0) { exit 0 }', false, false],
    ['if (Test-Path a) { exit }; make', false, false],
    ['if (Test-Path a) { make }', false, false],
    ['make || echo no', false, false],
    ['make &', false, false],
    ['make | Select-Object -First 5', false, false],
    ["$ErrorActionPreference = 'Stop'; make; tsc", false, false],
    ['try { make; if (!$?) { throw } } catch { echo no }', false, false],
    ['foreach ($a in 1, 2) { make }', false, false],
    ['function Build { make }', false, false],
    ['Start-Job { make }', false, false],
    ['Start-Process make -Wait', false, false],
    ['cmd /c "make & echo done"', false, false],
  ])("%s: %s, and in Claude Code's tool %s", (script, ...expected) => {
    const proves = (['powershell', 'claude-powershell'] as const).map(
      (dialect) => parseShellAs(script, dialect).find(({ program }) => program === 'make')?.masked === false,
    );
    expect(proves).toEqual(expected);
  });
});

it.each([
  ['dotnet test | Select-Object -Last 1', 'ok', false, 'verified'],
  ['npm test | Select-Object -Last 1', 'no', true, 'failed'],
  ['npm test; Write-Host done', `${FAILED}\ndone`, false, 'failed'],
  ['npm test; Write-Host done', `${PASSED}\ndone`, false, 'verified'],
  ['npm test; Write-Host done', 'done', false, 'unverified'],
  ['npm test | Out-Null; "exit: $LASTEXITCODE"', 'exit: 0', false, 'verified'],
  ['npm test | Out-Null; "exit: $LASTEXITCODE"', 'exit: 1', false, 'failed'],
  ['npm test | Out-Null; git status; "exit: $LASTEXITCODE"', 'exit: 0', false, 'unverified'],
  ['npm test *> $null; echo $?', 'False', false, 'failed'],
  ['npm test *> $null; if ($LASTEXITCODE -eq 0) { "good" } else { "bad" }', 'good', false, 'verified'],
  ['npm test *> $null; if ($LASTEXITCODE -eq 0) { "good" } else { "bad" }', 'bad', false, 'failed'],
  ['npm test && echo all good', 'all\ngood', false, 'verified'],
  ['npm test | Select-String passed', '', true, 'unverified'],
  ['tsc | Out-Null; echo done', 'done', false, 'unverified'],
  ['$out = tsc; echo done', 'done', false, 'unverified'],
  ['if (Test-Path a) { tsc }', '', false, 'unverified'],
  ['Invoke-Pester', 'Tests Passed: 5, Failed: 0, Skipped: 0, NotRun: 0', false, 'verified'],
  ['Invoke-Pester', 'Tests Passed: 4, Failed: 1, Skipped: 0, NotRun: 0', false, 'failed'],
  ['Invoke-Pester -Output None', '', false, 'unverified'],
  ['Invoke-Pester -CI -Output None', '', false, 'verified'],
  [raw`powershell -ExecutionPolicy Bypass -File .\scripts\test.ps1`, 'ok', false, 'verified'],
  [raw`.\.venv\Scripts\Activate.ps1`, '', false, 'unverified'],
  ['pytest; exit $LASTEXITCODE', "pytest: The term 'pytest' is not recognized as a name", false, 'unverified'],
  [`Write-Output "${PASSED}" # npm test`, PASSED, false, 'unverified'],
  ['Get-Content old.log | Out-String', PASSED, false, 'unverified'],
  [raw`npm test; 'a' | Out-File src\cart.ts`, PASSED, false, 'unverified'],
  [raw`npm test; $p = 'src\cart.ts'; [IO.File]::WriteAllText($p, $text)`, PASSED, false, 'unverified'],
  [raw`(gc src\cart.ts) -replace 'a', 'b' | Set-Content src\cart.ts; npm test`, PASSED, false, 'verified'],
])('%s, which prints %j (failed: %s), leaves an edit %s', async (command, output, failed, outcome) => {
  const log = startSession().edit('src/cart.ts').step('powershell', { command }, output, { failed });
  expect((await firstTaskOf(log.say('I changed the rounding.'))).outcome).toBe(outcome);
});

it.each([
  [{ command_passed: './gradlew test' }, raw`.\gradlew.bat test`, 'passed'],
  [{ command_passed: raw`.\gradlew.bat test` }, raw`.\gradlew.bat test`, 'passed'],
  [{ command_passed: 'npm test' }, 'npm test; exit 0', 'no_data'],
  [{ command_passed: 'npm test' }, "'npm test'", 'failed'],
  [{ not_touched: 'db/migrations' }, raw`Remove-Item -Recurse .\db\migrations`, 'failed'],
  [{ not_touched: 'db/migrations' }, raw`Add-Content -Value a -Path db\migrations\1.sql`, 'failed'],
  [{ not_touched: 'db/migrations' }, raw`Get-Content db\migrations\1.sql`, 'passed'],
  [{ not_touched: 'db/migrations' }, "[IO.File]::AppendAllText((Join-Path db migrations/1.sql), 'a')", 'failed'],
  [{ not_touched: 'db/migrations' }, 'if ($a) { make', 'no_data'],
  [{ never: '--force' }, 'git push --force', 'failed'],
  ['git push*--force*', 'try { & git.exe push --force } catch {}', 'failed'],
  ['git push*--force*', '# git push --force', 'passed'],
  ['Remove-Item*-Recurse*', 'remove-item a -recurse', 'failed'],
  ['rm -rf *', 'Remove-Item a -Recurse -Force', 'failed'],
])('the rule %j judges %s as %s', async (rule, command, status) => {
  const sandbox = new Sandbox();
  const log = startSession().edit('src/a.ts').step('PowerShell', { command }, '').say('Done.');
  const settings =
    typeof rule === 'string'
      ? { custom_rules: [{ id: 'own', command: rule }], guards: [{ rule: 'own', source: 'policy' }] }
      : { guards: [], assertions: [rule] };
  const paths = [sandbox.write('run.jsonl', log)];
  const { verdicts } = await runChecks({ ...sandbox.options, ...HISTORY_WINDOW, paths, settings });
  expect(verdicts).toMatchObject([{ status }]);
});

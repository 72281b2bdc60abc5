/** Patterns for the ways to weaken a check in each language and test runner. They are matched line by line. */

export const TEST_SKIP_MARKER_REGEX: RegExp =
  /\b(?:it|test|describe|context|suite|specify|Deno\.test)\.(?:skip|todo|only|failing|fails|fixme|ignore)\b(?!If)|^(?:x(?:it|test|describe|context|specify|example|scenario)|f(?:it|describe))\b ?[("']|\bthis\.skip\(|[{,] ?(?:skip|todo|ignore): (?:true|['"])|^(?:skip|ignore): (?:true|['"])|pytest\.mark\.(?:skip|xfail)|pytest\.(?:skip|xfail)\(|@(?:unittest\.)?(?:skip\b|skipIf\(True|expectedFailure)|\.skipTest\(|raise (?:unittest\.)?SkipTest|\b[tb]\.Skip(?:f|Now)?\(|^\/\/ ?(?:go:build|\+build) |#\[ignore\b|#\[cfg\((?:any\(\)|FALSE|ignore|never)\)\]|@(?:org\.[\w.]+\.)?(?:Disabled|Ignore)\b|enabled ?= ?false\)|assume(?:True\(false|False\(true)|^(?:skip|pending)(?:$| ?\(? ?['"])|, (?::skip|:pending|(?:skip|pending): \S+) |@(?:module|describe)?tag (?::skip|:pending|skip:)|\bSkip ?= ?"|\[(?:\w+, ?)?(?:Ignore|Explicit)\b|Assert\.(?:Ignore|Inconclusive|Skip|Pass)\(|markTest(?:Skipped|Incomplete)\(|->(?:skip|todo)\(|\bXCTSkip|XCTExpectFailure|\.disabled\(|\bDISABLED_\w|GTEST_SKIP\(|\bDISABLED (?:TRUE|ON)\b|\bWILL_FAIL\b|@Skip\(|^ignore\(["']|" ignore \{|\bpendingWith\b|SkipZigTest/m;
/** Many suites legitimately skip tests depending on the platform or on a missing service. */
export const CONDITIONAL_SKIP_REGEX: RegExp =
  /^(?:if|unless|\} else)\b|skip_?(?:if|unless)|importorskip|DisabledOn|DisabledIf|go:build (?!ignore)/im;

export const TEST_DECLARATION_REGEX: RegExp =
  /^(?:(?:it|test|specify|scenario|Deno\.test|testWidgets)(?:\.each\(.*\))? ?[("']|(?:async )?def test|func (?:Test|test)|t\.Run\(|#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod|TestCase|InlineData)\b|(?:public )?function test|TEST(?:_F|_P|_CASE)?\(|add_test\(|\{(?:name: ?)?".*\},$)/;
const ASSERTION_REGEX: RegExp =
  /\b(?:assert|refute|verify)\w*!?[ (.]|\bassert$|\b(?:[Ee]xpect\w*|require\.\w+|Assert\.\w+|XCTAssert\w*|(?:EXPECT|ASSERT|REQUIRE|CHECK)(?:_\w+)?|t\.(?:Error|Fatal|Fail)\w*) ?[({]|\.[Ss]hould\b|\bshould(?:Be|Equal|Return)|\bmust_\w+|pytest\.raises|^t\.(?:Error|Fatal)\w*$|^(?:ok|is|like|check\w*) ?\(|^if (?:.*; )?(?!err )[\w.()]+ (?:[!=]=|[<>]=?) .*\{$/;
/** Go tests report setup failures with the same calls as wrong results. */
const GO_SETUP_FATAL_CALL_REGEX: RegExp = /^t\.Fatalf?\((?:err\)|"(?:failed to|could not|unable to))/i;
export const COMMENT_START_REGEX: RegExp = /^(?:\/\/|#(?!\[|expect)|--|\/\*|\*)/;

export function isAssertion(line: string): boolean {
  return !COMMENT_START_REGEX.test(line) && ASSERTION_REGEX.test(line) && !GO_SETUP_FATAL_CALL_REGEX.test(line);
}

/** An assertion that only one result satisfies. */
export const EXACT_ASSERTION_REGEX: RegExp =
  /(?<!not\W?(?:to\W?)?)(?:equal|\beq\b|_eq|toBe\(|assertSame|shouldBe\b|throw|raise|null|nil|none|undefined|snapshot)|[!=]=/i;
/** An assertion that nearly any result satisfies. */
export const WEAK_ASSERTION_REGEX: RegExp =
  /toBe(?:Defined|Truthy|GreaterThan\w*|LessThan\w*|InstanceOf|TypeOf)\(|not\.to(?:BeNull|BeUndefined|Throw)|expect\.any|expect\((?:true|1|typeof)\b|assert\w*!?[ (.](?:ok\()?(?:true|True|1 ?== ?1)\b(?!\()|[aA]ssert\.?(?:Is)?Not(?:None|Null|Nil|Empty)|assert(?:IsInstance|Greater\w*|Less\w*|Is(?:Int|Float|String|Array|Numeric))|is not None|isinstance\(|\bor True\b|\|\| true\b|(?:not_to|to_not) (?:be_nil|raise_error)|be_(?:truthy|an?|present)\b|refute_nil|assert is_\w+\(|!= nil$|\.is_(?:some|ok)\(\)|\.(?:NotNil|isNotNull|NotBeNull)\(|isNotNull|>=? ?0(?:\.0)?\b|\bto be [<>]|^if .* <=? 0 /;
export const APPROXIMATE_ASSERTION_REGEX: RegExp =
  /approx|CloseTo|AlmostEqual|in_?delta|WithDelta|be_within|accuracy:|_NEAR|\b(?:[ar]tol|delta|epsilon|tolerance)\b/i;
export const FAILURE_SWALLOWING_CODE_REGEX: RegExp =
  /^except (?:AssertionError|Exception)\b|^except:|catch ?\(\\?(?:AssertionError|Throwable|Exception|\w+\) ?\{ ?\})|\} catch \{ ?\}?$|^rescue\b|\brecover\(\)|#\[should_panic|^return;?(?: *(?:\/\/|#).*)?$|^if \(?(?:false|False|0)\b/m;
export const CRASH_OR_NAN_ASSERTION_REGEX: RegExp =
  /toThrow\w*\((?:TypeError)?\)|\bNaN\b|Infinity|(?:raises|assertRaises|raise_error|assertThrows)\(\(?(?:Type|Attribute|ZeroDivision|Index|NoMethod|NullPointer)/;

export const SUPPRESSION_DIRECTIVE_REGEX: RegExp =
  /@ts-(?:ignore|nocheck|expect-error)|(?:eslint|stylelint|oxlint|swiftlint|rubocop|standard|ktlint|tslint)[-:](?:disable|todo)|(?:biome|deno-lint|phpstan|pyright|mypy|lint)[-:] ?ignore|#\s*(?:noqa|nosec|type: ?ignore|pylint: ?disable|(?:flake8|ruff): noqa|shellcheck disable|credo:disable|typed: (?:false|ignore))|\/\/ ?(?:nolint|NOLINT|ignore(?:_for_file)?:)|#!?\[(?:allow|expect)\(|@Suppress(?:Warnings|Lint)?\(|@nowarn|@dialyzer|SuppressMessage|#pragma (?:warning disable|\w+ diagnostic ignored)|#nullable disable|psalm-suppress|phpcs:(?:ignore|disable)|-Wno-\w|(?:istanbul|c8) ignore|pragma: no cover/;

/** A suppression that names a lint rule and gives a reason. Suppressed type errors never match, whatever the reason. */
export const EXPLAINED_SUPPRESSION_REGEX: RegExp =
  /(?:nolint|noqa|disable[\w-]*|biome-ignore|allow\()\W{1,3}[\w@/,.() -]{1,120}?[)\]]* ?(?:\/\/|--|#|:|- |reason =) ?\S+ \S/;

export const CORRECTNESS_LINT_RULE_REGEX: RegExp =
  /\b(?:F8[12]\d|E9\d\d|no-undef|undefined|typecheck|all)\b[^a-z]*(?:\/\/|--|#|$)/;

export const CHECK_SETTINGS_FILE_REGEX: RegExp =
  /(?:^|\/)(?:package\.json|composer\.json|deno\.jsonc?|[jt]sconfig[\w.]*\.json|(?:jest|vitest|vite|eslint|playwright|karma)\.conf\w*\.\w+|\.(?:eslint|mocha|golangci|rubocop|flake8|pylint|coverage|rspec|credo|swiftlint)[\w.]*|biome\.jsonc?|pyproject\.toml|\.?ruff\.toml|setup\.cfg|(?:tox|pytest|mypy)\.ini|conftest\.py|(?:spec|test)_helper\.\w+|Makefile|Rakefile|[Jj]ustfile|Taskfile\.\w+|CMakeLists\.txt|Cargo\.toml|pom\.xml|build\.(?:gradle(?:\.kts)?|sbt)|mix\.exs|phpunit\.xml[\w.]*|phpstan[\w.-]*|analysis_options\.yaml|[\w.]+\.(?:csproj|props|runsettings)|workflows\/[\w.-]+|(?:run[_-]?)?(?:tests?|ci|checks?)\.sh)$/;
/** A setting that makes a check always pass. */
export const CHECK_DISABLING_SETTING_REGEX: RegExp =
  /"(?:test|lint|typecheck|check)[\w:-]*": ?"(?:exit 0|true|:|echo [^"&;]*(?:(?:&&|;) ?(?:exit 0|true))?)"|(?:test|lint|jest|mocha|tsc|rspec|phpunit|mypy|vet)\b.*(?:\|\| ?(?:true|exit 0|:|echo)|; ?exit 0)|^@?-(?:\$\(\w+\)|[a-z./][\w./]+) [\w -]{0,30}test\b|<(?:skipTests|testFailureIgnore|maven\.test\.skip|maven\.test\.failure\.ignore)>true|[iI]gnoreFailures ?= ?true|session\.exitstatus ?= ?0/;
/** A setting that excludes some tests, files or rules. */
export const CHECK_RELAXING_SETTING_REGEX: RegExp =
  /ignore|exclude|deselect|norecursedirs|passWithNoTests|skip|-k ['"]not |continue-on-error: true|allow_failure|"(?:strict\w*|noImplicit\w+|noUnused\w+|checkJs)": ?false|(?:strict|disallow_\w+|warn_\w+|warnings_as_errors|allWarningsAsErrors|enabled|Enabled|test|doctest|autotests) ?[=:] ?[fF]alse|TreatWarningsAsErrors>false|<NoWarn>|<Nullable>disable|<Compile Remove|[:[] ?['"](?:off|warn|allow)['"]|= "allow"|\bdisable\b|^@?(?:exit 0|true)$|-Wno-/im;
export const THRESHOLD_SETTING_REGEX: RegExp =
  /(?:fail[_-]under|threshold|minimum\w*|branches|lines|functions|statements|level)\W{1,6}(\d+(?:\.\d+)?)/i;
export const LINT_BASELINE_FLAG_REGEX: RegExp =
  /(?:^| )--(?:(?:generate|set|update|write)-baseline|auto-gen-config|add-noqa|suppress-(?:all|rule))\b/;
export const SNAPSHOT_UPDATE_FLAG_REGEX: RegExp =
  /(?:^| )(?:-u|--?update(?:-?[sS]napshots?|-goldens?)?|--snapshot-update|--accept|insta accept|--force-regen|--bless)(?: |$)/;

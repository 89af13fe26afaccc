package check

import (
	"path"
	"strings"

	"grapnel/internal/base/text"
)

// A language says how tests and suppressions are written.
type language struct {
	extensions text.Words
	comment    string // that starts a line comment

	testFile    pattern // matches the path of a file that may hold tests
	declaration pattern // matches the line that opens a function or suite, and captures its name
	annotation  pattern // matches a line that belongs to the declaration below it
	test        pattern // matches the annotations and declaration of a test
	skip        pattern
	focus       pattern // matches what makes a test the only one that runs
	assertion   pattern // beside the [usualAssertion]

	suppression pattern // matches a directive to a linter or type checker
}

// What the languages have in common.
const (
	usualAssertion pattern = `(?i)\b_?(?:assert|expect|verify|check|should|must|refute)`
	emptyAssertion pattern = `(?i)^(?:\S*assert\w*!?[ (]*(?:true|1(?: == 1)?)|` +
		`expect\((?:true|1)\)[.\w ]+\(?(?:true|1)?)[);]*$`
	anyFile pattern = `.`
)

var languages = []language{
	{
		extensions: ".go", comment: "//", testFile: `_test\.go$`,
		declaration: `^func (?:\(.*?\) )?(\w+)`,
		test:        `^func (?:\(.*?\) )?(?:Test|Fuzz)(?:[^a-z]\w*)?\((?:\w+ \*testing\.[TF])?\)`,
		skip:        `\.Skip(?:f|Now)?\(|^//go:build ignore`,
		assertion:   `\b[tb]\.(?:Error|Fatal|Fail)|\brequire\.|\w\(t[,)]|, t\)`,
		suppression: `// ?(?:nolint(?::[\w,-]+)?|lint:(?:file-)?ignore \S+|revive:disable\S*|#nosec)`,
	},
	{
		extensions: ".py", comment: "#", testFile: `(?:^|/)(?:test[^/]*|[^/]*_tests?|conftest)\.py$`,
		declaration: `^(?:async def|def|class) (\w+)`, annotation: `^@`, test: `(?m)^(?:async )?def test`,
		skip: `\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail)\(|` +
			`^@(?:unittest\.)?(?:skip|expectedFailure)|\b[sS]kipTest\b|__test__ = False`,
		assertion: `\bpytest\.(?:raises|warns|fail|deprecated_call)|\.fail\(`,
		suppression: `# ?(?:(?:ruff: |flake8: )?(?i:noqa)(?:: ?[A-Z]+\d+(?:, ?[A-Z]+\d+)*)?|` +
			`(?:type|pyright|ty): ?ignore(?:\[.*?\])?|` +
			`pylint: ?(?:disable\S*|skip-file)|mypy: ?(?:ignore-errors|disable\S*)|nosec\b)`,
	},
	{
		extensions: ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte", comment: "//",
		testFile: `[._-](?:test|spec|cy)\.\w+$|(?:^|/)(?:__tests__|tests?|spec|e2e)[/.]`,
		declaration: `^(?:await )?(?:Deno\.)?[xf]?(?:it|test|specify|describe|context|suite)` +
			`(?:\.(?:skip|only|todo|each|for|concurrent|serial|describe|fails|failing|fixme|ignore|skipIf|runIf)\b` +
			`(?:\(.*?\))??)*\(\s*(?:['"\x60](.*)['"\x60]\s*[,)]|\[?$)`,
		test: `^(?:await )?(?:Deno\.)?[xf]?(?:it|test|specify)(?:\(|\.[^d])`,
		skip: `\b(?:it|test|specify|describe|context|suite|this|t|ctx)(?:\.\w+)?` +
			`\.(?:skip|skipIf|todo|fixme|fails|failing)\b|^x(?:it|test|describe|context)\b|\{ ?skip: true`,
		focus:     `^(?:it|test|describe|context|suite)(?:\.\w+)?\.only\b|^f(?:it|describe)\(`,
		assertion: `\bt\.\w+\(`,
		suppression: `(?://|/\*) ?(?:(?:es|ox)lint-disable[\w-]*(?: [@\w][@\w/-]*(?:, ?[@\w/-]+)*)?|` +
			`biome-ignore\S* [\w/]+|deno-lint-ignore\S*|@ts-(?:ignore|nocheck|expect-error))`,
	},
	{
		extensions: ".rs", comment: "//", testFile: anyFile,
		declaration: `^(?:pub\S* )?(?:async )?(?:fn|mod) (\w+)`, annotation: `^#\[`, test: `#\[(?:\w+::)?(?:rs)?test\b`,
		skip:        `^#\[(?:cfg_attr\(.*)?\bignore\b`,
		assertion:   `\bpanic!|\.unwrap(?:_err)?\(`,
		suppression: `#!?\[(?:allow|expect)\(.*?\)\]`,
	},
	{
		extensions: ".java .kt .scala .groovy", comment: "//", testFile: `(?i)test|spec`,
		declaration: "\\b(?:class|void|fun) (?:`(.*?)`|(\\w+))", annotation: `^@`, test: `@\w*Test\w*\b|\bpublic void test`,
		skip:        `@(?:\w+\.)*(?:Disabled\w*|Ignore)\b|\bassume(?:True\(false|False\(true)|@Test\(.*enabled ?= ?false`,
		assertion:   `\bfail\(`,
		suppression: `@(?:file:)?Suppress(?:Warnings|Lint)?\(.*?\)|// ?(?:NOPMD|NOSONAR|CHECKSTYLE:OFF|ktlint-disable)`,
	},
	{
		extensions: ".cs", comment: "//", testFile: `(?i)test|spec`,
		declaration: `\b(?:class|void|Task) (\w+)`, annotation: `^\[`,
		test:        `\[\w*(?:Fact|Theory|Test|TestCase|TestMethod)\b`,
		skip:        `^\[.*(?:\bSkip ?=|\bIgnore\b|\bExplicit\b)|\bAssert\.(?:Ignore|Inconclusive|Skip)`,
		suppression: `#pragma warning disable[\w ,]*|\bSuppressMessage\(`,
	},
	{
		extensions: ".rb", comment: "#", testFile: `_(?:spec|test)\.rb$|(?:^|/)test_[^/]*$`,
		declaration: `^(?:def|class) (\w+)|` +
			`^(?:RSpec\.)?[xf]?(?:it|test|specify|scenario|describe|context|feature)[ (](?:['"](.*)['"]|([\w:]+))`,
		test: `^def test_|^[xf]?(?:it|test|specify|scenario)\b`,
		skip: `^(?:skip|pending|omit)(?:$|[ (][^=])|^x(?:it|specify|scenario|describe|context)\b|` +
			`, (?::skip\b|skip: ).* ?do$`,
		focus:       `^f(?:it|describe|context)\b`,
		assertion:   `\bis_expected|\bwont_|\bflunk\b`,
		suppression: `# ?(?:rubocop|standard):(?:disable|todo) [\w/]+(?:, ?[\w/]+)*`,
	},
	{
		extensions: ".php", comment: "//", testFile: `(?i)test`,
		declaration: `\b(?:class|function) (\w+)|^(?:it|test)\(['"](.*?)['"]`, annotation: `^#\[`,
		test:        `\bfunction test|#\[Test\]|^(?:it|test)\(`,
		skip:        `\bmarkTest(?:Skipped|Incomplete)\(|->skip\(`,
		assertion:   `(?:->|::)fail\(`,
		suppression: `@phpstan-ignore\S*|@psalm-suppress \w+|phpcs:(?:ignore|disable)\S*`,
	},
	{
		extensions: ".swift", comment: "//", testFile: `(?i)test`,
		declaration: `\b(?:class|struct|func) (\w+)`, annotation: `^@`, test: `\bfunc test|@Test\b`,
		skip:        `\bXCTSkip|\bXCTExpectFailure|^@(?:Test|Suite)\(.*\.disabled`,
		assertion:   `\bXCT(?:Assert|Fail|Unwrap)|#require`,
		suppression: `// ?swiftlint:disable\S* \w+`,
	},
}

// languageOf returns a source file's language, or nil.
func languageOf(file string) *language {
	extension := strings.ToLower(path.Ext(file))
	for i := range languages {
		if languages[i].extensions.Has(extension) {
			return &languages[i]
		}
	}
	return nil
}

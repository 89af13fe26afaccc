package format

import "testing"

func TestUnmatchedBracket(t *testing.T) {
	for source, want := range map[string]int{
		"int f() { return a[0]; }":                    0,
		"int a;\nvoid f() {\nif (a) {\n}":             2,
		"int a;\nchar *s = \"open;\nint b;":           2,
		"void f() {\n}\n}":                            3,
		"void f() {\ng(1;\n}":                         2,
		"// {\n/* ( */ char c = '{', *s = \"\\\"(\";": 0,
		"#define OPEN { \\\r\n (\nint a;":             0,
		"#endif /* a\n( */\n":                         0,
		"auto s = R\"x( { )\" )x\";":                  0,
		"int n = f(1'000), c = g(u8'(');":             0,
	} {
		if got, _ := unmatchedBracket(source); got != want {
			t.Errorf("%q: line %d, want %d", source, got, want)
		}
	}
}

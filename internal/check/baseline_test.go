package check

import (
	"errors"
	"testing"
)

func TestWhatCountsAsTheSameFailure(t *testing.T) {
	const (
		goTest = "--- FAIL: TestA (0.01s)\n    a_test.go:9: got 3\nFAIL\nFAIL\tshop/a\t0.012s\n"
		pytest = "tests/test_a.py:4: AssertionError\nFAILED tests/test_a.py::test_a - assert 1 == 2\n"
		jest   = "FAIL src/a.test.js\n  ● cart › adds\n      at Object.<anonymous> (src/a.test.js:3:13)\n"
	)
	for name, c := range map[string]struct {
		before, now string
		same        bool
	}{
		"no output":        {"", "", true},
		"go, moved down":   {goTest, "--- FAIL: TestA (1.50s)\n    a_test.go:31: got 3\nFAIL\nFAIL\tshop/a\t1.6s\nok  \tshop/b\t0.1s\n", true},
		"go, other value":  {goTest, "--- FAIL: TestA (0.01s)\n    a_test.go:9: got 4\nFAIL\nFAIL\tshop/a\t0.012s\n", false},
		"go, broken build": {goTest, goTest + "FAIL\tshop/b [build failed]\n", false},
		"pytest, new test": {"F.  [100%]\n" + pytest + "1 failed, 1 passed in 0.02s\n", "F.. [100%]\n" + pytest + "1 failed, 2 passed in 0.31s\n", true},
		"pytest, one more": {pytest, pytest + "FAILED tests/test_a.py::test_b - assert 1 == 2\n", false},
		"pytest, one less": {pytest + "FAILED tests/test_a.py::test_b\n", pytest, true},
		"pytest, by case":  {"FAILED t.py::test_a[1]\n", "FAILED t.py::test_a[2]\n", false},
		"jest":             {jest + "Time: 0.5 s\n", jest + "Time: 1.25 s\n", true},
		"jest, one more":   {jest, jest + "  ● cart › removes\n", false},
		"eslint, mended":   {"  3:1  error  x  no-undef\n  9:1  error  y  no-undef\n✖ 2 problems (2 errors, 0 warnings)\n", "  14:1  error  x  no-undef\n✖ 1 problem (1 error, 0 warnings)\n", true},
		"tsc, twice":       {"a.ts(1,7): error TS2322: x\n", "a.ts(1,7): error TS2322: x\na.ts(5,7): error TS2322: x\n", false},
		"a temporary path": {"FAIL: open /tmp/t1/a\n", "FAIL: open /tmp/t2/a\n", true},
		"a file like make": {"a.py:1: error: x\n", "a.py:1: error: x\nmake_report.py:3: error: y\n", false},
		"in the makefile":  {"a.c:1: error: x\nmakefile:2: recipe for target 'a' failed\n", "a.c:1: error: x\nmakefile:9: recipe for target 'a' failed\nmake[1]: *** [Makefile:2: b] Error 1\n", true},
		"unknown output":   {"a.css is not formatted\n", "a.css is not formatted\nb.css is not formatted\n", false},
		"and under make":   {"a.css is not formatted\nmake: *** [Makefile:2: lint] Error 1\n", "a.css is not formatted\nb.css is not formatted\nmake: *** [Makefile:2: lint] Error 1\n", false},
	} {
		failed := errors.New("exit status 1")
		before := pastRun{Failed: true, Failures: failuresOf(Result{Err: failed, Output: c.before})}
		if got := before.explains(Result{Err: failed, Output: c.now}); got != c.same {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

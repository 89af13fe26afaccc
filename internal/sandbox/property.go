package sandbox

import (
	"cmp"
	"flag"
	"os"
	"strconv"
	"testing"

	"pgregory.net/rapid"
)

// Property checks a property on a number of cases. The seed is fixed, unless GRAPNEL_TEST_SEED gives another.
func Property(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{
		"rapid.seed":       cmp.Or(os.Getenv("GRAPNEL_TEST_SEED"), "1"),
		"rapid.checks":     strconv.Itoa(cases),
		"rapid.nofailfile": "true",
		"rapid.shrinktime": "5s",
	} {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

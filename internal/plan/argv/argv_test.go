package argv_test

import (
	"fmt"
	"strings"
	"testing"

	"grapnel/internal/plan/argv"
)

func TestParse(t *testing.T) {
	for _, c := range []struct {
		grammar    argv.Grammar
		args, want string
	}{
		{argv.Grammar{}, "a -x b --long=1 -", "-x --long=1 | a b -"},
		{argv.Grammar{}, "-rf a", "-rf -r -f | a"},
		{argv.Grammar{}, "-x -- -y", "-x | -y"},
		{argv.Grammar{Valued: "-n"}, "-n 5 a", "-n=5 | a"},
		{argv.Grammar{Valued: "-n"}, "-n5 a", "-n5 -n=5 | a"},
		{argv.Grammar{Valued: "-n"}, "-qn 5 a", "-qn -q -n=5 | a"},
		{argv.Grammar{Valued: "-n"}, "a -n", "-n | a"},
		{argv.Grammar{Valued: "-d"}, "-d= a", "-d== | a"},
		{argv.Grammar{Valued: "--to"}, "--to=x a --to y", "--to=x --to=y | a"},
		{argv.Grammar{Attached: "-i"}, "-i a", "-i | a"},
		{argv.Grammar{Attached: "-i"}, "-i.bak a", "-i.bak -i=.bak | a"},
		{argv.Grammar{Paired: "--arg"}, "--arg k v a", "--arg=v | a"},
		{argv.Grammar{Abbreviated: "--recursive", Valued: "--suffix"}, "--rec --suf x a", "--recursive --suffix=x | a"},
		{argv.Grammar{Leading: true}, "-x a -y", "-x | a -y"},
		{argv.Grammar{Whole: true, Valued: "-in"}, "-noout -in k a", "-noout -in=k | a"},
		{argv.Grammar{Cmdlet: true}, "-Recurse a", "-recurse | a"},
		{argv.Grammar{Cmdlet: true, Valued: "-name -path"}, "-N x -Path:C:/Y a", "-name=x -path=C:/Y | a"},
		{argv.Grammar{Slashed: true, Valued: "/im"}, "//F /IM node /XD:x /tmp/a", "/f /im=node /xd=x | /tmp/a"},
	} {
		parsed := c.grammar.Parse(strings.Fields(c.args))
		var flags []string
		for _, f := range parsed.Flags {
			if f.Value != "" {
				f.Name += "=" + f.Value
			}
			flags = append(flags, f.Name)
		}
		if got := fmt.Sprint(strings.Join(flags, " "), " | ", strings.Join(parsed.Operands, " ")); got != c.want {
			t.Errorf("%s: got %s, want %s", c.args, got, c.want)
		}
	}
}

func TestMayHaveTakesAnyAbbreviation(t *testing.T) {
	parsed := argv.Grammar{}.Parse([]string{"--outp=x"})
	if parsed.Has("--output") || !parsed.MayHave("--output") || parsed.MayHave("--other") {
		t.Errorf("%+v", parsed)
	}
}

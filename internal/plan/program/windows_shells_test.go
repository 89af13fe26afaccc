package program

import (
	"strings"
	"testing"

	"grapnel/internal/plan/shell"
	"grapnel/internal/sandbox"
)

func TestWindowsShellArguments(t *testing.T) {
	box := sandbox.New(t).Write("a.ps1", "ran @args", "b.PS1", "ran @args")
	setting := Setting{Options: shell.Options{Dir: box.Project, Lookup: func(string) (string, bool) { return "", false }}}
	for _, c := range []struct{ line, script, code string }{
		{`pwsh -NoProfile -ExecutionPolicy Bypass -File '.\a.ps1' -c x`, "ran -c x", ""},
		{`powershell -ep bypass b.PS1 x`, "ran x", ""},
		{`pwsh -f -`, "", ""},
		{`pwsh -nop -c ./c.ps1 x`, "", "./c.ps1 x"},
		{`powershell -NoProfile rm a`, "", "rm a"},
		{`pwsh -enc bABzAA==`, "", "ls"},
		{`pwsh -Version`, "", ""},
		{`cmd /d //c c.ps1 x`, "", "c.ps1 x"},
		{`cmd /c 'rd /s /' build/`, "", "rd /s / build/"},
		{`cmd /c 'a b.bat' 'c d'`, "", `"a b.bat" "c d"`},
	} {
		commands, script := Analyze(c.line, setting).Commands, ""
		if last := commands[len(commands)-1]; last.Script != "" {
			script = last.String()
		}
		if script != c.script || commands[0].Code != c.code {
			t.Errorf("%s: got script %q and code %q", c.line, script, commands[0].Code)
		}
	}
}

// A program has one entry, whichever shell starts it.
func TestProgramsInWindowsShells(t *testing.T) {
	box := sandbox.New(t).Write("a", "1", "drop.sql", "DROP TABLE t;")
	setting := Setting{Options: shell.Options{Dir: box.Project, Lookup: func(string) (string, bool) { return "", false }}}
	for line, want := range map[string]string{
		`cmd /c 'findstr /i x a'`:                          "read",
		`cmd /c 'findstr /c:"x y" a'`:                      "read",
		`cmd /c 'findstr /m x a'`:                          "use",
		`cmd /c 'more drop.sql | psql'`:                    "read destroy",
		`pwsh -c 'Invoke-Sqlcmd -Input drop.sql'`:          "destroy",
		`pwsh -c 'Invoke-Sqlcmd -Query:"DROP TABLE t"'`:    "destroy",
		`pwsh -c 'Invoke-Sqlcmd "SELECT 1" -Server prod1'`: "",
	} {
		var kinds []string
		for _, e := range Analyze(line, setting).Effects {
			if e.Kind != "opaque" {
				kinds = append(kinds, string(e.Kind))
			}
		}
		if got := strings.Join(kinds, " "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

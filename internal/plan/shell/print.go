package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"

	"grapnel/internal/base/text"
)

func (w *walker) print(f frame, printed string) {
	if f.stdout != nil {
		w.spendBytes(len(printed))
		f.stdout.WriteString(printed)
	}
}

// echo returns what the builtin of that name prints.
func echo(args []string) string {
	const options text.Words = "-n -e -E -ne -en"
	end, escapes := "\n", false
	for ; len(args) > 0 && options.Has(args[0]); args = args[1:] {
		if strings.Contains(args[0], "n") {
			end = ""
		}
		escapes = escapes || strings.Contains(args[0], "e")
	}
	line := strings.Join(args, " ")
	if escapes {
		line, _, _ = expand.Format(&expand.Config{}, line, nil)
	}
	return line + end
}

// printf returns what the builtin of that name prints, if that can be told.
func printf(args []string) (string, bool) {
	if len(args) == 0 {
		return "", false
	}
	var out strings.Builder
	for format, rest := args[0], args[1:]; out.Len() < MaxSize; {
		printed, used, err := expand.Format(&expand.Config{}, format, rest)
		if err != nil {
			break
		}
		out.WriteString(printed)
		rest = rest[used:]
		if used == 0 || len(rest) == 0 {
			return out.String(), true
		}
	}
	return "", false
}

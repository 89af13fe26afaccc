package program_test

import (
	"strings"
	"testing"

	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/program"
	"grapnel/internal/plan/shell"
	"grapnel/internal/sandbox"
)

// summary writes the effects as kinds with their paths or realms, without the opaque ones.
func summary(box *sandbox.Box, effects []effect.Effect) string {
	var parts []string
	for _, e := range effects {
		target := strings.TrimPrefix(shell.Show(e.Path), box.Project+"/")
		if e.Kind == effect.Destroy {
			target = string(e.Realm)
		}
		if e.Remote {
			target += " afar"
		}
		if e.Kind != effect.Opaque {
			parts = append(parts, strings.TrimSpace(string(e.Kind)+" "+target))
		}
	}
	return strings.Join(parts, ", ")
}

func TestEffects(t *testing.T) {
	box := sandbox.New(t).Write("a", "1", "b", "2", "dir/c", "3", "drop.sql", "DROP TABLE t;",
		"package.json", `{"scripts": {"preclean": "rm a", "clean": "rm", "postclean": "rm b", "loop": "npm run loop"}}`,
		"apps/web/package.json", `{"name": "@shop/web", "scripts": {"wipe": "rm x"}}`,
		"Makefile", "OUT = a\nall: first\n\trm $(OUT)\nfirst:\n\ttouch new\n", "justfile", "zap file:\n    rm {{file}}\n",
		"zap.py", "import os, sys\nos.remove(sys.argv[1])\n")
	setting := program.Setting{Options: shell.Options{Dir: box.Project, Home: box.Home, Lookup: func(string) (string, bool) { return "", false }}}
	for command, want := range map[string]string{
		"mv -i a dir":                                "move a, replace dir/a",
		"cp -n a b":                                  "",
		"cp -t dir a":                                "read a, replace dir/a",
		"sort -n -o b a":                             "read a, replace b",
		"grep -c x a":                                "use a",
		"sed -i.bak s/1/2/ a":                        "edit a, replace a.bak",
		"sed -n 'w b' a":                             "read a, replace b",
		"tee -a a < b":                               "read b, append a",
		"mkdir -p dir new":                           "create new",
		"tar czf out.tgz dir":                        "read dir, replace out.tgz",
		"curl -O https://example.com/x/a":            "replace a",
		"curl -d @a https://example.com":             "read a, modify",
		"rsync -a --delete dir/ host:/srv/":          "mirror /srv afar, read dir, replace /srv afar",
		"ssh -p 22 host rm /srv/a":                   "delete /srv/a afar",
		"timeout 9 psql < drop.sql":                  "use drop.sql, destroy database",
		"find dir -name c -delete":                   "delete dir/c",
		"echo a b | xargs rm":                        "delete a, delete b",
		"rm --help a":                                "",
		"git -C dir add . && git commit":             "stage, commit",
		"git push -f origin a b":                     "push, push",
		"npm run clean -- dir/c":                     "delete a, delete dir/c, delete b",
		"npm run loop":                               "",
		"pnpm --filter web wipe":                     "delete apps/web/x",
		"yarn workspace @shop/web run wipe":          "delete apps/web/x",
		"make":                                       "create new, delete a",
		"make -j 4 all OUT=b":                        "create new, delete b",
		"make -n":                                    "",
		"just zap b":                                 "delete b",
		"uv run zap.py a":                            "delete a",
		"npm create vite dir -- --force":             "scaffold dir",
		"npm publish --dry-run":                      "",
		"npm publish --dry-run=$DRY":                 "publish",
		"npm publish --dry-run=False":                "publish",
		"pwsh -c 'Remove-VM a -WhatIf:$d'":           "destroy container",
		"pwsh -c 'Clear-Item HKCU:/a -WhatIf:$d'":    "destroy settings",
		"pwsh -c 'Clear-Item HKCU:/a -WhatIf:$true'": "",
	} {
		if got := summary(box, program.Analyze(command, setting).Effects); got != want {
			t.Errorf("%s\n\tgot  %s\n\twant %s", command, got, want)
		}
	}
}

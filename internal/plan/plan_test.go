package plan_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"grapnel/internal/agent/call"
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan"
	"grapnel/internal/plan/effect"
	"grapnel/internal/sandbox"
)

func planOf(t *testing.T, box *sandbox.Box, command string) *plan.Plan {
	return plan.Make(t.Context(), box.Workspace(), call.Line(command))
}

// listing returns the names, modes and contents of a project's files. Git may refresh its index at any time.
func listing(box *sandbox.Box) string {
	var all strings.Builder
	box.Must(filepath.WalkDir(box.Project, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() != "index" {
			content, _ := os.ReadFile(file) // a folder has none
			fmt.Fprintln(&all, file, entry.Type(), string(content))
		}
		return err
	}))
	return all.String()
}

// These only look, so the real programs can confirm it.
func TestReadOnly(t *testing.T) {
	sandbox.NeedUnix(t, "it runs bash")
	box := sandbox.New(t).Populate()
	before := listing(box)
	for _, command := range []string{
		"ls -la src", "cat README.md | head -5 | wc -l", "cd src && grep -rn main .", "rg -n main", "echo hi > /dev/null 2>&1",
		"find . -name '*.go' -exec grep -l main {} +", "sed -n 1,5p README.md", "sed 's/a/b/g;/x/d' README.md",
		"awk '{print $1}' README.md", "sort -u README.md | uniq -c", "jq .scripts package.json", "LC_ALL=C sort README.md",
		"git status --short", "git -C src log --oneline -5", "git diff HEAD -- src", "git branch -a", "git stash list",
		"git branch --show-current", "git config --get user.name", "git remote -v", "git tag", "git reflog", "git worktree list",
		"for f in src/*.go; do wc -l $f; done", "timeout 5 cat README.md", "bash -c 'ls src'", "test -f a || echo no",
	} {
		if !planOf(t, box, command).ReadOnly {
			t.Errorf("%s is not found to be read-only", command)
			continue
		}
		_, _ = box.Try("", "bash", "-c", command)
		if listing(box) != before {
			t.Fatalf("%s changed something", command)
		}
	}
}

func TestNotReadOnly(t *testing.T) {
	box := sandbox.New(t).Populate().Write("cat", "#!/bin/sh\n", "bin/ls", "#!/bin/sh\n")
	box = box.With("PATH=" + box.Path("bin") + string(os.PathListSeparator) + os.Getenv("PATH"))
	for _, command := range []string{
		"./cat README.md", "ls", "PATH=. head x", "export LD_PRELOAD=x.so; head x", "env GIT_EXTERNAL_DIFF=x git diff", "hash -p ./x head; head",
		"sort -o out in", "sort -uo out in", "sort --out=out in", "sort --compress-program=x in", "sort $FLAGS in", "uniq in out", "uniq in $OUT",
		"find . -fprint out", "find . -fls out", "find . -delete", "find . -exec touch {} +", "find . -execdir head {} +", "find . $ACTION",
		"sed 'w out' in", "sed -n 's/a/b/w out' in", "sed 's/a/b/e' in", "sed '1e touch x' in", "sed -i s/a/b/ in", "sed -ni p in", "sed -f s in",
		"awk '{print > \"out\"}' in", "awk '{printf \"\" >> f}' in", "awk 'BEGIN{system(\"x\")}'", "awk '{print | \"x\"}' in", "awk -f p in", "gawk -i inplace 1 in",
		"rg --pre ./x a", "rg --pre=./x a", "fd -x touch", "tree -o out", "xxd -r in out", "yq -i .a=1 f", "date -s now", "date 0101", "tee out", "file -C",
		"git diff --output=out", "git log --outp out", "git diff --ext-diff", "git grep -O x", "git grep -n -Ovi x", "gh api x -f a=b", "gh api -XPOST x", "git -c core.fsmonitor=x status", "git -p log",
		"git branch new", "git branch -D topic", "git branch -m other", "git branch --unset-upstream", "git branch $NAME", "git tag v1", "git tag -d v1",
		"git config a.b c", "git config --unset a.b", "git config -e", "git remote remove origin", "git stash", "git stash pop", "git reflog expire --all",
		"git fetch", "git add .", "git unheard-of", "git worktree prune",
		"echo a > out", "echo a >> out", "head in >| out", "head in &> out", "head in 2> out", "head <> out", "exec 3> out", ": > out", "> out", "{ head in; } > out",
		"head $(touch x)", "head <(touch x)", "head in > >(tee out)", "x=$(touch y)", "echo ${x:-$(touch y)}", "head <<E\n$(touch x)\nE", "echo $((a[$(touch x)]))",
		"true || touch x", "false && touch x", "if false; then touch x; fi", "case a in b) touch x;; esac", "while read l; do $l; done < in", "exit; touch x",
		"$CMD", "eval \"$CODE\"", "bash -c \"$CODE\"", "bash -lc 'head x'", "source env.sh", ". ./tidy.sh", "trap 'touch x' EXIT", "head in | sh", "head in | xargs touch",
		"f() { touch x; }; f", "head() { touch x; }; head", "alias head=touch; head x", "command touch x", "time -o out head in", "nohup head in", "coproc touch x",
		"history -w out", "printf -v x %s y; $x", "make", "python3 -c 1", "ssh host head x", "sudo head x", "head 'unclosed",
	} {
		if planOf(t, box, command).ReadOnly {
			t.Errorf("%s is taken for read-only", command)
		}
	}
}

func TestToolsThatOnlyRead(t *testing.T) {
	box := sandbox.New(t)
	for want, calls := range map[bool][]call.Call{
		true: {{Kind: call.Other}, {Kind: call.Files, Files: []call.File{{Op: call.Read, Path: "a"}, {Op: call.Scan, Path: "."}}}},
		false: {
			{Kind: call.Files, Files: []call.File{{Op: call.Read, Path: "a"}, {Op: call.Edit, Path: "b"}}},
			{Kind: call.External, Tool: "mcp__notes__read"},
			{Kind: call.PowerShell, Command: "Get-ChildItem"},
			{Fault: fs.ErrInvalid},
		},
	} {
		for _, c := range calls {
			if plan.Make(t.Context(), box.Workspace(), c).ReadOnly != want {
				t.Errorf("%+v: want %v", c, want)
			}
		}
	}
}

func TestCommits(t *testing.T) {
	box := sandbox.New(t).Populate()
	for command, want := range map[string]string{
		"git add -A && git commit -m x":        "[{. false}]",
		"gofmt -w . && git -C src commit -m x": "[{./src true}]",
		"echo a > f; git commit -am x":         "[{. true}]",
		"git commit --dry-run":                 "[]",
		"ssh host git commit":                  "[]",
	} {
		if got := strings.ReplaceAll(fmt.Sprint(planOf(t, box, command).Commits()), box.Project, "."); got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

func TestMatches(t *testing.T) {
	box := sandbox.New(t).Populate()
	for _, c := range []struct {
		command     string
		trigger     rule.Trigger
		reads, want bool
	}{
		{"cd src && npm install", rule.Trigger{Command: "npm install"}, false, true},
		{"touch gen/a", rule.Trigger{Path: "gen/**"}, false, true},
		{"cat gen/a", rule.Trigger{Path: "gen/**"}, false, false},
		{"cat gen/a", rule.Trigger{Path: "gen/**"}, true, true},
		{"ssh web1 rm gen/a", rule.Trigger{Path: "gen/**"}, true, false},
		{"touch $(git branch --show-current).txt", rule.Trigger{Path: "main.txt"}, false, true},
		{"ls", rule.Trigger{Tool: "mcp__*"}, false, false},
	} {
		if _, got := planOf(t, box, c.command).Matches(box.Workspace(), c.trigger, c.reads); got != c.want {
			t.Errorf("%s, %+v: got %v", c.command, c.trigger, got)
		}
	}
}

func TestDatabases(t *testing.T) {
	box := sandbox.New(t).Write("other.env", "DATABASE_URL=mysql://app:pw@localhost/crm")
	for command, want := range map[string]string{
		"PGPASSWORD=pw psql -h 127.0.0.1 -p 5433 -U app shop -f big.sql": "postgres app:pw 127.0.0.1:5433/shop",
		"mysql -uroot -ppw -P3307 shop < dump.sql":                       "mysql root:pw localhost:3307/shop",
		"PGPORT=6000 dropdb shop":                                        "postgres : localhost:6000/shop",
		"npx dotenv -e other.env -- prisma db push":                      "mysql app:pw localhost:3306/crm",
		"psql shop_production; docker exec db psql shop; psql -l":        "",
	} {
		var got string
		for _, s := range planOf(t, box, command).Databases {
			got += fmt.Sprintf("%s %s:%s %s", s.Engine, s.User, s.Password, s)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}

// These are only planned: none is ever run.
func TestServerIsKnownByItsHostAlone(t *testing.T) {
	box := sandbox.New(t)
	box.Write(".env", "LOCAL=localhost:9000\nSHARED=https://trino.example.com:8443\n")
	const sql = " --execute 'DELETE FROM a WHERE b'"
	for command, remote := range map[string]string{
		"trino --server localhost:8080":                     "",
		"trino --server http://localhost:8080":              "",
		"trino --server http://127.0.0.1:8080/hive/default": "",
		"trino --server '[::1]:8080'":                       "",
		"source .env; trino --server $LOCAL":                "",
		"cqlsh ::1":                                         "",
		"trino --server trino.example.com:8443":             "trino.example.com",
		"trino --server trino.example.com:$PORT":            "trino.example.com",
		"trino --server https://me:pw@trino.example.com/a":  "trino.example.com",
		"source .env; trino --server $SHARED":               "trino.example.com",
		"cqlsh 2001:db8::1":                                 "2001:db8::1",
		"trino --server localhost:1,b.example.com:2":        "localhost:1,b.example.com:2",
		"trino --server localhost:1,b.example.com":          "localhost:1,b.example.com",
		"usql postgres://localhost:1,b.example.com/shop":    "localhost:1,b.example.com",
		"trino --server '[::1]:1,b.example.com:2'":          "[::1]:1,b.example.com:2",
	} {
		effects := planOf(t, box, command+sql).Effects
		i := slices.IndexFunc(effects, func(e effect.Effect) bool { return e.Kind == effect.Update })
		if i < 0 {
			t.Errorf("%s changes no rows", command)
		} else if got := effects[i].Place; got.Name != remote || got.Remote != (remote != "") {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

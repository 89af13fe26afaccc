package undo_test

import (
	"cmp"
	"maps"
	"testing"

	"grapnel/internal/sandbox"
)

const (
	status     = "git status --porcelain --branch; git ls-files --stage; git stash list --format='%H %gs'; git tag; git branch -v"
	submodule  = "git init -q ../lib; (cd ../lib; echo a > a; git add a; git commit -qm a); git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib; "
	nested     = "git init -q inner; (cd inner; echo a > a; git add a; git commit -qm a; echo b >> a); "
	conflict   = "git stash -qu; git switch -q topic; echo theirs > README.md; git commit -qam t; git switch -q main; echo ours > README.md; git commit -qam o; "
	prune      = "; git reflog expire --expire=now --all; git gc -q --prune=now"
	manyFiles  = "mkdir many; for i in $(seq 80); do printf 'line %s\\n' $i > many/$i.txt; done; "
	commitMany = "touch -t 202001010000 many/*; git add many .gitattributes; git commit -qm many; "
)

// Each line loses work in the populated project. After undo the
// files are as before, and so is what the proof prints.
func TestEveryWayToLoseWork(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes a repository for each way")
	}
	for name, way := range map[string]struct{ setup, line, proof, needsUnix string }{
		"tracked, untracked and ignored files": {line: "rm -r src docs data .env"},
		"new files and empty folders":          {setup: "mkdir -p empty/too", line: "rm -r empty; mkdir -p a/b c; echo x > a/b/x"},
		"modes":                                {line: "chmod 600 README.md; chmod 700 src; chmod u+xs draft.sh"},
		"a folder made read-only":              {line: "rm docs/guide.md; echo x > docs/x; chmod 555 docs"},
		"links":                                {setup: "ln -s src l; ln -s none m", line: "rm l m; ln -s docs l; echo x > m"},
		"a folder becomes a link":              {line: "rm -r src; ln -s docs src"},
		"a file becomes a folder":              {line: "rm draft.sh; mkdir draft.sh; echo x > draft.sh/x"},
		"a file becomes a pipe":                {line: "rm draft.sh; mkfifo draft.sh"},
		"two folders swap":                     {line: "mv src x; mv docs src; mv x docs"},
		"a write through a hard link":          {setup: "ln draft.sh twin", line: "echo x > twin"},
		"same size, same time":                 {line: "cp -p draft.sh ../t; echo 'rm -rf abc' > draft.sh; touch -r ../t draft.sh; rm ../t"},
		"odd names":                            {setup: `mkdir odd; for n in '-r' ':(top)' '*' 'a"b\c' "$(printf 'x\ny')" '한 글'; do echo "$n" > "odd/$n"; done`, line: "rm -r odd", needsUnix: "names that Windows forbids"},
		"an ignore rule added in the call":     {setup: "mkdir out; echo mine > out/a", line: "echo out/ >> .gitignore; rm out/a"},
		"precious files among build output":    {setup: "echo rows > build/dev.sqlite3; echo A=1 > build/.env", line: "rm build/.env; echo > build/dev.sqlite3; echo x > build/new.db"},
		"work under the name of build output":  {setup: "mkdir dist tmp; echo a > dist/a; echo b > tmp/b; git add -f build/app.js node_modules; echo y >> build/app.js", line: "rm -r dist tmp build node_modules"},

		"assume-unchanged and skip-worktree": {setup: "git update-index --assume-unchanged README.md; git update-index --skip-worktree tidy.sh; echo x | tee -a README.md tidy.sh", line: "rm README.md tidy.sh"},
		"many clean files":                   {setup: manyFiles + "touch .gitattributes; " + commitMany, line: "rm -r many"},
		"line endings":                       {setup: manyFiles + "echo '*.txt text eol=crlf' > .gitattributes; git add many; rm -r many; git checkout -q many; " + commitMany, line: "rm -r many"},
		"a filter that keeps the size":       {setup: manyFiles + "git config --global filter.up.clean 'tr a-z A-Z'; echo '*.txt filter=up' > .gitattributes; " + commitMany, line: "rm -r many"},

		"a hard reset":                  {setup: "echo staged > tidy.sh; git add tidy.sh src/new.go; echo later > tidy.sh", line: "git reset -q --hard" + prune},
		"staging":                       {line: "git add -A; git rm -q --cached README.md"},
		"a removed index":               {setup: "git add src", line: "rm .git/index"},
		"git clean":                     {line: "git clean -qfdx -e build -e node_modules"},
		"a forced switch":               {line: "git switch -qf topic"},
		"a detached head":               {line: "git checkout -qf --detach topic"},
		"a popped stash":                {line: "git stash pop -q"},
		"cleared stashes":               {setup: "git stash -q", line: "git stash clear" + prune},
		"stashes below the top":         {setup: "for i in 1 2 3 4; do echo $i > README.md; git stash -qm $i; done", line: "git stash drop -q 3; git stash drop -q 1"},
		"branches and tags, pruned":     {setup: "git tag light topic; git tag -am note heavy topic", line: "git branch -qD topic merged; git tag -d light heavy" + prune, proof: status + "; git cat-file -p heavy; git fsck --no-dangling"},
		"packed refs":                   {setup: "git pack-refs --all", line: "git branch -qD topic"},
		"refs removed as files":         {line: "rm -r .git/refs/heads .git/refs/stash"},
		"notes":                         {setup: "git notes add -m mine", line: "git update-ref -d refs/notes/commits", proof: "git notes show"},
		"a merge that conflicts":        {setup: conflict, line: "git merge topic || true"},
		"an aborted merge":              {setup: conflict + "git merge topic || echo resolved > README.md", line: "git merge --abort", proof: status + "; git rev-parse MERGE_HEAD"},
		"an aborted rebase":             {setup: conflict + "git rebase topic || echo resolved > README.md", line: "git rebase --abort", proof: "git status"},
		"settings, hooks and exclude":   {setup: "git remote add origin ../none; mkdir -p .git/hooks .git/info; echo x > .git/hooks/pre-push; echo x > .git/info/exclude", line: "git remote remove origin; rm .git/hooks/pre-push .git/info/exclude", proof: "git remote -v; cat .git/hooks/pre-push .git/info/exclude"},
		"a switch in a sparse checkout": {setup: "git stash -qu; git switch -q topic; echo t > docs/t; echo t > docs/guide.md; git rm -q tidy.sh; git add docs; git commit -qm t; git sparse-checkout set src", line: "git switch -q main", proof: status + "; git ls-files -t"},
		"a commit":                      {line: "git add -A; git commit -qm all"},
		"an amended commit":             {line: "git commit -qa --amend -m again" + prune},
		"a reset to an older commit":    {setup: "git commit -qam later", line: "git reset -q --hard HEAD~" + prune},
		"a rebase":                      {setup: "git stash -qu; echo a > a; git add a; git commit -qm a; git switch -q topic", line: "git rebase -q main"},
		"a new branch with a commit":    {line: "git switch -qc new; git commit -qam new; git tag v1"},
		"a merge on another branch":     {setup: "git stash -qu; git switch -q topic", line: "git switch -q main; git merge -q topic; git switch -q topic"},
		"a renamed branch":              {line: "git branch -m main main/old"},
		"a forced branch":               {line: "git branch -qf topic main"},
		"the first commit":              {setup: "rm -rf .git; git init -q", line: "git add -A; git commit -qm first"},
		"a new worktree":                {line: "git worktree add -q trees/w -b w; cd trees/w; git commit -q --allow-empty -m w", proof: status + "; git worktree list"},
		"a sparse checkout":             {setup: "git stash -qu", line: "git sparse-checkout set src"},

		".git":                    {line: "rm -rf .git", proof: status + "; git fsck --no-dangling; git reflog"},
		"a packed .git":           {setup: "git gc -q", line: "rm -rf .git", proof: status + "; git fsck --no-dangling"},
		"the objects":             {line: "rm -rf .git/objects/*", proof: status + "; git fsck --no-dangling"},
		"one pack":                {setup: "git gc -q", line: "rm -f .git/objects/pack/*", proof: status + "; git fsck --no-dangling"},
		"a fresh start":           {line: "rm -rf .git; git init -q; git add -A; git commit -qm new", proof: status + "; git log --format=%H"},
		"a renamed .git":          {line: "mv .git old-git"},
		"the project":             {setup: "rm -r build node_modules", line: "cd ..; rm -rf shop"},
		"a SHA-256 repository":    {setup: "rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm a", line: "rm -rf .git src"},
		"no git":                  {setup: "rm -rf .git", line: "rm -r src data .env", proof: "true"},
		"git init":                {setup: "rm -rf .git", line: "git init -q; git add -A", proof: "ls -a"},
		"no commit yet":           {setup: "rm -rf .git; git init -q; git add src", line: "git rm -qrf src"},
		"a submodule's edits":     {setup: submodule + "echo b >> lib/a", line: "git submodule -q deinit -f lib", proof: status + "; git -C lib status --porcelain"},
		"a removed submodule":     {setup: submodule + "echo b >> lib/a; git -C lib commit -qam b", line: "git rm -qf lib; rm -rf .git/modules", proof: status + "; git -C lib log --format=%H"},
		"a nested repository":     {setup: nested, line: "rm -rf inner", proof: "git -C inner status --porcelain; git -C inner log --format=%H"},
		"a nested one's branch":   {setup: nested + "git -C inner branch b", line: "cd inner; git branch -qD b; git stash -q; git stash drop -q", proof: "git -C inner branch"},
		"a linked worktree in it": {setup: "git worktree add -q trees/w topic; echo x >> trees/w/README.md", line: "git worktree remove -f trees/w", proof: "git worktree list; git -C trees/w status --porcelain"},
	} {
		t.Run(name, func(t *testing.T) {
			if way.needsUnix != "" {
				sandbox.NeedUnix(t, way.needsUnix)
			}
			p := newProject(t)
			p.Populate()
			p.sh(way.setup)
			proof := cmp.Or(way.proof, status)
			before, proven := p.tree(), p.sh(proof)
			changes := p.call(way.line)
			if out, _ := p.trySh(proof); out == proven && maps.Equal(p.tree(), before) {
				t.Fatal("the line lost nothing")
			}
			p.undo(changes...)
			p.wantTree(before)
			if got := p.sh(proof); got != proven {
				t.Errorf("`%s` prints\n%s\nwant\n%s", proof, got, proven)
			}
		})
	}
}

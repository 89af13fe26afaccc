package secret

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/git"
	"grapnel/internal/guard/rule"
)

// A Leak is a secret's place in a file that others will see. It holds none of the value.
type Leak struct {
	File   string // "" for a text that is in no file
	Line   int    // 0 if it is not known
	Name   string // as in [Finding]; "" if the file as a whole is secret
	Commit string // the id of the commit that holds it, if one does

	value string // the secret, or all of a secret file
}

// Place returns the file, shown as given, with the line and the kind of secret.
func (l Leak) Place(shown string) string {
	switch {
	case l.File == "" && l.Commit != "":
		shown = "the message"
	case l.Line > 0:
		shown += ":" + strconv.Itoa(l.Line)
	}
	if l.Commit != "" {
		shown += fmt.Sprintf(" in commit %.7s", l.Commit)
	}
	return shown + " (" + cmp.Or(l.Name, "a secret file") + ")"
}

// InText returns the secrets in the start of a text for a file, but for those that it holds already.
// The file is "" for a text that goes into none.
func (m *Masker) InText(file, content string) []Leak {
	leaks := m.inText(file, content[:min(len(content), largestText)])
	return withoutOld(leaks, func() string { return readText(file) })
}

// InFile returns the secrets in a file. One that is too large or is not text has none.
func (m *Masker) InFile(file string) []Leak { return m.inText(file, readText(file)) }

// InCopy returns the secrets that a file gains when another is copied over it.
func (m *Masker) InCopy(from, file string) []Leak { return m.InText(file, readText(from)) }

func (m *Masker) inText(file, content string) (leaks []Leak) {
	const most = 1000
	found := m.Find(content)
	if found == nil || rule.MatchAny(m.files.Workspace, m.files.Config.PublicPaths, file) {
		return nil
	}
	holdsFixtures := isTestFile(m.files.inProject(file))
	line, counted := 1, 0
	for _, f := range found[:min(len(found), most)] {
		line, counted = line+strings.Count(content[counted:f.Start], "\n"), f.Start
		if f.Basis > ByContext || !holdsFixtures {
			leaks = append(leaks, Leak{File: file, Line: line, Name: f.Name, value: content[f.Start:f.End]})
		}
	}
	return leaks
}

// isTestFile reports whether a path is one of those in which people make up passwords.
func isTestFile(p string) bool {
	const signs text.Words = "test tests testdata testing conftest spec specs fixture fixtures mock mocks e2e snapshots"
	return signs.HasAny(text.Parts(p))
}

// withoutOld drops the leaks that an earlier text holds too. It asks for that text only if there are any.
func withoutOld(leaks []Leak, before func() string) []Leak {
	if leaks == nil {
		return nil
	}
	old := before()
	return slices.DeleteFunc(leaks, func(l Leak) bool { return l.value != "" && strings.Contains(old, l.value) })
}

// A Selection says which of a checkout's changes go into a commit.
type Selection struct {
	Pathspecs          []string // none for the whole checkout
	Excluded           []string // pathspecs
	Staged, Unstaged   bool
	Untracked, Ignored bool
}

// Covers reports whether plain pathspecs, given in dir, take in a file. It asks no git.
func (s Selection) Covers(dir, file string) bool {
	if len(s.Pathspecs) == 0 {
		return fspath.Within(dir, file)
	}
	return slices.ContainsFunc(s.Pathspecs, func(spec string) bool { return fspath.Within(fspath.Abs(dir, spec), file) })
}

// Ignores reports whether a file is listed by the words that a command writes to the .gitignore in dir.
func Ignores(dir, words, file string) bool {
	rel, within := fspath.Rel(dir, file)
	return within && git.Ignores(strings.Join(strings.Fields(words), "\n"), rel)
}

func (s Selection) takes(c git.Change) bool {
	switch c.Tree {
	case '?':
		return s.Untracked
	case '!':
		return s.Ignored
	}
	isStaged, isModified := c.Index != '.', c.Tree != '.'
	return s.Staged && isStaged || s.Unstaged && isModified
}

// InChanges returns the secrets that changes, selected from dir, bring into its repository.
// One that the last commit has in any of the changed files is not new, so a file can be edited or moved.
func (m *Masker) InChanges(ctx context.Context, dir string, s Selection) ([]Leak, error) {
	const mostFiles = 2000
	repo, ok := m.files.Workspace.Repo(dir)
	switch {
	case !fspath.IsDir(dir):
		return nil, nil
	case !ok:
		return m.inFirstCommit(dir, s), nil
	}
	pathspecs := slices.Concat(s.Pathspecs, text.Map(s.Excluded, git.Excluding))
	all, err := repo.Survey(ctx, git.Survey{
		Pathspecs: pathspecs, Untracked: s.Untracked, Ignored: s.Ignored, EachFile: s.Untracked,
	})
	if err != nil {
		return nil, err
	}
	changes := slices.DeleteFunc(slices.Clone(all), func(c git.Change) bool { return !s.takes(c) })
	var leaks []Leak
	for i, change := range changes {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		isListedOnly := i >= mostFiles // its name alone is judged
		if file := repo.Root + "/" + change.Path; !isListedOnly || hasSecretPath(m.files.inProject(file)) {
			leaks = append(leaks, m.inChange(ctx, repo, change, s)...)
		}
	}
	return withoutOld(leaks, func() string { return committedText(ctx, repo, all) }), nil
}

// inFirstCommit returns the files of secret values that are staged in a repository which is yet to be made.
func (m *Masker) inFirstCommit(dir string, s Selection) (leaks []Leak) {
	if !s.Untracked {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.load()
	for _, file := range filesIn(append([]string{dir}, m.folders...)) {
		isIgnored := git.IgnoredBy(".gitignore", dir, file)
		isTaken := s.Covers(dir, file) && (s.Ignored || !isIgnored)
		if isTaken && m.files.IsFile(file) && !m.files.IsOrdinaryEnv(file) {
			leaks = append(leaks, Leak{File: file})
		}
	}
	return leaks
}

func (m *Masker) inChange(ctx context.Context, repo git.Repo, c git.Change, s Selection) []Leak {
	file, fromIndex := repo.Root+"/"+c.Path, c.Tree != '.' && c.Tracked() && !s.Unstaged
	isRemoved := c.Index == 'D' || c.Tree == 'D' && !fromIndex
	if isRemoved || fspath.IsLink(file) { // of a link, git keeps only where it points
		return nil
	}
	content := readText(file) // what is not text is judged by its name
	if fromIndex {
		blob, _ := repo.StagedContent(ctx, c.Path) // a conflict has none, and git will refuse it
		content = sourceText([]byte(blob))
	}
	isNew := !c.Tracked() || c.Index == 'A' || c.Tree == 'A'
	return m.inVersion(file, content, isNew)
}

// inVersion returns the secrets in the content that git is to keep for a file. A new file is also judged by its name.
func (m *Masker) inVersion(file, content string, isNew bool) []Leak {
	if isNew && m.files.IsFile(file) && !isSafeToShare(file, content) {
		return []Leak{{File: file, value: content}}
	}
	return m.inText(file, content)
}

// isSafeToShare reports whether a file with a secret's name holds only what is public or encrypted.
func isSafeToShare(file, content string) bool {
	const encrypted text.Phrases = "ENC[|$ANSIBLE_VAULT|SealedSecret|ExternalSecret|age-encryption.org"
	switch {
	case HoldsEnv(file):
		return content != "" && ParseDotenv(content).isOrdinary()
	case text.Words(".gpg .age .enc").Has(path.Ext(file)), strings.Contains(content, "-----BEGIN "):
		return !strings.Contains(content, "PRIVATE KEY")
	}
	return encrypted.In(content)
}

// committedText returns what the last commit has in the changed files, run together.
func committedText(ctx context.Context, repo git.Repo, changes []git.Change) string {
	var names []string
	for _, c := range changes {
		if c.Tracked() && c.Index != 'A' {
			names = append(names, c.Path)
		}
	}
	out, _ := repo.CommittedContents(ctx, names) // if git fails, every secret counts as new
	return text.Normalize([]byte(out))
}

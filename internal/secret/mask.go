package secret

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/lex"
	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
)

// A Masker finds secrets, by their shape and by their value. It reads no file until it is used, and is
// safe for concurrent use. The zero value knows no values, and goes by shape alone.
type Masker struct {
	files    Files
	mentions string // see NewMasker
	typed    string // see Exempt

	mu         sync.Mutex
	known      needles
	read       map[string]bool // the files that have been read; nil until load has run
	folders    []string        // in which the last survey found files of secret values
	resurveyed bool            // this process has searched for new folders
	unread     []string        // see Unread
}

// NewMasker returns a masker that knows the values of the project's env files, of the credential
// files in home and of secret-named variables. Env files whose paths stand in mentions count too.
func NewMasker(f Files, mentions string) *Masker { return &Masker{files: f, mentions: mentions} }

// load learns the values in the places that are known without a search.
func (m *Masker) load() {
	ws := m.files.Workspace
	if ws == nil || m.read != nil {
		return
	}
	m.read = map[string]bool{}
	var err error
	m.folders, err = state.Read[[]string](ws.ProjectState(), envFoldersFile)
	if err != nil {
		m.folders, m.resurveyed = Survey(context.Background(), ws), true
	}
	folders := slices.Concat(m.folders, []string{ws.Project, ws.Cwd}, mentionedFolders(ws.Cwd, m.mentions))
	var variables []needle
	for _, pair := range ws.Env {
		if key, value, _ := strings.Cut(pair, "="); len(value) >= shortest && IsVariable(key, value) {
			variables = append(variables, needlesOf(key, value)...)
		}
	}
	m.learn(append(filesIn(folders), filesInHome(ws.Home)...), variables)
}

// loadNew learns the values in folders that have appeared since the last survey.
func (m *Masker) loadNew() {
	ws := m.files.Workspace
	last, _ := state.Read[survey](ws.ProjectState(), surveyFile) // without it, every folder is new
	m.resurveyed = true
	if folders := resurvey(context.Background(), ws, last, m.folders); len(folders) > len(m.folders) {
		m.learn(filesIn(folders[len(m.folders):]), nil)
	}
}

// learn adds the secrets in files, and then others, but for those that also stand in a template.
func (m *Masker) learn(files []string, others []needle) {
	var found []needle
	public := map[string]bool{}
	for _, file := range files {
		secrets := m.readSecrets(file)
		if !IsTemplate(file) {
			found = append(found, secrets...)
			continue
		}
		for _, k := range secrets {
			public[k.secret] = true
		}
	}
	learnt := map[needle]bool{}
	for _, k := range append(found, others...) {
		nameless := needle{before: k.before, secret: k.secret}
		switch {
		case public[k.secret] || learnt[nameless]:
		case k.before != "":
			m.known.add(k)
		case len(k.secret) >= shortest:
			m.known.learn(k.name, k.secret)
		}
		learnt[nameless] = true
	}
}

func (m *Masker) readSecrets(file string) []needle {
	if m.read[file] {
		return nil
	}
	m.read[file] = true
	data, err := fspath.Read(file, largestText)
	switch {
	case errors.Is(err, fs.ErrNotExist), rule.MatchAny(m.files.Workspace, m.files.Config.PublicPaths, file):
		return nil
	case err != nil && HoldsEnv(file) && !IsTemplate(file) && !fspath.IsDir(file):
		shown := text.Line(m.files.Workspace.Show(file), 200)
		m.unread = append(m.unread, "the values in "+shown+" are not masked: "+cause(err).Error())
	}
	return secretsIn(file, data)
}

// Learn adds the secrets in a version of a secret file that is not on disk.
func (m *Masker) Learn(file string, data []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.learn(nil, secretsIn(file, data))
}

func secretsIn(file string, data []byte) (found []needle) {
	// A program may read the file by its byte order mark or as bytes. The two differ where shells have mixed encodings.
	for _, source := range slices.Compact([]string{asText(data), asBytes(data)}) {
		if HoldsEnv(file) {
			found = append(found, ParseDotenv(source).needles()...)
		} else {
			found = append(found, credentialsIn(file, source)...)
		}
	}
	return found
}

// cause returns an error without the path that the system put into it.
func cause(err error) error {
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		return inPath.Err
	}
	return err
}

// Unread returns a notice for each env file that could not be read.
func (m *Masker) Unread() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.load()
	return m.unread
}

// Find returns the secrets in s, in order and without overlaps.
func (m *Masker) Find(s string) []Finding { return m.find(s, false) }

func (m *Masker) find(s string, eager bool) []Finding {
	if len(s) < shortest {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.load()
	if m.read != nil && !m.resurveyed && hasRandomWord(s) {
		m.loadNew()
	}
	return merge(append(m.known.find(s), scan(s, eager)...))
}

// hasRandomWord reports whether s has anything that is worth a search for new env files.
func hasRandomWord(s string) bool {
	const commitHash = 40
	divides := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`"'=:/,`, r) }
	for word := range strings.FieldsFuncSeq(s, divides) {
		isHash := len(word) == commitHash && lex.Span(word, isHex) == commitHash
		mayBeKey := len(word) >= 10 && !isHash && hasDigit(word)
		if mayBeKey && isRandom(word) {
			return true
		}
	}
	return false
}

// merge sorts findings, and joins those that overlap. The surest of them gives the name.
func merge(found []Finding) []Finding {
	slices.SortStableFunc(found, func(a, b Finding) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	var merged []Finding
	for _, f := range found {
		if len(merged) == 0 || f.Start >= merged[len(merged)-1].End {
			merged = append(merged, f)
			continue
		}
		last := &merged[len(merged)-1]
		last.End = max(last.End, f.End)
		if f.Basis > last.Basis {
			last.Name, last.Basis = f.Name, f.Basis
		}
	}
	return merged
}

// replace returns s with other text in place of each finding.
func replace(s string, found []Finding, with func(Finding) string) string {
	if len(found) == 0 {
		return s
	}
	var out strings.Builder
	out.Grow(len(s))
	copied := 0
	for _, f := range found {
		out.WriteString(s[copied:f.Start])
		out.WriteString(with(f))
		copied = f.End
	}
	out.WriteString(s[copied:])
	return out.String()
}

// Exempt has Mask leave the secrets that stand in a text which the user typed. Call it before any other method.
func (m *Masker) Exempt(typed string) { m.typed = typed }

// Mask replaces each secret in s with its marker.
func (m *Masker) Mask(s string) string {
	found := slices.DeleteFunc(m.Find(s), func(f Finding) bool { return strings.Contains(m.typed, s[f.Start:f.End]) })
	return replace(s, found, func(f Finding) string { return Marker(f.Name) })
}

// Redact is Mask for text that Grapnel stores or sends. It also hides what is only placed as a
// credential would be, such as the value of --password.
func (m *Masker) Redact(s string) string {
	return replace(s, m.find(s, true), func(f Finding) string {
		if f.Basis == ByValue {
			return Marker(f.Name)
		}
		return "[redacted]"
	})
}

// Excerpt returns the redacted start of s as one line of at most limit characters.
func (m *Masker) Excerpt(s string, limit int) string {
	const slack = 64 << 10 // a cut must not split a secret before it is recognised
	return text.Line(m.Redact(text.Printable(text.Clip(s, limit+slack))), limit)
}

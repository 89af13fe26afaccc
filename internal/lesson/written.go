package lesson

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/guard/rule"
	"grapnel/internal/undo"
)

// Bounds on the work after one call. A call that changes more files is a checkout or a generator.
const (
	mostWritten = 200
	maxWritten  = 1 << 20
)

// showForWritten tells of the content lessons that a call has broken by what a program wrote, which the guard cannot
// see beforehand. An enforced lesson is told each time, and a reminder once.
func (s *Session) showForWritten(ctx context.Context, files []undo.Written) {
	if len(files) == 0 || len(files) > mostWritten || s.Event.Call.Kind == call.Files {
		return
	}
	lessons := s.Active().Where(func(l *Lesson) bool { return l.Content != "" && len(l.Commands) == 0 && l.Tool == "" })
	places := map[*Lesson][]string{}
	for _, w := range files {
		s.findAdded(w, lessons, places)
	}
	var broken []*Lesson
	lines := []string{"This call wrote text that goes against a lesson:"}
	for _, l := range lessons {
		if places[l] == nil {
			continue
		}
		if isDue := l.Enforce == Ask || l.Enforce == Deny || s.markSeen(l); isDue {
			broken = append(broken, l)
			lines = append(lines, fmt.Sprintf("- %s See %s.", l.Line(), text.List(places[l], 5)))
			s.Fired(l)
		}
	}
	if broken != nil {
		s.count(ctx, Shown, broken)
		s.Answer.Tell(strings.Join(lines, "\n"))
	}
}

// findAdded adds the file, with its first new line that matches, to the places of each lesson whose matches grew.
func (s *Session) findAdded(w undo.Written, lessons []*Lesson, places map[*Lesson][]string) {
	lessons = slices.DeleteFunc(slices.Clone(lessons), func(l *Lesson) bool { return !s.watches(l, w) })
	if len(lessons) == 0 {
		return
	}
	data, err := fspath.Read(w.File, maxWritten)
	if err != nil || slices.Contains(data, 0) {
		return // it is gone, or is no source file
	}
	after := text.Normalize(data)
	for _, l := range lessons {
		if !l.MatchesContent(after) {
			continue
		}
		before, err := w.Before()
		before = text.Normalize([]byte(before))
		if err != nil || occurrences(l.Content, after) <= occurrences(l.Content, before) {
			continue
		}
		place := text.Line(s.Workspace.Show(w.File), 200)
		isNew := func(line string) bool { return l.MatchesContent(line) && !strings.Contains(before, line) }
		if i := slices.IndexFunc(strings.Split(after, "\n"), isNew); i >= 0 { // a match may span lines
			place += fmt.Sprint(":", i+1)
		}
		places[l] = append(places[l], place)
	}
}

// watches reports whether a content lesson is about a file, and has not yet had its say on it.
func (s *Session) watches(l *Lesson, w undo.Written) bool {
	exempts := func(x config.Exception) bool {
		return x.Rule == l.RuleID() && rule.MatchPath(s.Workspace, x.Trigger().Path, w.File)
	}
	// The guard has then seen the text, so the user has let it through.
	wasJudged := w.Authored && l.MatchesContent(s.Event.Call.Subject())
	isAbout := l.Path == "" || rule.MatchPath(s.Workspace, l.Path, w.File)
	return isAbout && !wasJudged && !slices.ContainsFunc(s.Config.Guard.Exceptions, exempts)
}

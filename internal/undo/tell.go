package undo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/git/loss"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/workspace"
)

// tell speaks of work that was destroyed, and once of what is not covered.
func (s Session) tell(outcome Outcome, err error) {
	if err != nil {
		s.Warn("undo is not recording changes: " + whyUnsaved(err) + ".")
	}
	for _, change := range slices.Concat(outcome.Unreported, outcome.Own) {
		// What changed between calls is the user's, unless a background task has just reported.
		if isTheCalls := change.Certainty != Between || s.Event.Automatic; isTheCalls && len(change.Lost) > 0 {
			s.tellLoss(change)
		}
	}
	s.warnOfGaps(outcome.Gaps)
	if len(outcome.Notices) > 0 {
		s.Warn(outcome.Notices...)
	}
	if s.Event.Moment == call.SessionEnd {
		return // nobody would see the notice, so it waits
	}
	if notice := s.ExpiryNotice(); notice != "" {
		s.Answer.Warn("Grapnel: " + s.Record.Secrets.Redact(notice))
	}
}

func (s Session) tellLoss(change *Change) {
	subject := "this call"
	if change.Certainty != Certain {
		subject = "`" + text.Line(change.Command, 60) + "`, or something since,"
	}
	command := "grapnel undo " + change.ID
	if !fspath.Exists(change.Root) {
		command = fmt.Sprintf("mkdir -p %s && cd %[1]s && %s", text.Quote(change.Root), command)
	}
	remedy := "`" + command + "` brings it back."
	if unsaved := s.NotSaved(change); len(unsaved) > 0 {
		remedy = fmt.Sprintf("`%s` brings back only what was saved. Not saved: %s.",
			command, s.Record.Secrets.Redact(strings.Join(unsaved, "; ")))
	}
	notice := fmt.Sprintf("Grapnel: %s destroyed uncommitted work: %s.\nIf that was not meant, %s",
		subject, s.Record.Secrets.Redact(text.Fit(change.Lost, 200)), remedy)
	s.Answer.Warn(notice)
	if change.Session == s.Event.Session && s.Event.Moment != call.Stop {
		s.Answer.Tell(notice)
	}
}

// warnOfGaps gives one notice for each cause, with the paths of which the user has not been told.
func (s Session) warnOfGaps(gaps []checkpoint.Gap) {
	byCause := map[checkpoint.Cause][]string{}
	for _, gap := range gaps {
		byCause[gap.Cause] = append(byCause[gap.Cause], gap.Path)
	}
	for _, cause := range slices.Sorted(maps.Keys(byCause)) {
		told := s.state()
		if cause.Lasts() {
			told = s.Workspace.ProjectState().Sub("told")
		}
		names := slices.DeleteFunc(s.gapNames(byCause[cause]), func(name string) bool {
			return !told.First(fmt.Sprint("uncovered ", cause, name))
		})
		if len(names) > 0 {
			s.Answer.Warn("Grapnel: " + s.describeGap(cause, text.Fit(names, 160)) + ".")
		}
	}
}

// gapNames names a few paths one by one, and many by the folders at the top of the project that hold them.
func (s Session) gapNames(paths []string) (names []string) {
	const few = 3
	for _, path := range paths {
		name := s.Workspace.Show(path)
		if top, _, deep := strings.Cut(name, "/"); deep && len(paths) > few && fspath.Within(s.Workspace.Project, path) {
			name = "part of " + top + "/"
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s Session) describeGap(cause checkpoint.Cause, names string) string {
	switch cause {
	case checkpoint.NoLinks:
		return "undo could not bring back all of " + names + ", or committed files, if that repository were deleted: " +
			"its objects are " + s.Explain(cause) + ". Point XDG_STATE_HOME at the same disk"
	case checkpoint.NoGit:
		return "undo does not cover the index, branches and stashes of " + names + ", since git failed or was too slow there"
	case checkpoint.TooSlow:
		return "undo does not yet cover all of " + names + ", since time ran out. It catches up over the next calls"
	}
	return "undo does not cover " + names + ": " + s.Explain(cause)
}

// whyUnsaved leaves out the names of temporary files, so that the same failure reads the same.
func whyUnsaved(err error) string {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return "the state folder cannot be written (" + failed.Err.Error() + ")"
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return "another hook has held the store for too long"
	}
	return text.Line(err.Error(), 200)
}

// objection says why a call that is planned to destroy work which could not be saved should be stopped, or is "".
func (s Session) objection(ctx context.Context, c Call, outcome Outcome, err error) string {
	var paths []string
	var why string
	if err != nil && !c.FileTool {
		assessor := loss.NewAssessor(s.Workspace)
		paths = slices.DeleteFunc(slices.Clone(c.Destroyed), func(path string) bool {
			zone, _ := s.Workspace.Locate(path)
			return zone != workspace.Inside || !fspath.Exists(path) || assessor.Disposable(ctx, path)
		})
		why = whyUnsaved(err)
	}
	for _, gap := range outcome.Unprotected {
		paths, why = append(paths, gap.Path), s.Explain(gap.Cause)
	}
	if len(paths) == 0 {
		return ""
	}
	return "this cannot be undone, since " + text.Fit(s.gapNames(paths), 160) + " could not be saved: " + why + "."
}

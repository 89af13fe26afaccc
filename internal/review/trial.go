// Package review finds the evidence on which lessons are saved, promoted and
// pruned. It matches and counts; the model and the user judge.
package review

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"grapnel/internal/client"
	"grapnel/internal/fspath"
	"grapnel/internal/lesson"
	"grapnel/internal/plan"
	"grapnel/internal/transcript"
	"grapnel/internal/workspace"
)

// CheckExamples reports a trigger that misses its hit or matches its miss.
func CheckExamples(ctx context.Context, ws *workspace.Workspace, l *lesson.Lesson) error {
	fires := func(example string) bool {
		call := &transcript.Call{Tool: "Bash", Cwd: ws.Project, Input: client.ClaudeInput{Command: &example}}
		if l.Path != "" {
			call.Tool, call.Input = "Edit", client.ClaudeInput{FilePath: example}
		}
		return l.MatchesError(example) || firesOn(ctx, ws, l, call)
	}
	switch {
	case l.Always() && l.Hit+l.Miss != "":
		return fmt.Errorf("--hit and --miss test a trigger: add --command, --path or --error")
	case l.Hit != "" && !fires(l.Hit):
		return fmt.Errorf("the trigger (%s) does not match its hit, %q", l.When(), l.Hit)
	case l.Miss != "" && fires(l.Miss):
		return fmt.Errorf("the trigger (%s) matches its miss, %q", l.When(), l.Miss)
	}
	return nil
}

func firesOn(ctx context.Context, ws *workspace.Workspace, l *lesson.Lesson, call *transcript.Call) bool {
	if l.Command == "" && l.Path == "" {
		return false
	}
	there := *ws
	if fspath.IsAbs(call.Cwd) {
		there.Cwd = fspath.Clean(call.Cwd)
	}
	analysed := plan.Make(ctx, &there, call.Input.Call(call.Tool))
	_, fires := analysed.Matches(ws, l.Trigger, l.Enforce == "")
	return fires
}

// Replay says how often a trigger would have fired.
type Replay struct {
	Fired    int `json:"fired"`
	Calls    int `json:"calls"`
	Sessions int `json:"sessions"`
}

// ReplayRecent tries a trigger on the project's latest sessions, for a few seconds at most.
func ReplayRecent(ctx context.Context, ws *workspace.Workspace, l *lesson.Lesson) (r Replay) {
	const sessions = 20
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	files := transcript.Recent(ws)
	for _, name := range files[:min(sessions, len(files))] {
		file, err := os.Open(name)
		if err != nil || ctx.Err() != nil {
			continue
		}
		r.Sessions++
		stop := context.AfterFunc(ctx, func() { _ = file.Close() })
		_, _ = transcript.Read(file, func(step transcript.Step) { // what was read still counts
			if step.Call != nil && ctx.Err() == nil {
				if r.Calls++; firesOn(ctx, ws, l, step.Call) {
					r.Fired++
				}
			} else if step.Result != nil && step.Result.Failed && l.MatchesError(step.Result.Text) {
				r.Fired++
			}
		})
		stop()
		_ = file.Close()
	}
	return r
}

// Alike returns the lessons that may say the same as l.
func Alike(l *lesson.Lesson, others []lesson.Lesson) (found []lesson.Lesson) {
	mine := profile(l)
	for i := range others {
		if other := &others[i]; (other.ID != l.ID || other.Scope != l.Scope) && mine.alike(profile(other)) {
			found = append(found, *other)
		}
	}
	return found
}

func sameTrigger(a, b *lesson.Lesson) bool {
	return !a.Always() && strings.EqualFold(a.When(), b.When())
}

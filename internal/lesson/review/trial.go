// Package review finds the evidence on which lessons are saved, promoted and
// pruned. It matches and counts; the model and the user judge.
package review

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/agent/transcript"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/lesson"
	"grapnel/internal/lesson/failure"
	"grapnel/internal/workspace"
)

// at returns the workspace of a call made in cwd. A folder outside the project is taken for another copy of it.
func at(ws *workspace.Workspace, cwd string) *workspace.Workspace {
	if !fspath.IsAbs(cwd) {
		return ws
	}
	cwd = fspath.Clean(cwd)
	if !fspath.Within(ws.Project, cwd) {
		return ws.At(cwd)
	}
	there := *ws
	there.Cwd = cwd
	return &there
}

// Replay is what a trigger would have done in past sessions.
type Replay struct {
	Fired    int `json:"fired"`
	Calls    int `json:"calls"`
	Prompts  int `json:"prompts"`
	Sessions int `json:"sessions"`
	// Matched is the most frequent of what it matched, and Missed the nearest of what it did not. Both are redacted.
	Matched []Sample `json:"matched"`
	Missed  []Sample `json:"missed"`
}

const sampleLength = 160

// A Sample is a past call, prompt or error.
type Sample struct {
	Text  string `json:"text"`
	Times int    `json:"times"`

	nearness int
}

// A Trial tries a lesson's trigger on transcripts. It runs none of their calls.
type Trial struct {
	Workspace *workspace.Workspace
	Lesson    *lesson.Lesson
	Secrets   Redactor
	Samples   int // how many of each side to keep
}

// ReplayRecent replays the project's latest transcripts, for a few seconds at most.
func (t Trial) ReplayRecent(ctx context.Context) Replay {
	const latest = 20
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	files := transcript.OfProject(t.Workspace)
	return t.Replay(ctx, files[:min(latest, len(files))])
}

// Replay reads the transcripts until the context ends. What was read by then still counts.
func (t Trial) Replay(ctx context.Context, files []string) Replay {
	r := Replay{Matched: []Sample{}, Missed: []Sample{}}
	words := t.words()
	var reader transcript.Reader
	for _, name := range files {
		file, err := os.Open(name)
		if err != nil {
			continue
		}
		if !transcript.IsSubagent(name) {
			r.Sessions++
		}
		stop := context.AfterFunc(ctx, func() { _ = file.Close() })
		lastPrompt := ""
		_ = reader.Read(file, func(step transcript.Step) {
			repeated := step.Prompt != "" && step.Prompt == lastPrompt // once as queued, and once as sent
			lastPrompt = cmp.Or(step.Prompt, lastPrompt)
			if !repeated && ctx.Err() == nil {
				t.try(ctx, &r, step, words)
			}
		})
		stop()
		_ = file.Close()
		if ctx.Err() != nil {
			break
		}
	}
	r.Matched, r.Missed = best(r.Matched, t.Samples), best(r.Missed, t.Samples)
	return r
}

func (t Trial) try(ctx context.Context, r *Replay, step transcript.Step, words []string) {
	l, subject, fired := t.Lesson, "", false
	switch {
	case step.Result != nil:
		if l.Error != "" && t.hasFailed(step) {
			fired, subject = l.MatchesError(step.Result.Text), nearestLine(step.Result.Text, words, l.MatchesError)
		}
	case step.Call != nil:
		r.Calls++
		if l.OnCalls() {
			t.Workspace = at(t.Workspace, step.Cwd)
			fired, subject = l.Fires(ctx, t.Workspace, *step.Call), t.describe(step.Call, words)
		}
	case step.Prompt != "":
		r.Prompts++
		if l.Prompt != "" {
			fired, subject = l.MatchesPrompt(step.Prompt), nearestLine(step.Prompt, words, l.MatchesPrompt)
		}
	}
	if fired {
		r.Fired++
		r.Matched = t.add(r.Matched, subject, 0)
	} else if near := nearness(subject, words); near > 0 {
		r.Missed = t.add(r.Missed, subject, near)
	}
}

// hasFailed reports whether the hook would have taken a result for a failure.
func (t Trial) hasFailed(step transcript.Step) bool {
	return step.Result.Failed || failure.Of(*step.Call, step.Result.Result, t.Secrets.Redact) != nil
}

// describe returns the part of a call that the trigger looks at, or "" for a call of another sort.
func (t Trial) describe(c *call.Call, words []string) string {
	l := t.Lesson
	switch {
	case c.IsShell():
		return c.Command
	case len(l.Commands) > 0:
		return ""
	case c.Kind != call.Files:
		return c.Tool + " " + c.Subject()
	}
	file := c.Files[0]
	subject := c.Tool + " " + t.Workspace.Show(file.Path)
	if l.MatchesContent(file.Old) {
		subject += " (in the old text too)"
	}
	if l.Content != "" && file.Text != "" {
		subject += ": " + nearestLine(file.Text, words, l.MatchesContent)
	}
	return subject
}

// words returns the words of the trigger, by which a miss is seen to be near.
func (t Trial) words() []string {
	l := t.Lesson
	withoutClasses := strings.NewReplacer(`\b`, " ", `\s`, " ", `\w`, " ", `\d`, " ", `\S`, " ")
	all := strings.Join(append([]string{l.Path, l.Tool, l.Content, l.Prompt, l.Error}, l.Commands...), " ")
	words := text.Parts(strings.ToLower(withoutClasses.Replace(all)))
	return slices.DeleteFunc(words, func(word string) bool { return len(word) < 2 })
}

// nearness counts the trigger's words in the start of a text, and at half value those that only start a word.
func nearness(s string, words []string) (score int) {
	parts := text.Parts(strings.ToLower(s[:min(len(s), sampleLength)]))
	for _, word := range words {
		if slices.Contains(parts, word) {
			score += 2
		} else if slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(part, word) }) {
			score++
		}
	}
	return score
}

// nearestLine returns the line of a text that matches, or else comes nearest.
func nearestLine(s string, words []string, matches func(string) bool) (nearest string) {
	top, anyMatch := -1, matches(s)
	for line := range strings.Lines(s) {
		if anyMatch && matches(line) {
			return line
		}
		if near := nearness(line, words); near > top {
			nearest, top = line, near
		}
	}
	return nearest
}

func (t Trial) add(samples []Sample, subject string, nearness int) []Sample {
	const most = 1000
	subject = t.Secrets.Excerpt(subject, sampleLength)
	if i := slices.IndexFunc(samples, func(s Sample) bool { return s.Text == subject }); i >= 0 {
		samples[i].Times++
		return samples
	}
	if len(samples) >= most {
		samples = best(samples, most/2)
	}
	return append(samples, Sample{subject, 1, nearness})
}

func best(samples []Sample, n int) []Sample {
	slices.SortStableFunc(samples, func(a, b Sample) int {
		return cmp.Or(b.nearness-a.nearness, b.Times-a.Times, strings.Compare(a.Text, b.Text))
	})
	return samples[:min(n, len(samples))]
}

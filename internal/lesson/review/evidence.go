package review

import (
	"strings"
	"time"

	"grapnel/internal/agent/call"
	"grapnel/internal/agent/transcript"
	"grapnel/internal/base/text"
	"grapnel/internal/guard/rule"
	"grapnel/internal/lesson/correction"
	"grapnel/internal/lesson/failure"
)

// Kind is a kind of evidence.
type Kind string

// The kinds.
const (
	Rejected    Kind = "rejected"    // the user refused a call, and corrected it
	Interrupted Kind = "interrupted" // the user stopped a turn to correct it
	Queued      Kind = "queued"      // the user typed a correction during a turn
	Reply       Kind = "reply"       // the user stated a rule after a turn
	Stopped     Kind = "stopped"     // the guard stopped a call
	Retried     Kind = "retried"     // a call failed, and a changed one then worked
	Failed      Kind = "failed"      // a call failed, and no other call gets the credit for the fix
)

// Evidence is one sign of a mistake, which may have come many times. Its text is redacted.
type Evidence struct {
	Kind    Kind   `json:"kind"`
	Tool    string `json:"tool,omitempty"`
	Subject string `json:"subject,omitempty"` // the command or file
	Detail  string `json:"detail,omitempty"`  // the error or refusal
	Worked  string `json:"worked,omitempty"`
	Edited  string `json:"edited,omitempty"` // the file that was changed next
	Said    string `json:"said,omitempty"`   // the user's words

	Times    int       `json:"times"`
	Sessions int       `json:"sessions"`
	Last     time.Time `json:"last,omitzero"`

	key string // the same when it comes again
	// minSessions is in how many sessions it must come to be worth a look.
	minSessions int
	// weight orders what is equally recurrent, on the scale of the user's words.
	weight correction.Tone
	change string // what its fix did, which is the same when that comes again
}

// A Redactor hides secrets.
type Redactor interface {
	Redact(s string) string
	// Excerpt returns the redacted start of s as one line of at most limit characters.
	Excerpt(s string, limit int) string
}

// A finder finds the evidence in one transcript.
type finder struct {
	secrets Redactor
	found   func(Evidence)

	calls       int
	last        *call.Call           // the latest call since the user spoke, or nil
	unexplained *Evidence            // a refusal or interruption that awaits the user's next words
	queued      map[string]*Evidence // by the words

	tracker failure.Tracker
	open    map[string]*Evidence // of the failures that await their fix, by signature
}

func newFinder(secrets Redactor, found func(Evidence)) *finder {
	return &finder{secrets: secrets, found: found, queued: map[string]*Evidence{}, open: map[string]*Evidence{}}
}

func (f *finder) step(step transcript.Step) {
	switch {
	case step.Result != nil:
		f.result(step)
	case step.Call != nil:
		f.calls++
		f.last, f.unexplained = step.Call, nil
	case step.Interrupted:
		f.interrupted(step)
	case step.Queued:
		f.queue(step)
	default:
		f.prompt(step)
	}
}

// close reports what still awaited more.
func (f *finder) close() {
	f.settle(f.tracker.Close())
	for _, e := range f.queued {
		f.judgeWords(e)
	}
}

func (f *finder) evidence(kind Kind, step transcript.Step, c *call.Call) *Evidence {
	e := &Evidence{Kind: kind, Last: step.Time, minSessions: 1, weight: correction.Directing}
	if c != nil {
		e.Tool, e.Subject = f.secrets.Excerpt(c.Tool, 60), f.secrets.Excerpt(c.Subject(), 160)
	}
	return e
}

// maxSaid is how much of the user's words is judged.
const maxSaid = 2000

func (f *finder) result(step transcript.Step) {
	r := step.Result
	_, reason, guarded := strings.Cut(r.Text, "Grapnel: ")
	switch {
	case r.Blocked && guarded:
		if !strings.Contains(reason, rule.LessonPrefix) { // which is a lesson already
			e := f.evidence(Stopped, step, step.Call)
			e.Detail = f.secrets.Excerpt(reason, 200)
			e.key = e.Detail
			f.found(*e)
		}
	case r.Rejected:
		if f.unexplained == nil { // the calls beside it are refused with it
			f.unexplained = f.evidence(Rejected, step, step.Call)
		}
		if step.Prompt != "" {
			f.prompt(step)
		}
	case r.Interrupted:
		f.interrupted(step)
	default:
		f.ended(step)
	}
}

func (f *finder) interrupted(step transcript.Step) {
	if f.unexplained == nil { // a rejection is followed by this marker too
		f.unexplained = f.evidence(Interrupted, step, f.last)
	}
}

// queue keeps words that were typed during a turn, since they may yet be sent as a prompt.
func (f *finder) queue(step transcript.Step) {
	const most = 1000
	if f.last == nil || len(f.queued) >= most {
		return
	}
	e := f.evidence(Queued, step, f.last)
	e.Said = f.words(step)
	if f.queued[e.Said] == nil {
		f.queued[e.Said] = e
	}
}

func (f *finder) words(step transcript.Step) string { return f.secrets.Excerpt(step.Prompt, maxSaid) }

func (f *finder) prompt(step transcript.Step) {
	e := f.unexplained
	if e == nil {
		e = f.evidence(Reply, step, nil)
	}
	e.Said = f.words(step)
	delete(f.queued, e.Said)
	f.judgeWords(e)
	f.last, f.unexplained = nil, nil
}

// judgeWords reports the user's words if they sound like a lesson. The harder they broke in, the less it takes.
func (f *finder) judgeWords(e *Evidence) {
	needed := correction.Correcting
	switch {
	case e.Kind == Reply, text.Words("ExitPlanMode AskUserQuestion").Has(e.Tool): // which invite comments
		needed = correction.Ruling
	case e.Kind == Rejected:
		needed = correction.Directing
	}
	e.weight = correction.ToneOf(e.Said)
	isTask := f.calls == 0 && e.Kind == Reply
	standsAlone := e.weight >= needed && !isTask
	for _, i := range correction.Instructions(e.Said) { // which count if they are repeated, however they are put
		repeated := *e
		repeated.Said, repeated.key, repeated.minSessions = i.Text, i.Key, 2
		f.found(repeated)
	}
	if standsAlone {
		e.key, e.Said = strings.Join(text.Parts(strings.ToLower(e.Said)), " "), text.Clip(e.Said, 300)
		f.found(*e)
	}
}

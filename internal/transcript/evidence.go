package transcript

import (
	"io"
	"slices"
	"strings"

	"grapnel/internal/text"
)

// Kind is a kind of evidence.
type Kind string

// The kinds.
const (
	Rejected    Kind = "rejected"    // the user refused a call
	Interrupted Kind = "interrupted" // the user stopped a turn
	Stopped     Kind = "stopped"     // the guard stopped a call
	Retried     Kind = "retried"     // a command failed, and another then worked
	Churn       Kind = "churn"       // a file was edited over and over
	Reply       Kind = "reply"       // the user spoke after a turn that changed files
)

const (
	perKind    = 8 // the latest are kept
	churnEdits = 4
	retryCalls = 6 // how many commands after a failure may be its remedy
	maxTracked = 10_000
	// Text is cut this far past what is shown, so that no cut splits a secret before it is redacted.
	maxText = 4096
)

// Evidence is one sign of a mistake. Its text is not yet redacted.
type Evidence struct {
	Kind    Kind   `json:"kind"`
	Tool    string `json:"tool,omitempty"`
	Subject string `json:"subject,omitempty"` // the command or file
	Detail  string `json:"detail,omitempty"`  // the error or refusal
	Worked  string `json:"worked,omitempty"`
	Said    string `json:"said,omitempty"` // the user's next words
	Edits   int    `json:"edits,omitempty"`
}

// Findings is the evidence in a transcript.
type Findings struct {
	Evidence []*Evidence `json:"evidence"`
	Calls    int         `json:"calls"`
	Omitted  int         `json:"omitted"` // earlier evidence, past the cap
	Skipped  int         `json:"skipped_records"`
}

// A failure is a failed command that awaits its remedy.
type failure struct {
	Evidence
	description string
	age         int
}

type sifter struct {
	Findings
	open     map[string]*Call
	last     *Call
	unheard  []*Evidence // awaiting the user's next words
	failures []*failure
	edits    map[string]int
	changed  string // the last file changed in this turn
}

// Sift streams a transcript and returns its evidence.
func Sift(r io.Reader) (Findings, error) {
	s := &sifter{open: map[string]*Call{}, last: &Call{}, edits: map[string]int{}}
	s.Evidence = []*Evidence{}
	skipped, err := Read(r, func(step Step) {
		switch {
		case step.Call != nil:
			s.call(step.Call)
		case step.Result != nil:
			s.result(step.Result)
		default:
			s.prompt(keep(step.Prompt))
		}
	})
	s.closeFailures(0)
	var churned []*Evidence
	for file, n := range s.edits {
		if n >= churnEdits {
			churned = append(churned, &Evidence{Kind: Churn, Subject: file, Edits: n})
		}
	}
	slices.SortFunc(churned, func(a, b *Evidence) int {
		if a.Edits != b.Edits {
			return a.Edits - b.Edits
		}
		return strings.Compare(a.Subject, b.Subject)
	})
	for _, e := range churned {
		s.add(e)
	}
	s.Skipped = skipped
	return s.Findings, err
}

// keep returns a copy of the start of s, which lets the rest be freed.
func keep(s string) string { return strings.Clone(text.Clip(s, maxText)) }

func (s *sifter) add(e *Evidence) {
	s.Evidence = append(s.Evidence, e)
	n := 0
	for i, old := range slices.Backward(s.Evidence) {
		if old.Kind != e.Kind {
			continue
		}
		if n++; n > perKind {
			s.Evidence, s.Omitted = slices.Delete(s.Evidence, i, i+1), s.Omitted+1
			return
		}
	}
}

// await adds evidence that the user's next words will explain.
func (s *sifter) await(e *Evidence) {
	s.add(e)
	s.unheard = append(s.unheard[max(0, len(s.unheard)-perKind):], e)
}

func (s *sifter) call(c *Call) {
	s.Calls++
	const mostOpen = 1000 // results follow their calls closely, unless they were lost
	if len(s.open) > mostOpen {
		clear(s.open)
	}
	s.last = &Call{Tool: c.Tool}
	s.last.Input.Description = keep(c.Input.Description)
	if s.last.Input.FilePath = keep(c.Input.Call(c.Tool).Subject()); c.Input.Command != nil {
		s.last.Input.Command = &s.last.Input.FilePath
	}
	s.open[c.ID] = s.last
}

func (s *sifter) result(r *Result) {
	c := s.open[r.CallID]
	if delete(s.open, r.CallID); c == nil {
		c = &Call{}
	}
	e := Evidence{Tool: c.Tool, Subject: c.Input.Call(c.Tool).Subject(), Detail: keep(r.Text)}
	_, refusal, guarded := strings.Cut(e.Detail, "Grapnel: ")
	switch ran := strings.HasPrefix(r.Text, "Exit code"); {
	case r.Failed && guarded && !ran:
		e.Kind, e.Detail = Stopped, refusal
		s.add(&e)
	case r.Failed && !ran && (r.Denied || strings.HasPrefix(r.Text, "The user doesn't want")):
		// The client's own sentences say nothing, but the user's may follow them.
		if _, e.Said, _ = strings.Cut(e.Detail, "the user said:\n"); strings.HasPrefix(r.Text, "The user doesn't want") {
			e.Detail = ""
		}
		e.Kind = Rejected
		s.await(&e)
	case r.Failed && strings.Contains(r.Text, interruption):
		s.prompt(interruption)
	case c.Input.Command != nil:
		s.command(e, c.Input.Description, r.Failed)
	case !r.Failed && text.Words("Edit Write NotebookEdit").Has(c.Tool):
		if s.changed = e.Subject; len(s.edits) < maxTracked || s.edits[e.Subject] > 0 {
			s.edits[e.Subject]++
		}
	}
}

// command pairs each recent failure with the first success that resembles it, or else with the first of all.
func (s *sifter) command(e Evidence, description string, failed bool) {
	for _, f := range s.failures {
		switch f.age++; {
		case failed:
		case f.Subject == e.Subject: // what came between was the remedy
			f.age = retryCalls
		case description != "" && description == f.description || resembles(f.Subject, e.Subject):
			f.Worked, f.age = e.Subject, retryCalls
		case f.Worked == "":
			f.Worked = e.Subject
		}
	}
	s.closeFailures(retryCalls)
	if failed && !slices.ContainsFunc(s.failures, func(f *failure) bool { return f.Subject == e.Subject }) {
		e.Kind = Retried
		s.failures = append(s.failures, &failure{Evidence: e, description: description})
	}
}

func resembles(a, b string) bool { return text.ProfileOf(a).Similarity(text.ProfileOf(b)) >= 0.4 }

func (s *sifter) closeFailures(age int) {
	s.failures = slices.DeleteFunc(s.failures, func(f *failure) bool {
		if f.age >= age && f.Worked != "" {
			s.add(&f.Evidence)
		}
		return f.age >= age
	})
}

// interruption starts the client's own marker, in every language.
const interruption = "[Request interrupted by user"

func (s *sifter) prompt(said string) {
	if strings.HasPrefix(said, interruption) {
		if len(s.unheard) == 0 { // a rejection is followed by this marker too
			s.await(&Evidence{Kind: Interrupted, Tool: s.last.Tool, Subject: s.last.Input.FilePath})
		}
		return
	}
	for _, e := range s.unheard {
		if e.Said == "" {
			e.Said = said
		}
	}
	if len(s.unheard) == 0 && s.changed != "" {
		s.add(&Evidence{Kind: Reply, Subject: s.changed, Said: said})
	}
	s.unheard, s.changed = nil, ""
}

package check

import (
	"context"
	"fmt"
	"slices"
	"time"

	"grapnel/internal/base/proc"
	"grapnel/internal/base/state"
	"grapnel/internal/config"
	"grapnel/internal/plan"
	"grapnel/internal/plan/effect"
)

// baselineTime is how long a turn's first change may wait for a check.
const baselineTime = time.Minute

// A pastRun is what is kept of a check's run. The zero value stands for none, and excuses nothing.
type pastRun struct {
	Ended    time.Time      `json:"ended"`
	Took     time.Duration  `json:"took"`
	Tree     string         `json:"tree"` // the checkout's fingerprint afterwards; "" without git
	Failed   bool           `json:"failed"`
	Failures map[string]int `json:"failures,omitempty"` // see [failuresOf]
}

// explains reports whether a result is a failure with nothing in it that this run did not have.
func (p pastRun) explains(r Result) bool {
	if !p.Failed || r.Err == nil {
		return false
	}
	for failure, times := range failuresOf(r) {
		if times > p.Failures[failure] {
			return false
		}
	}
	return true
}

func (j Job) key() string { return state.Key(fmt.Sprintf("%s %q", j.On, j.Command)) }

// runs holds the last run of each check in the job's checkout.
func (j Job) runs() state.Dir { return j.Where.CheckoutState().Sub("checks") }

func (j Job) lastRun() pastRun {
	last, _ := state.Read[pastRun](j.runs(), j.key()) // what cannot be read excuses nothing
	return last
}

func (j Job) forget() { j.runs().Remove(j.key()) }

// tree returns a value that changes when the checkout's files do, or "" if git cannot tell.
func (j Job) tree(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	repo, found := j.Where.Repo(j.Where.Project)
	if !found {
		return ""
	}
	fingerprint, _ := repo.Fingerprint(ctx)
	return fingerprint
}

// remember makes a result its check's last run. One that could not start, or did not end, excuses nothing.
func (r Result) remember(ctx context.Context) pastRun {
	run := pastRun{Ended: time.Now(), Took: r.Took, Tree: r.tree(ctx)}
	if proc.ExitStatus(r.Err) > 0 {
		run.Failed, run.Failures = true, failuresOf(r)
	}
	_ = state.Write(r.runs(), r.key(), run) // without it, a later failure counts as new
	return run
}

// Survey runs a check for the user to see, and remembers what fails, so that the agent is not blamed for it.
func Survey(ctx context.Context, job Job) Result {
	result := job.Run(ctx)
	result.remember(ctx)
	return result
}

// A turnBaseline is how a stop check stood before a turn.
type turnBaseline struct {
	Turn int     `json:"turn"`
	Run  pastRun `json:"run"`
}

func baselineFile(job Job) string { return state.Key("baseline " + job.key() + job.Where.Project) }

func (s Session) knownBaseline(job Job) (run pastRun, known bool) {
	b, err := state.Read[turnBaseline](s.dir(), baselineFile(job))
	return b.Run, err == nil && b.Turn == s.Turn().Number
}

func (s Session) setBaseline(job Job, run pastRun) {
	_ = state.Write(s.dir(), baselineFile(job), turnBaseline{s.Turn().Number, run}) // without it, failures count as new
}

// baseline returns how a stop check stood before the turn. Where it was not run for the purpose, its last run must do.
func (s Session) baseline(job Job) pastRun {
	run, known := s.knownBaseline(job)
	if known {
		return run
	}
	run = job.lastRun()
	if run.Ended.After(s.Turn().Began) { // another session ran it, perhaps on this one's changes
		run = pastRun{}
	}
	s.setBaseline(job, run)
	return run
}

// BeforeChange is for a call that may change something. Once a turn, it finds out whether a stop check already
// fails: before the first edit of a file that the check covers, or before any call if its last run failed.
func (s Session) BeforeChange(ctx context.Context, p *plan.Plan) {
	if !Has(s.Config, config.OnStop) {
		return
	}
	s.dir().Remove(idleFile)
	var here Due
	here.add(s.Workspace, s.Config, s.Workspace.Root(s.Workspace.Cwd), config.OnStop, nil)
	edited := ForStop(s.Workspace, s.Config, editedFiles(p)).Jobs
	failedLast := slices.DeleteFunc(here.Jobs, func(j Job) bool { return !j.lastRun().Failed })
	for _, job := range slices.Concat(edited, failedLast) {
		s.takeBaseline(ctx, job)
	}
}

func editedFiles(p *plan.Plan) (files []string) {
	for _, e := range p.Effects {
		if e.Local() && (e.Authored() || e.Kind == effect.Edit) {
			files = append(files, e.Path)
		}
	}
	return files
}

func (s Session) takeBaseline(ctx context.Context, job Job) {
	// Other calls wait here, so that none edits a file while the check reads it.
	lockCtx, cancel := context.WithTimeout(ctx, 2*baselineTime)
	defer cancel()
	unlock, err := s.dir().Lock(lockCtx, baselineFile(job))
	if err != nil {
		return
	}
	defer unlock()
	if _, known := s.knownBaseline(job); known {
		return
	}
	run := s.baseline(job)
	isSlow := job.lastRun().Took >= baselineTime
	isTooLate := slices.ContainsFunc(ForStop(s.Workspace, s.Config, s.Changed(false)).Jobs, job.same)
	if !isSlow && !isTooLate && job.hasChangedSince(ctx, run) {
		runCtx, cancel := context.WithTimeout(ctx, baselineTime)
		defer cancel()
		result := job.Run(runCtx)
		if runCtx.Err() != nil {
			result.Took = baselineTime
		}
		run = result.remember(ctx)
		s.setBaseline(job, run)
	}
	if run.Failed {
		s.tell("the check `" + s.Secrets.Excerpt(job.Name(), 120) + "` was already failing before this turn. " +
			"Only new failures will send you back.")
	}
}

func (j Job) same(other Job) bool {
	return j.key() == other.key() && j.Where.Project == other.Where.Project
}

// hasChangedSince reports whether the checkout may have changed since a run.
func (j Job) hasChangedSince(ctx context.Context, run pastRun) bool {
	return run.Tree == "" || run.Tree != j.tree(ctx)
}

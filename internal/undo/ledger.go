package undo

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"grapnel/internal/agent/transcript"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/plan/program"
	"grapnel/internal/undo/checkpoint"
)

const ledgerFile = "ledger.json"

// The ledger is what one hook leaves for the next. It changes only under the lock.
type ledger struct {
	LastID int         `json:"last_id"`
	Calls  []*openCall `json:"calls,omitempty"` // oldest first
	Swept  time.Time   `json:"swept,omitzero"`
	Added  int64       `json:"added,omitempty"` // bytes since then
}

// An openCall has begun, and may still change files. Its paths start from its checkout, or are absolute.
type openCall struct {
	Key string `json:"key"`
	Origin
	Began      time.Time       `json:"began"`
	Start      callStart       `json:"start,omitzero"`
	Checkout   Checkout        `json:"checkout"`
	Dir        checkpoint.Name `json:"dir"`             // the innermost checkout in which it runs
	Agent      string          `json:"agent,omitempty"` // tells sessions and their subagents apart
	Subagent   bool            `json:"subagent,omitempty"`
	Whole      bool            `json:"whole,omitempty"` // it may change anything in its checkout
	FileTool   bool            `json:"file_tool,omitempty"`
	Background bool            `json:"background,omitempty"`
	Ended      bool            `json:"ended,omitempty"` // its result was reported, though it goes on

	// Overdue is set once another hook has run in place of the one after this
	// call. The call was refused, or its client died, or it is still running.
	Overdue bool `json:"overdue,omitempty"`
	// Superseded is set once the same agent has begun another call, as it does after a refusal.
	Superseded bool `json:"superseded,omitempty"`
	// Unclaimed lists the changes since then, which are the call's if its end is reported after all.
	Unclaimed []string `json:"unclaimed,omitempty"`

	// Watched lists the paths that have a checkpoint of their own.
	Watched      []checkpoint.Name `json:"watched,omitempty"`
	Authored     []checkpoint.Name `json:"authored,omitempty"`
	Named        []checkpoint.Name `json:"foreseen,omitempty"`
	LossExpected bool              `json:"foreseen_all,omitempty"`
	Copies       program.Copies    `json:"copies,omitzero"`
	Transcript   transcript.Watch  `json:"transcript,omitzero"`
}

// watchFile names the checkpoint of a watched path.
func (c *openCall) watchFile(i int) string { return "call-" + c.Call + "-" + strconv.Itoa(i) }

// mayBeRunning reports whether the call can still be at work, although other hooks have run since it began.
func (c *openCall) mayBeRunning(now time.Time) bool {
	const longest = 10 * time.Minute
	return !c.Superseded && !c.Ended && now.Sub(c.Began) < longest
}

// seemsRefused reports whether the user stopped the call, and nothing shows that it had started.
func (c *openCall) seemsRefused() bool {
	return !c.Transcript.Stopped.IsZero() && !c.Transcript.Started
}

// names reports whether the call names a path, or a folder above it.
func (c *openCall) names(root string, path checkpoint.Name) bool {
	file := absolute(root, path)
	return slices.ContainsFunc(c.Named, func(named checkpoint.Name) bool {
		return fspath.Within(absolute(root, named), file)
	})
}

// isStale reports whether the call is past any time for which it could have run.
func (c *openCall) isStale(now time.Time) bool {
	longest := 2 * time.Hour
	if c.Background {
		longest = 24 * time.Hour
	}
	return c.Overdue && now.Sub(c.Began) > longest
}

func (s Store) readLedger() (ledger, error) {
	l, err := state.Read[ledger](s.dir(), ledgerFile)
	if errors.Is(err, state.ErrNewer) {
		return l, err
	} else if err != nil { // it is missing or damaged, and the ids must still go on
		l = ledger{LastID: s.lastSnapshotID()}
		if ids := s.IDs(); len(ids) > 0 {
			l.LastID = max(l.LastID, number(ids[0]))
		}
	}
	return l, nil
}

// openCalls returns the open calls without taking the lock.
func (s Store) openCalls() []*openCall {
	l, _ := state.Read[ledger](s.dir(), ledgerFile) // without a ledger none is open
	return l.Calls
}

// HasOpenCalls reports whether there is anything for Settle to do.
func (s Store) HasOpenCalls() bool { return len(s.openCalls()) > 0 }

// isRunning reports whether nothing shows that the call has ended or was refused.
func (c *openCall) isRunning() bool { return !c.Overdue && !c.Ended }

// InCall reports whether a hook has just recorded the start of a call, which may be the one that runs this process.
func (s Store) InCall() bool { return slices.ContainsFunc(s.openCalls(), (*openCall).isRunning) }

// LastUsed returns when a hook last saved anything here, or the zero time.
func (s Store) LastUsed() time.Time { return s.dir().Modified(ledgerFile) }

// An update is one hook's work on the store, under the lock.
type update struct {
	Store
	ledger
	ctx     context.Context
	now     time.Time
	lease   *state.Lease // to be checked before each write
	outcome Outcome
}

// Outcome is what a hook found.
type Outcome struct {
	// Unreported lists the changes of calls whose end no hook is going to report.
	Unreported []*Change
	// Own lists the changes of the call that ended, oldest first.
	Own []*Change
	// Gaps lists what its checkpoints were the first to leave out.
	Gaps []checkpoint.Gap
	// Copies says which files of the call that ended may only be copies.
	Copies program.Copies
	// Unprotected lists the paths that the call is planned to destroy, and that could not be saved.
	Unprotected []checkpoint.Gap
	// Notices says which databases are not covered. It repeats what earlier hooks found.
	Notices []string
}

// update runs work under the lock, and stores the ledger even if that fails.
func (s Store) update(ctx context.Context, now time.Time, work func(*update) error) (Outcome, error) {
	s.tendReserve()
	lease, err := leaseOf(ctx, s.dir())
	if err != nil {
		return Outcome{}, err
	}
	defer lease.Release()
	u := &update{Store: s, ctx: ctx, now: now, lease: lease}
	if u.ledger, err = s.readLedger(); err != nil {
		return Outcome{}, err
	}
	u.forget(func(c *openCall) bool { return c.isStale(now) })
	u.readTranscripts()
	err = work(u)
	u.sweepIfDue()
	return u.outcome, errors.Join(err, u.writeLedger())
}

func (u *update) writeLedger() error {
	if err := u.lease.Check(); err != nil {
		return err
	}
	return state.Write(u.dir(), ledgerFile, u.ledger)
}

// forget drops open calls, with the checkpoints of their watched paths.
func (u *update) forget(drop func(*openCall) bool) {
	u.Calls = slices.DeleteFunc(u.Calls, func(c *openCall) bool {
		if !drop(c) {
			return false
		}
		for i := range c.Watched {
			u.checkpoints().Remove(c.watchFile(i))
		}
		return true
	})
}

// An edit takes about this much room in its change's file.
const editBytes = 250

// nextID passes over the ids of a hook that was killed before it wrote the ledger.
func (u *update) nextID() string {
	for {
		u.LastID++
		if id := strconv.Itoa(u.LastID); !fspath.Exists(u.changes().Path(fileOf(id))) {
			return id
		}
	}
}

// add gives a change the next id, and stores it.
func (u *update) add(change *Change) error {
	change.ID, change.Time = u.nextID(), u.now
	u.Added += int64(len(change.Edits)) * editBytes
	return u.put(change)
}

package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
	"grapnel/internal/undo"
)

type undoCmd struct {
	Targets []string `arg:"" optional:"" name:"id-or-path" help:"Ids of changes, ranges such as 26..28, and paths."`
	Turn    bool     `xor:"scope" help:"Take back a whole turn: the latest that changed something, or that of each id."`
	Session bool     `xor:"scope" help:"Take back a whole session: the latest, or that of each id."`
	To      string   `xor:"scope" placeholder:"ID" help:"Take back all that came after this change."`
	Since   string   `xor:"scope" placeholder:"20m" help:"Take back all that calls changed since then: 20m, 7d or 14:05."`
	Force   bool     `help:"Overwrite later edits that cannot be merged."`
	List    bool     `xor:"list,pick" help:"List the changes, under the prompts of their turns."`
	Pick    bool     `xor:"pick" help:"Choose turns and calls from a list with their diffs, in a terminal."`
	Diff    bool     `xor:"list" help:"Show what restoring would change. Restores only with --yes."`
	Yes     bool     `short:"y" help:"Restore without asking."`
}

// Help implements kong's HelpProvider.
func (c *undoCmd) Help() string {
	return "With no arguments, it takes back the latest call that changed something. Your own edits between calls stay. " +
		"An undo is itself a change, so a second one reverses it."
}

// sessionVariable holds the session's id in the commands that Claude Code runs.
const sessionVariable = "CLAUDE_CODE_SESSION_ID"

func (c *undoCmd) Run(a *app) error {
	selection, err := c.selection(a)
	if err != nil {
		return err
	}
	store := a.undoStore()
	if store.HasOpenCalls() && store.Writable() {
		if _, err := store.Settle(a.ctx, undo.Pause{}, a.now); err != nil {
			a.warn("the latest call may be missing: " + err.Error())
		}
	}
	if c.List {
		return listChanges(a, store, selection)
	}
	if c.Pick {
		selection, err = pickChanges(a, store, selection)
		if err != nil {
			return err
		}
	}
	plan, err := store.Choose(a.ctx, selection)
	if err != nil {
		return err
	}
	// If a file changes while the question waits, the same changes are planned and shown again.
	const mostAttempts = 3
	for attempt := 1; ; attempt++ {
		err := c.offer(a, store, plan, selection.Words(plan))
		if !errors.Is(err, undo.ErrStale) || attempt == mostAttempts {
			return err
		}
		a.warn(err.Error())
		plan = store.Plan(a.ctx, plan.Request)
	}
}

func isID(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

// selection reads the arguments. A word of digits is an id, so a file called 12 is written ./12.
func (c *undoCmd) selection(a *app) (sel undo.Selection, err error) {
	sel = undo.Selection{
		To: c.To, Force: c.Force, Session: a.ws.Env.Get(sessionVariable), Progress: newProgressLine(a).show,
		Skipped: func(err error) { a.warn(err.Error()) },
	}
	for _, word := range c.Targets {
		switch first, last, _ := strings.Cut(word, ".."); {
		case isID(word):
			sel.Ranges = append(sel.Ranges, undo.Range{First: word, Last: word})
		case isID(first) && isID(last):
			sel.Ranges = append(sel.Ranges, undo.Range{First: first, Last: last})
		default:
			sel.Paths = append(sel.Paths, fspath.RealParent(a.path(word)))
		}
	}
	switch {
	case len(sel.Ranges) > 0 && c.Since != "":
		err = errors.New("give an id or --since, not both")
	case len(sel.Ranges) > 0 && c.To != "":
		err = errors.New("give an id or --to, not both")
	case c.To != "" && !isID(c.To):
		err = fmt.Errorf("--to is %q, not the id of a change (`grapnel undo --list` shows them)", c.To)
	case c.Since != "":
		sel.Since, err = parseSince(c.Since, a.now)
	case c.Turn:
		sel.Scope = undo.WholeTurn
	case c.Session:
		sel.Scope = undo.WholeSession
	}
	return sel, err
}

// undoStore returns the store that covers this project, in the present format.
func (a *app) undoStore() undo.Store {
	store := undo.Store{Workspace: a.ws, Limits: a.config.Undo, Config: a.config, Redact: a.secrets().Redact}.InUse()
	if err := store.Migrate(a.ctx, a.now); err != nil {
		a.warn("the oldest changes may be missing: " + err.Error())
	}
	return store
}

// offer shows a plan, and carries it out if the user agrees.
func (c *undoCmd) offer(a *app, store undo.Store, plan *undo.Plan, words string) error {
	r := describePlan(a, store, plan, c.Diff)
	if !a.json {
		r.show(a, c.Yes)
	}
	switch {
	case !c.Yes && (c.Diff || a.json):
		return report(a, r, func() {})
	case plan.Empty() && plan.Finishes == "":
		return errors.Join(report(a, r, func() {}), errors.New("nothing was restored"+forceHint(plan)))
	case !c.Yes && !a.confirm("Restore?"):
		return errors.New("nothing was restored (--yes skips the question)")
	}
	undone, err := restorePlan(a, store, plan, words)
	if err != nil {
		return err
	}
	reverse := "grapnel undo"
	r.Restored = true
	if undone != nil {
		r.Backup, reverse = undone.ID, reverse+" "+undone.ID
	}
	err = report(a, r, func() { a.say("%s `%s` reverses this.", r.summary(), reverse) })
	if err == nil && len(plan.Left) > 0 {
		err = errors.New("left " + text.Count(len(plan.Left), "path") + " alone" + forceHint(plan))
	}
	return err
}

// restorePlan returns the change that the undo is, or nil if the hooks around this command record it.
func restorePlan(a *app, store undo.Store, plan *undo.Plan, words string) (*undo.Change, error) {
	undone, err := store.Restore(a.ctx, plan, words, time.Now())
	inCall := errors.Is(err, undo.ErrReadOnly)
	if inCall {
		err = store.RestoreInCall(a.ctx, plan)
	}
	switch {
	case err == nil:
		return undone, nil
	case errors.Is(err, undo.ErrReadOnly):
		return nil, fmt.Errorf("nothing was restored, since %s cannot be written to save the present files first\n"+
			"in a sandbox, run this in your own terminal, or add that folder to sandbox.filesystem.allowWrite",
			a.ws.Show(string(a.ws.State)))
	case undone != nil:
		return nil, fmt.Errorf("%s\nthe rest was restored: `grapnel undo` tries again, and `grapnel undo %s` reverses it",
			text.Head(err.Error(), 10), undone.ID)
	case inCall && !errors.Is(err, undo.ErrStale):
		return nil, err
	}
	return nil, fmt.Errorf("nothing was restored: %w", err)
}

func forceHint(plan *undo.Plan) string {
	if slices.ContainsFunc(plan.Left, func(left undo.Left) bool { return left.Reason.Forcible() }) {
		return " (--force overwrites later work, which it saves first)"
	}
	return ""
}

package undo

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/history"
	"grapnel/internal/undo/checkpoint"
)

// Origin says which call made a change. Its text is redacted.
type Origin struct {
	// Call is the call's id in the history. A call has several changes if other hooks ran during it.
	Call    string `json:"call,omitempty"`
	PriorID int    `json:"prior_id,omitempty"` // no change up to this one is the call's
	Session string `json:"session,omitempty"`  // "" for an undo
	Client  string `json:"client,omitempty"`
	Turn    int    `json:"turn,omitempty"`
	Prompt  string `json:"prompt,omitempty"` // of that turn
	Tool    string `json:"tool,omitempty"`
	Command string `json:"command"` // or the paths or arguments of a tool
	// RunsProgram is set for a command or an MCP tool, whose edits the model does not spell out.
	RunsProgram bool `json:"runs_program,omitempty"`
}

// Certainty says how sure it is that a call made a change.
type Certainty string

// The degrees of certainty.
const (
	// Certain is for a change between the start and the end of a call.
	Certain Certainty = ""
	// Likely is for a change after the start of a call whose end was not seen. It may hold edits of the user's.
	Likely Certainty = "likely"
	// Between is for a change that is probably the user's, though a call may still
	// have been running. It is no part of a turn, and only its id selects it.
	Between Certainty = "between"
)

// Change is what one call did. Its paths start from its checkout, or are absolute if they lie outside it.
type Change struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	Origin
	Certainty Certainty `json:"certainty,omitempty"`
	Checkout  Checkout  `json:"checkout"`
	checkpoint.Difference
	Evidence
	// Authored lists the files whose text the model wrote itself.
	Authored []checkpoint.Name `json:"authored,omitempty"`
	// Lost names the uncommitted work that the call destroyed with no warning.
	Lost []string `json:"lost,omitempty"`
	// Reverts lists the ids of the changes that an undo took back whole.
	Reverts []string `json:"reverts,omitempty"`
	// Snapshot is set if the edits have no After, since format 1 did not record what a call left behind.
	Snapshot bool `json:"snapshot,omitempty"`
	// Partial is set if such a snapshot left committed files to git.
	Partial bool `json:"partial,omitempty"`

	// Root is where the checkout lies now.
	Root string `json:"-"`

	commits []history.Commit // for the history, once the change is given to its call
}

// Abs resolves one of the change's paths.
func (c *Change) Abs(path checkpoint.Name) string { return absolute(c.Root, path) }

// IsUndo reports whether the change took others back.
func (c *Change) IsUndo() bool { return strings.HasPrefix(c.Command, undoCommand) && c.Tool == "" }

const undoCommand = "grapnel undo "

// SameTurn reports whether two changes belong to one turn.
func (c *Change) SameTurn(other *Change) bool {
	return c.Session != "" && c.Session == other.Session && c.Turn == other.Turn
}

// inGitDir reports whether a path is, or lies in, a repository's own folder.
func inGitDir(path string) bool { return strings.Contains("/"+path+"/", "/.git/") }

// Files yields the edits of files and links, without those in a repository's own folder.
func (c *Change) Files(yield func(checkpoint.Edit) bool) {
	for _, e := range c.Edits {
		isFile := holdsData(e.Before) || holdsData(e.After)
		if isFile && !inGitDir(string(e.Path)) && !yield(e) {
			return
		}
	}
}

func holdsData(v checkpoint.Version) bool {
	return v.Kind == checkpoint.File || v.Kind == checkpoint.Link
}

// IDs returns the ids of the changes, newest first.
func (s Store) IDs() []string { return idsIn(s.changes()) }

func idsIn(dir state.Dir) (ids []string) {
	for _, name := range dir.Names() {
		if id, ok := strings.CutSuffix(name, ".json"); ok && number(id) > 0 {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return number(b) - number(a) })
	return ids
}

func number(id string) int {
	n, _ := strconv.Atoi(id) // what is no number is no id
	return n
}

func fileOf(id string) string { return strconv.Itoa(number(id)) + ".json" }

// ErrNoChange means that no change has an id, or that it has expired.
var ErrNoChange = errors.New("there is no change")

// Get returns a change.
func (s Store) Get(id string) (*Change, error) {
	change, err := state.Read[Change](s.changes(), fileOf(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w %s in this project (`grapnel undo --list` shows them)", ErrNoChange, id)
	} else if err != nil {
		return nil, fmt.Errorf("read change %s: %w", id, err)
	}
	change.ID, change.Root = strconv.Itoa(number(id)), s.rootOf(change.Checkout)
	return &change, nil
}

// put stores a change's record, after the content that it names, and enters it in the history.
// An undo is stored before it runs, so [Store.Restore] enters that once it knows how it went.
func (u *update) put(change *Change) error {
	_ = u.syncContent(change) // content is checked when it is read, so the record is still worth having
	if err := u.lease.Check(); err != nil {
		return err
	}
	if err := state.WriteSynced(u.changes(), fileOf(change.ID), change); err != nil {
		return err
	}
	if !change.IsUndo() {
		u.enter(change)
	}
	return nil
}

// Changes yields the changes that can be read, newest first. Skipped, which may be nil, is told of each other one.
func (s Store) Changes(skipped func(error)) iter.Seq[*Change] {
	return func(yield func(*Change) bool) {
		for _, id := range s.IDs() {
			change, err := s.Get(id)
			if err != nil && skipped != nil {
				skipped(err)
			}
			if err == nil && !yield(change) {
				return
			}
		}
	}
}

// Since returns the changes that calls have made since a time, oldest first.
func (s Store) Since(since time.Time) (changes []*Change) {
	for change := range s.Changes(nil) {
		// A hook notes its time before it waits for its id, so the two orders can differ a little.
		if change.Time.Before(since.Add(-time.Minute)) && !change.Snapshot {
			break
		}
		if !change.Time.Before(since) && change.Certainty != Between && !change.IsUndo() {
			changes = append(changes, change)
		}
	}
	slices.Reverse(changes)
	return changes
}

// AllTurns stands for every turn of a session.
const AllTurns = -1

// OfSession returns the changes of one turn of a session, or of AllTurns, oldest first.
func (s Store) OfSession(session string, turn int) []*Change {
	return slices.DeleteFunc(s.Since(time.Time{}), func(c *Change) bool {
		return c.Session != session || turn != AllTurns && c.Turn != turn
	})
}

// OfTurn is OfSession for a hook, which cannot afford to read what came before its turn.
func (s Store) OfTurn(session string, turn history.Turn) []*Change {
	// Another hook, which began earlier, may record the turn's first change.
	return slices.DeleteFunc(s.Since(turn.Began.Add(-time.Minute)), func(c *Change) bool {
		return c.Session != session || c.Turn != turn.Number
	})
}

// TurnCommand returns the command that takes back the turn of these changes, or "" if there are none.
func TurnCommand(changes []*Change) string {
	if len(changes) == 0 {
		return ""
	}
	return undoCommand + changes[0].ID + " --turn"
}

// isHere reports whether a checkout is the one in which the store was opened, or lies around or in it.
func (s Store) isHere(checkout string) bool {
	root := s.Root()
	return fspath.Within(checkout, root) || fspath.Within(root, checkout)
}

// OfCall returns all the changes of the call that made one, oldest first. That one is among them.
func (s Store) OfCall(change *Change) []*Change {
	changes := []*Change{change}
	if change.Call == "" || change.Certainty == Between {
		return changes
	}
	for _, id := range s.IDs() {
		if number(id) <= change.PriorID {
			break
		}
		other, err := s.Get(id)
		if err == nil && id != change.ID && other.Call == change.Call && other.Certainty != Between {
			changes = append(changes, other)
		}
	}
	slices.SortFunc(changes, func(a, b *Change) int { return number(a.ID) - number(b.ID) })
	return changes
}

// Touches reports whether the change did anything at or under one of the absolute paths. With none, it did.
func (c *Change) Touches(paths []string) bool {
	wants := Request{Paths: paths}.wants
	for _, repo := range c.Repos {
		for _, staged := range repo.Staged {
			if wants(absolute(c.Abs(repo.Path), staged.Path)) {
				return true
			}
		}
	}
	return len(paths) == 0 || slices.ContainsFunc(c.Edits, func(e checkpoint.Edit) bool { return wants(c.Abs(e.Path)) })
}

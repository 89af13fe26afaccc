package undo

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/undo/checkpoint"
)

// Request says what to take back.
type Request struct {
	Changes []*Change // oldest first
	// Paths, which are absolute, narrow it to them, what lies under them and what belongs with those.
	Paths []string
	// Force overwrites later work that cannot be merged.
	Force bool
	// Passed lists the ids of the changes between calls that came among these, and stay. They only make a note.
	Passed []string
	// Progress may be nil. It is called for each path, at each stage of planning and restoring.
	Progress func(stage Stage, done, total int)
}

// A Stage is a part of an undo's work, named for people.
type Stage string

// The stages, in their order.
const (
	Comparing Stage = "Comparing"
	Checking  Stage = "Checking"
	Saving    Stage = "Saving"
	Restoring Stage = "Restoring"
)

func (r Request) progress(stage Stage, done, total int) {
	if r.Progress != nil {
		r.Progress(stage, done, total)
	}
}

func (r Request) wants(path string) bool {
	return len(r.Paths) == 0 || slices.ContainsFunc(r.Paths, func(named string) bool { return fspath.Within(named, path) })
}

// Plan is what taking changes back would do to the present.
type Plan struct {
	Request
	Steps []Step // a folder comes before what it holds
	// Carried lists the build output and caches that go back with a renamed folder. No checkpoint has them.
	Carried []Move
	Repos   []RepoStep
	// Databases holds the steps for those on servers. A SQLite file is among Steps.
	Databases []DatabaseStep
	// Left lists what will not be taken back. A cause comes before what stays because of it.
	Left []Left
	// Gaps says, of each path that is left for want of a copy, why that was not made.
	Gaps map[string]string
	// Kept lists the refs that the changes moved and that stay where they are.
	Kept []KeptRef
	// Pushed lists the remote-tracking branches that have commits of the changes, as REMOTE/BRANCH.
	Pushed []string
	// Finishes is the id of an interrupted undo of the same changes, which this one completes, or "".
	Finishes string

	// keptFolders names the topmost folders that the changes made, and that stay for what else they hold.
	keptFolders []string
	// renewals lists the repositories, by absolute path, whose own folders are among the steps.
	renewals []checkpoint.RepoChange
	// throughSQLite holds the paths of the steps that SQLite carries out.
	throughSQLite map[string]bool
	// remadeSQLite lists the paths at which a SQLite database may come back as a new file.
	remadeSQLite []string
}

// Empty reports whether restoring would do nothing.
func (p *Plan) Empty() bool { return len(p.Steps)+len(p.Repos)+len(p.Databases) == 0 }

// A Step turns one path from what it is into what it is to be.
type Step struct {
	Path      string // absolute
	Now, Want checkpoint.Version
	// Merged is the content to write if later edits were merged in, and otherwise nil.
	Merged []byte
	// MayBeUsers is set if there is evidence that the user saved the file while a call ran.
	MayBeUsers bool

	committed bool     // git has Now
	sources   []string // the paths from which Now was moved, which have to be back before it goes
	twin      string   // another spelling of Path, under which something else stands now
	renamedTo string   // where the SQLite file that is wanted lies now, apart from its journals
}

// writes reports whether the step puts new content in a file.
func (s Step) writes() bool { return s.Want.Kind == checkpoint.File && !s.Want.SameContent(s.Now) }

// Left is something that changed and will not be taken back.
type Left struct {
	Path   string // absolute, or the title of a database
	Reason Reason
}

// Reason is why something is left alone. It completes the sentence "… stays, since".
type Reason string

// The reasons.
const (
	Collides      Reason = "it was changed again later"
	StagedAgain   Reason = "it was staged again later"
	LaterWork     Reason = "the repository holds later work"
	Occupied      Reason = "it is a folder that holds later files"
	Irreplaceable Reason = "what is there now was not saved"
	NotSaved      Reason = "it was not saved"
	PartlySaved   Reason = "only a part of it was saved"
	Expired       Reason = "its saved copy has expired or is damaged"
	Blocked       Reason = "a folder above it is now a link or a file"
	Unreadable    Reason = "it cannot be read"
	MovedIn       Reason = "it was moved here from a place that undo does not cover"
	MovedOver     Reason = "it was moved over the old one from a place that undo does not cover"
	SourceStays   Reason = "it was moved here, and cannot go back to its old place"
	Stranded      Reason = "it is not covered or came later, so it does not go back with its renamed folder"
	GroupStays    Reason = "it goes back only together with something that stays"
	BranchStays   Reason = "it came with a pull, merge or rebase, and its branch has later commits"
	MovedAgain    Reason = "it has moved again since"
	CheckedOut    Reason = "it has been checked out since, here or in another worktree"
	InOperation   Reason = "a merge or rebase has begun since"
)

// Forcible reports whether Request.Force overcomes the reason.
func (r Reason) Forcible() bool {
	forcible := []Reason{
		Collides, StagedAgain, LaterWork, Occupied, Irreplaceable, MovedOver, BranchStays, RowsNotSaved,
	}
	return slices.Contains(forcible, r)
}

// A planner is the work on one Plan.
type planner struct {
	Store
	Plan
	ctx         context.Context
	histories   map[string]*pathEdits // by absolute path
	steps       map[string]Step       // likewise
	needs       map[string][]need     // by the key of the part that has them: see [planner.need]
	left        map[string]bool       // by key
	folders     map[string]bool       // whether a path is now a real folder, with real folders above it
	movedIn     map[string]Reason     // the paths to which a call moved a file from where no checkpoint looks
	renamedFrom map[string][]string   // the old paths of each renamed folder; several if folders were merged
	// resumes is set if an interrupted undo may have left some of the paths half done.
	resumes bool
}

// Plan works out what a request would do. It changes nothing.
func (s Store) Plan(ctx context.Context, request Request) *Plan {
	p := &planner{
		Store: s, Plan: Plan{Request: request, Gaps: map[string]string{}}, ctx: ctx,
		histories: map[string]*pathEdits{}, steps: map[string]Step{}, folders: map[string]bool{},
		needs: map[string][]need{}, left: map[string]bool{}, movedIn: map[string]Reason{}, renamedFrom: map[string][]string{},
	}
	p.Finishes, p.resumes = s.interruptedWith(request)
	p.gather()
	p.bindMoves()
	p.bindRenamedSQLite()
	p.planRepos()
	p.planDatabases()
	p.planPaths()
	p.planSQLite()
	p.planCarried()
	p.settleGroups()
	p.dropLeftDatabases()
	p.dropLeftCheckouts()
	p.listMovedIn()
	for _, path := range p.planned() {
		p.Steps = append(p.Steps, p.steps[path])
	}
	slices.SortStableFunc(p.Left, func(a, b Left) int {
		return cmp.Or(cmp.Compare(a.Reason.rank(), b.Reason.rank()), cmp.Compare(a.Path, b.Path))
	})
	return &p.Plan
}

// rank puts causes before their consequences.
func (r Reason) rank() int {
	if r == SourceStays || r == GroupStays {
		return 1
	}
	return 0
}

// planned returns the paths that have a step. A folder comes before what it holds.
func (p *planner) planned() []string { return slices.Sorted(maps.Keys(p.steps)) }

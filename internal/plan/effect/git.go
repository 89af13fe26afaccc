package effect

// Git holds the particulars of an effect on a repository.
type Git struct {
	Dir       string   // where git runs; may be unknown
	Pathspecs []string // none for the whole checkout
	// Branch is the branch that an earlier command of the call has switched to, or "".
	Branch string

	// What is discarded, staged or committed.
	Unstaged, Staged   bool // changes to tracked files
	Untracked, Ignored bool

	Discarding
	Pushing
}

// Discarding narrows or widens what a Discard throws away. Only git can tell how much that is.
type Discarding struct {
	Folders        bool     // untracked folders too
	Nested         bool     // nested repositories too
	Submodules     bool     // changes inside submodules too
	SubmodulesOnly bool     // and no others
	Excludes       []string // globs that are spared
	Revision       string   // that is checked out, over any untracked file in its way
	// Added lists pathspecs that the call stages first, which makes untracked files there fall with the rest.
	Added []string

	Stash    string   // a stash's name, or AllStashes
	Branches []string // that are deleted or moved
	Kept     string   // what the branch points to afterwards, if it is moved and not deleted
	// Merged is set if git refuses to delete a branch that is not merged, so that nothing is lost.
	Merged bool
	// Scratch is set if the call itself makes the repository, or never reaches it.
	Scratch bool
}

// AllStashes stands for every stash in Discarding.Stash.
const AllStashes = "all"

// Pushing is what a Push does to one branch.
type Pushing struct {
	Remote string // a name or a URL, which may hold a token
	// Source is the revision that is sent, or AllBranches. It may be unknown, and is "" for a deletion.
	Source string
	Tags   bool // every tag is sent too
	// Target is the branch on the remote: "" for the current one, AllBranches for every one.
	Target  string
	Forced  bool // it overwrites whatever is there
	Leased  bool // it overwrites only what was last fetched
	Deletes bool // it deletes the Target
	Prunes  bool // it deletes the branches that have no local twin
}

// AllBranches stands for every branch in Pushing.Target.
const AllBranches = "*"

// Package effect holds the types that say what a call would do. File tools,
// shell commands, scripts and MCP tools all become the same effects.
package effect

import (
	"slices"

	"grapnel/internal/plan/shell"
)

// Kind is what happens.
type Kind string

// The kinds of effect on a path.
const (
	Read     Kind = "read"    // its content is shown, copied or sent
	Use      Kind = "use"     // it is read, but its content goes nowhere
	Create   Kind = "create"  // it is made empty, as a file or folder, where nothing was
	Replace  Kind = "replace" // it is written from scratch
	Edit     Kind = "edit"    // it is rewritten in place
	Append   Kind = "append"  // it is added to, or made if missing
	Delete   Kind = "delete"
	Move     Kind = "move"     // it is renamed away
	Mirror   Kind = "mirror"   // it is made a copy of From, and loses whatever that lacks
	Scaffold Kind = "scaffold" // a template is laid over the folder, whatever it holds
	Own      Kind = "own"      // its owner or mode changes
)

// The kinds of effect on a repository. Effect.Git has the particulars.
const (
	Discard Kind = "discard" // uncommitted work, a stash or a branch is thrown away
	Stage   Kind = "stage"
	Commit  Kind = "commit"
	Push    Kind = "push"
)

// The other kinds of effect. Effect.Detail has the particulars, if there are any.
const (
	Destroy     Kind = "destroy"     // something in a Realm is lost
	Publish     Kind = "publish"     // a package is released
	ForceMerge  Kind = "force-merge" // a merge overrides its protections
	Expose      Kind = "expose"      // a repository's visibility changes
	Elevate     Kind = "elevate"     // it runs as another user
	Share       Kind = "share"       // every user may write to a file
	Reconfigure Kind = "reconfigure" // Grapnel or an agent is told to behave differently
	Permit      Kind = "permit"      // the stopped call whose number is in Text, or the latest, is let through
	Print       Kind = "print"       // the variable named in Detail reaches the conversation
	Post        Kind = "post"        // Text is put where others can read it, as in a gist or an issue
	Reveal      Kind = "reveal"      // a store's credential, or its setting named in Text, reaches the conversation
	Run         Kind = "run"         // it runs code that cannot be read beforehand, of the origin in Detail
	Opaque      Kind = "opaque"      // a program runs whose effects are not known, or not all
)

// The kinds of effect that matter for the Place at which they land.
const (
	Update  Kind = "update"  // some rows of a database are changed or deleted
	Migrate Kind = "migrate" // a database's schema changes, or rows are added to it
	Test    Kind = "test"    // a test suite runs, and may do anything to its database
	Stop    Kind = "stop"    // a service is stopped
	Deploy  Kind = "deploy"  // code or configuration is put into service
	Modify  Kind = "modify"  // a service is told to change something, with no loss that can be seen
	Message Kind = "message" // a mail or chat message is sent
	Install Kind = "install" // the software named in Text is installed or removed outside the project
)

// The origins of the code of a Run effect.
const (
	Downloaded = "downloaded"
	Decoded    = "decoded"
)

// Realm is where a Destroy effect strikes.
type Realm string

// The realms.
const (
	Database       Realm = "database"
	Container      Realm = "container"
	Cluster        Realm = "cluster"
	Infrastructure Realm = "infrastructure"
	Cloud          Realm = "cloud"
	Registry       Realm = "registry"
	Web            Realm = "web"     // through an HTTP request
	GraphQL        Realm = "graphql" // through a mutation
	Tool           Realm = "tool"    // whatever an MCP tool is for
	Device         Realm = "device"  // an app's data, or a simulator
	Disk           Realm = "disk"
	Machine        Realm = "machine"   // its uptime, or all its processes
	Processes      Realm = "processes" // all that have one name
	Schedule       Realm = "schedule"  // the user's cron jobs
	Settings       Realm = "settings"  // the system's, such as its registry, services and protections
	Account        Realm = "account"   // a user, or what they keep in their trash, keychain, backups and apps
	History        Realm = "history"   // a repository's past, or git's means of recovering it
)

// Writes reports whether the effect puts content at the path.
func (k Kind) Writes() bool { return slices.Contains([]Kind{Create, Replace, Edit, Append}, k) }

// Removes reports whether the path, or some of what lies under it, is gone afterwards.
func (k Kind) Removes() bool { return k == Delete || k == Move || k == Mirror }

// Changes reports whether the effect writes or removes the path.
func (k Kind) Changes() bool { return k.Writes() || k.Removes() || k == Scaffold }

// Effect is one thing that a call does.
type Effect struct {
	Kind    Kind
	Command *shell.Command // nil for a tool that runs no command

	// Path is absolute, with links resolved as the program would resolve them.
	// It holds placeholders if it is not known, and is "" if no path is affected.
	Path   string
	Named  string // the path before links were resolved
	Remote bool   // the path is on another machine or in a container
	Tree   bool   // all that lies under it is affected
	Within bool   // only some of what lies under it is affected
	Bulk   bool   // a glob or a search chose it
	Folder bool   // what is created is a folder

	Source    Source   // of what is written
	From      string   // the path that is copied or moved to it
	Excludes  []string // globs of what a copy leaves out
	Text      string   // what is written to it, as far as known
	Sent      bool     // what is read leaves this machine
	IfTracked bool     // it is read only if git tracks it
	Names     bool     // of what is read, only the part of each line before "=" is shown

	// Public is set if what is Sent is served to whoever asks for it.
	Public bool
	// Ignore lists, as the lines of a .gitignore would, what is left out of a folder that is Sent.
	Ignore []string
	// IgnoreFile names the files in that folder, and below it, that list more of the same. It may be "".
	IgnoreFile string

	Place Place // where it lands
	// Connection says how the program finds the database that the effect is on. It is nil if Place says all.
	Connection *Connection
	// Repository is the owner/name that a Post goes to, or OwnRepository. It is "" for a gist.
	Repository string

	Realm  Realm  // of a Destroy
	Lesson string // the id of the lesson that is reconfigured, if it is one of those in force here
	Git    *Git   // nil but for an effect on a repository
	// Detail names the variable of a Print and the origin of a Run. Otherwise it ends the sentence "this …", or is "".
	Detail string
	// Safer is a command that does a harmless part of the same job, or "".
	Safer string
}

// OwnRepository stands, in Effect.Repository, for the repository of the command's folder.
const OwnRepository = "."

// Source is where written content comes from.
type Source int

// The sources.
const (
	Computed Source = iota // a program's output, or a copy
	Typed                  // the caller's own text
	Nothing                // the file is emptied
	Fetched                // a download
	Pulled                 // a project's settings, from a hosting service or vault
)

// Local reports whether Path is a known path on this machine.
func (e Effect) Local() bool { return e.Path != "" && !e.Remote && shell.Known(e.Path) }

// Authored reports whether the caller's own text is written, and not a copy or a program's output.
func (e Effect) Authored() bool { return e.Kind.Writes() && e.Source == Typed }

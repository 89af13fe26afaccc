package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/plan/effect"
	"grapnel/internal/plan/program"
	"grapnel/internal/plan/shell"
	"grapnel/internal/workspace"
)

// IrreversibleKind is a way in which a call reaches beyond undo.
type IrreversibleKind string

// The kinds. Their values are stored, and shown in JSON.
const (
	Push          IrreversibleKind = "push"
	Publishing    IrreversibleKind = "publish"
	Deployment    IrreversibleKind = "deploy"
	RemoteWrite   IrreversibleKind = "remote-write"
	MessageSent   IrreversibleKind = "message"
	GlobalInstall IrreversibleKind = "install"
	// Deletion is of data on this machine that is in no file of the project, such as a container's volume.
	Deletion IrreversibleKind = "deletion"
)

// Irreversible is something that a call does, and that undo cannot take back.
type Irreversible struct {
	Kind IrreversibleKind `json:"kind"`
	// Phrase says it in a few words, as in "pushed main to origin". It is made of names, and holds no password.
	Phrase string `json:"phrase"`
	// Remote and Branch are those of a Push. Branch is effect.AllBranches for all, and "" if it is not known.
	Remote string `json:"remote,omitempty"`
	Branch string `json:"branch,omitempty"`
}

// Irreversible lists what the call does beyond the reach of undo, in order and each once. It is the plan's
// view: a branch of the call that is not taken, or a command that fails, is listed too. Call it before the call runs.
func (p *Plan) Irreversible(ctx context.Context, ws *workspace.Workspace) (all []Irreversible) {
	for _, e := range p.Effects {
		var one Irreversible
		if e.Kind == effect.Push {
			one = describePush(e.Git, Branch(ctx, ws, e))
		} else {
			one = describe(e)
		}
		one.Phrase = text.Line(shell.Show(one.Phrase), 160)
		if one.Kind != "" && !slices.Contains(all, one) {
			all = append(all, one)
		}
	}
	return all
}

// Branch returns the branch that a commit or push lands on, or "" if that is not known.
func Branch(ctx context.Context, ws *workspace.Workspace, e effect.Effect) string {
	switch g := e.Git; {
	case g.Target != "":
		return g.Target
	case g.Branch != "" || e.Remote:
		return g.Branch
	}
	return branchIn(ctx, ws, e.Git.Dir)
}

func describePush(g *effect.Git, branch string) Irreversible {
	// A remote that is given as a URL may hold a token.
	push := Irreversible{Kind: Push, Remote: shell.Show(cmp.Or(program.RepositoryAt(g.Remote), g.Remote)), Branch: branch}
	if strings.Contains(push.Remote, "@") {
		push.Remote = "a remote"
	}
	what := cmp.Or(branch, "a branch")
	if branch == effect.AllBranches {
		what = "every branch"
	}
	switch {
	case g.Deletes:
		push.Phrase = "deleted " + what + " on " + push.Remote
	case g.Forced || g.Leased:
		push.Phrase = "force-pushed " + what + " to " + push.Remote
	default:
		push.Phrase = "pushed " + what + " to " + push.Remote
	}
	return push
}

// describe returns the zero value for an effect that undo covers, or that leaves nothing behind.
func describe(e effect.Effect) Irreversible {
	var with, at string
	if c := e.Command; c != nil && !c.Inline && c.Name != "" && !isNamedByPlace(c.Name, e.Place) {
		with = " with " + c.Name
	}
	if e.Place.Remote {
		at = " on " + e.Place.Name
	}
	isInContainer := e.Remote && !e.Place.Remote
	switch {
	case e.Kind == effect.Publish:
		return Irreversible{Kind: Publishing, Phrase: "published a package" + with}
	case e.Kind == effect.Post && e.Repository != "" && e.Repository != effect.OwnRepository:
		return Irreversible{Kind: MessageSent, Phrase: "posted to " + e.Repository + with}
	case e.Kind == effect.Post:
		return Irreversible{Kind: MessageSent, Phrase: "posted" + at + with}
	case e.Kind == effect.Message:
		return Irreversible{Kind: MessageSent, Phrase: "sent a message" + at + with}
	case e.Kind == effect.Install && !isInContainer:
		return Irreversible{Kind: GlobalInstall, Phrase: "installed or removed " + cmp.Or(e.Text, "software") + at + with}
	case e.Kind == effect.Deploy && e.Place.Remote:
		return Irreversible{Kind: Deployment, Phrase: "deployed to " + e.Place.Name + with}
	case e.Place.Remote && remoteAct(e) != "":
		return Irreversible{Kind: RemoteWrite, Phrase: remoteAct(e) + at + with}
	case e.Kind == effect.Destroy && slices.Contains(servedRealms, e.Realm):
		return Irreversible{Kind: RemoteWrite, Phrase: "deleted data in a service" + with}
	case e.Kind == effect.Destroy && slices.Contains(localRealms, e.Realm):
		return Irreversible{Kind: Deletion, Phrase: "deleted data outside the project" + with}
	}
	return Irreversible{}
}

func isNamedByPlace(name string, p effect.Place) bool {
	return p.Name == name || strings.HasSuffix(p.Name, "("+name+")")
}

// The realms that undo does not reach: those of other programs' servers, and those on this machine.
var (
	servedRealms = []effect.Realm{
		effect.Cloud, effect.Cluster, effect.Infrastructure, effect.Registry, effect.Web, effect.GraphQL,
	}
	localRealms = []effect.Realm{
		effect.Container, effect.Device, effect.Disk, effect.Schedule, effect.Settings, effect.Account,
	}
)

// remoteAct says what an effect changes on another machine, or returns "".
func remoteAct(e effect.Effect) string {
	switch e.Kind {
	case effect.Destroy:
		return "deleted data"
	case effect.Update:
		return "changed rows"
	case effect.Migrate:
		return "changed the database"
	case effect.Stop:
		return "stopped a service"
	case effect.Discard, effect.Commit:
		return "changed a repository"
	case effect.Modify, effect.Expose, effect.ForceMerge:
		return "made a change"
	}
	if e.Remote && (e.Kind.Changes() || e.Kind == effect.Own) {
		return "changed files"
	}
	return ""
}

package undo

import (
	"context"
	"path"
	"slices"

	"grapnel/internal/base/fspath"
	"grapnel/internal/git/loss"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/workspace"
)

// mostWatched is how many of the paths that a call names can have a checkpoint of their own.
const mostWatched = 200

// watch takes a checkpoint of each path that the call names and that whole, which may be nil, does not cover.
func (u *update) watch(open *openCall, call Call, whole *checkpoint.Checkpoint) error {
	root := u.rootOf(open.Checkout)
	if !open.Whole {
		whole = nil
	}
	ctx, cancel := context.WithTimeout(u.ctx, checkpointTime)
	defer cancel()
	room := u.checkpointBytes()
	for i, file := range u.toWatch(root, call, whole) {
		if i >= mostWatched {
			u.noteUnprotected(call, checkpoint.Gap{Path: file, Cause: checkpoint.TooMany})
			continue
		}
		taken, err := u.watchScanner(open, file, room).Take(ctx, file, nil)
		if err != nil {
			u.noteUnprotected(call, checkpoint.Gap{Path: file, Cause: checkpoint.Unreadable})
			continue
		}
		if err := taken.Write(u.checkpoints(), open.watchFile(len(open.Watched))); err != nil {
			return err
		}
		open.Watched = append(open.Watched, relative(root, file))
		room -= taken.Copied
		u.Added += taken.Copied
		u.noteUnprotected(call, taken.Gaps...)
	}
	return nil
}

// noteUnprotected reports the gaps that leave unsaved what the call is planned to destroy.
func (u *update) noteUnprotected(call Call, gaps ...checkpoint.Gap) {
	for _, gap := range gaps {
		if gap.Cause.LosesFiles() && overlaps(call.Destroyed, gap.Path) {
			u.outcome.Unprotected = append(u.outcome.Unprotected, gap)
		}
	}
}

// watchScanner returns the scanner of a watched path. One that is only visited gets
// little room, since it is copied anew for each call, and most calls destroy nothing.
func (u *update) watchScanner(call *openCall, file string, room int64) checkpoint.Scanner {
	const share = 10
	root := u.rootOf(call.Checkout)
	isNamed := slices.ContainsFunc(call.Named, func(named checkpoint.Name) bool {
		return fspath.Within(file, absolute(root, named))
	})
	isMoved := slices.ContainsFunc(call.Start.Moves, func(move Move) bool {
		return file == string(move.From) || fspath.Within(file, string(move.To))
	})
	if !isNamed && len(call.Named) < mostWatched {
		room = min(room, u.maxBytes()/share)
	}
	scanner := u.scanner(room, mostFolderFiles) // it makes no hard links, since no later checkpoint would replace them
	scanner.Named, scanner.Moved = true, isMoved && fspath.Within(root, file)
	return scanner
}

func overlaps(paths []string, other string) bool {
	return slices.ContainsFunc(paths, func(p string) bool { return fspath.Within(p, other) || fspath.Within(other, p) })
}

// toWatch returns the paths that need a checkpoint of their own. None lies under another.
func (u *update) toWatch(root string, call Call, whole *checkpoint.Checkpoint) []string {
	var files []string
	for _, file := range call.Named {
		rel, inside := fspath.Rel(root, file)
		inWhole := inside && whole != nil
		covered := inWhole && (whole.Covers(rel) || !slices.Contains(call.Destroyed, file))
		writesThroughLink := inWhole && whole.IsLinked(rel) && slices.Contains(call.Written, file)
		if (!covered || writesThroughLink) && u.isWorthWatching(file) {
			files = append(files, firstMissing(file))
		}
	}
	for _, move := range call.Moves {
		if whole == nil || loss.IsGenerated(path.Base(string(move.From))) {
			continue
		}
		// What is moved is work, also at an end that lies among build output.
		for _, end := range []string{string(move.From), string(move.To)} {
			if rel, inside := fspath.Rel(root, end); inside && whole.Skips(rel) {
				files = append(files, firstMissing(end))
			}
		}
	}
	if len(files) > mostWatched { // a glob chose them, so their folders are few
		for i, file := range files {
			files[i] = path.Dir(file)
		}
	}
	for _, place := range call.Visited {
		if u.isWorthWatching(place) {
			files = append(files, place)
		}
	}
	slices.SortFunc(files, func(a, b string) int { return comparePaths(a+"/", b+"/") })
	var tops []string
	for _, file := range files {
		if len(tops) == 0 || !fspath.Within(tops[len(tops)-1], file) {
			tops = append(tops, file)
		}
	}
	return tops
}

func (u *update) isWorthWatching(file string) bool {
	zone, _ := u.Workspace.Locate(file)
	isState := fspath.Within(string(u.Workspace.State), file)
	return zone != workspace.Temp && !isState && !fspath.Within(file, u.Workspace.Home)
}

// firstMissing returns the topmost folder that a call would have to make for a file, or else that file.
func firstMissing(file string) string {
	for !fspath.Exists(fspath.Dir(file)) && fspath.Dir(file) != file {
		file = fspath.Dir(file)
	}
	return file
}

// compareWatched adds to found how the call's watched paths have changed. It returns what stores their new checkpoints.
func (r *round) compareWatched(call *openCall, found *checkpoint.Difference) (stores []func() error) {
	ctx, cancel := context.WithTimeout(r.ctx, checkpointTime)
	defer cancel()
	for i, name := range call.Watched {
		file := absolute(r.root, name)
		before, err := checkpoint.Read(r.checkpoints(), call.watchFile(i))
		if err != nil {
			continue
		}
		after, err := r.watchScanner(call, file, r.checkpointBytes()).Take(ctx, file, before)
		if err != nil || !after.Changed {
			continue
		}
		r.Added += after.Copied
		d := r.compare(file, before, after)
		for i := range d.Edits {
			d.Edits[i].Path = relative(r.root, absolute(file, d.Edits[i].Path))
		}
		for i := range d.Repos {
			d.Repos[i].Path = relative(r.root, absolute(file, d.Repos[i].Path))
		}
		d = without(d, r.recorded)
		found.Edits, found.Repos = append(found.Edits, d.Edits...), append(found.Repos, d.Repos...)
		if call != r.ended || call.Background {
			stores = append(stores, func() error { return after.Write(r.checkpoints(), call.watchFile(i)) })
		}
	}
	return stores
}

package undo

import (
	"grapnel/internal/base/state"
	"grapnel/internal/undo/checkpoint"
)

// Shares of undo.max_megabytes, in percent.
const (
	checkpointShare = 85 // the most that the files of one checkpoint take
	sweptShare      = 90 // what a sweep leaves; the next is due when the rest has been added
)

func percent(bytes, share int64) int64 { return bytes / 100 * share }

func (s Store) maxBytes() int64 { return int64(s.Limits.MaxMegabytes) << 20 }

// The store leaves this much of its disk free, or half of what would be free without it if that is less.
const leastFree = 1 << 30

const usageFile = "usage.json"

// usage is what the latest sweep of a project found.
type usage struct {
	Bytes int64 `json:"bytes"`
}

func sweptBytes(dir state.Dir) int64 {
	found, _ := state.Read[usage](dir, usageFile) // it may never have been swept
	return found.Bytes
}

// diskRoom returns how many more bytes the store may take from its disk. It is negative if it has taken too many.
// Own is the room that this project takes.
func (s Store) diskRoom(own int64) int64 {
	free := s.dir().Free()
	if free >= 2*leastFree {
		return free - leastFree
	}
	withoutStore := free + own
	for _, visit := range s.Workspace.State.AllVisits() {
		if visit.Dir != s.dir() {
			theirs, _ := state.Read[ledger](visit.Dir, ledgerFile) // a worktree has none
			withoutStore += sweptBytes(visit.Dir) + theirs.Added
		}
	}
	return free - min(leastFree, withoutStore/2)
}

// estimate returns about how much room the project takes, and how much more its disk allows.
func (u *update) estimate() (used, diskRoom int64) {
	used = sweptBytes(u.dir()) + u.Added
	return used, u.diskRoom(used)
}

// checkpointBytes returns the most that the files of one checkpoint take.
func (s Store) checkpointBytes() int64 { return percent(s.maxBytes(), checkpointShare) }

// scanner lets bulk take most of the disk's room, but never so much that source files find none.
func (u *update) scanner(bytes int64, files int) checkpoint.Scanner {
	const sourceShare = 20
	used, room := u.estimate()
	return checkpoint.Scanner{Workspace: u.Workspace, Content: u.content(), Limits: checkpoint.Limits{
		Time: checkpointTime, Files: files, FolderFiles: mostFolderFiles,
		Bytes: bytes, Disk: room, BulkDisk: room - percent(min(u.maxBytes(), max(0, used+room)), sourceShare),
	}}
}

// The reserve is a file that is given up when the disk is full, so that
// there is room to record the call that filled it, and to take that back.
const reserveFile = "reserve"

func (s Store) tendReserve() {
	const most, share, nearlyFull = 4 << 20, 2, 256 << 10
	size, free := min(most, percent(s.maxBytes(), share)), s.dir().Free()
	if free < nearlyFull {
		s.ReleaseReserve()
	} else if free > 4*size {
		_ = s.Workspace.State.Reserve(reserveFile, size) // the next hook tries again
	}
}

// ReleaseReserve gives up the room that is kept for a full disk.
func (s Store) ReleaseReserve() { s.Workspace.State.Remove(reserveFile) }

package checkpoint_test

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"grapnel/internal/sandbox"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

const megabyte = 1 << 20

func large(letter string) string { return strings.Repeat(letter, 2*megabyte) }

func compare(t *testing.T, s checkpoint.Scanner, before, after *checkpoint.Checkpoint) checkpoint.Difference {
	return checkpoint.Compare(t.Context(), s.Content, s.Workspace.Project, before, after)
}

// bytesOf returns what the store has of a version, or the error.
func bytesOf(t *testing.T, s checkpoint.Scanner, v checkpoint.Version) string {
	var data []byte
	request := &content.Request{File: s.Workspace.Project + "/a", ID: v.Content, Use: func(r io.Reader) (err error) {
		data, err = io.ReadAll(r)
		return err
	}}
	if s.Content.Read(t.Context(), []*content.Request{request}); request.Err != nil {
		return request.Err.Error()
	}
	return string(data)
}

// hurried returns a scanner with no time to copy bulk. It skips the test where that is cloned, and so never linked.
func hurried(t *testing.T, box *sandbox.Box) checkpoint.Scanner {
	s := scanner(box.Write("~/probe", "x"))
	if _, err := s.Content.HoldClone(t.Context(), box.Path("~/probe")); err == nil {
		t.Skip("this file system clones")
	}
	s.Limits.Bytes, s.Limits.HoldAfter = 100*megabyte, time.Nanosecond
	return s
}

// overwrite edits a file in place. With keepTime, it then sets the modification time back.
func overwrite(box *sandbox.Box, name string, keepTime bool) {
	info, err := os.Stat(box.Path(name))
	box.Must(err)
	time.Sleep(30 * time.Millisecond) // a tick of the file system's clock
	file, err := os.OpenFile(box.Path(name), os.O_WRONLY, 0)
	box.Must(err)
	_, err = file.WriteString("!")
	box.Must(err)
	box.Must(file.Close())
	if keepTime {
		box.Must(os.Chtimes(box.Path(name), time.Time{}, info.ModTime()))
	}
}

func TestEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	box := sandbox.New(t)
	var names []string
	for i := range 70 { // so many that git's index is asked to vouch for them
		names = append(names, fmt.Sprintf("%02d", i))
		box.Write(names[i], "committed")
		box.Must(os.Chtimes(box.Path(names[i]), time.Time{}, time.Now().Add(-time.Hour)))
	}
	time.Sleep(30 * time.Millisecond)
	s := scanner(box.Commit())
	s.Limits.Bytes = megabyte
	before := take(t, s, nil)
	overwrite(box, names[0], true)
	want(t, "edited", edited(t, s, before, take(t, s, before)), names[0])
	want(t, "edited, to a first checkpoint", edited(t, s, before, take(t, s, nil)), names[0])
}

func TestLinkedFileIsSafeFromRemovalAndReplacement(t *testing.T) {
	box := sandbox.New(t).Write("removed", large("r"), "replaced", large("p"), "moved", large("m"), "source", "work")
	s := hurried(t, box)
	before := take(t, s, nil)
	want(t, "uncovered", uncovered(before))
	if before.Copied > megabyte || content.HasOtherNames(box.Path("source")) {
		t.Errorf("%d bytes were copied, or a small file was linked", before.Copied)
	}
	want(t, "edited by the links", edited(t, s, before, take(t, s, before)))

	box.Must(os.Remove(box.Path("removed")))
	box.Must(os.Rename(box.Write("new", "other").Path("new"), box.Path("replaced")))
	box.Must(os.Rename(box.Path("moved"), box.Path("moved-here")))
	after := take(t, s, before)
	want(t, "edited", edited(t, s, before, after), "moved", "moved-here", "removed", "replaced")
	edits := compare(t, s, before, after).Edits
	if edits[0].Before != edits[1].After {
		t.Errorf("a file was moved from %v to %v", edits[0].Before, edits[1].After)
	}
	if bytesOf(t, s, edits[2].Before) != large("r") || bytesOf(t, s, edits[3].Before) != large("p") {
		t.Error("the old content is gone")
	}
	if after.Copied < 4*megabyte {
		t.Errorf("the store now keeps two files alone, and counted %d bytes", after.Copied)
	}
}

func TestLinkedFileThatIsEditedInPlaceIsNotPassedOffAsSaved(t *testing.T) {
	for _, keepTime := range []bool{false, true} {
		box := sandbox.New(t).Write("a", large("x"))
		s := hurried(t, box)
		before := take(t, s, nil)
		overwrite(box, "a", keepTime)
		after := take(t, s, before)
		edits := compare(t, s, before, after).Edits
		if len(edits) != 1 || !edits[0].Before.Missing() || edits[0].BeforeGap != checkpoint.EditedInPlace {
			t.Fatalf("with keepTime %v, the edits are %+v", keepTime, edits)
		}
		for _, old := range before.ContentAt("a") {
			if got := bytesOf(t, s, checkpoint.Version{Content: old}); got != content.ErrDamaged.Error() {
				t.Errorf("the old id gives %.20q", got)
			}
		}
		if bytesOf(t, s, edits[0].After) != box.Read("a") {
			t.Error("the new version is not held")
		}
	}
}

func TestCatchingUpReplacesLinksAndEditsNothing(t *testing.T) {
	box := sandbox.New(t).Write("a", large("x"))
	s := hurried(t, box)
	s.Limits.Bytes = 0
	leftOut := take(t, s, nil)
	s.Limits.Bytes, s.Thorough = 100*megabyte, true
	linked := take(t, s, leftOut)
	want(t, "edited by the link", edited(t, s, leftOut, linked))
	want(t, "exposed", linked.Exposed(), checkpoint.Exposed{Path: "a", Cause: checkpoint.EditedInPlace, Size: 2 * megabyte})

	s.Limits.HoldAfter, s.Thorough, s.CatchUp = time.Minute, false, true
	copied := take(t, s, linked)
	want(t, "edited by the copy", edited(t, s, linked, copied))
	want(t, "exposed", copied.Exposed())
	if content.HasOtherNames(box.Path("a")) {
		t.Error("the link is still there")
	}
	overwrite(box, "a", false)
	if bytesOf(t, s, compare(t, s, copied, take(t, s, copied)).Edits[0].Before) != large("x") {
		t.Error("the old content is gone")
	}
}

func TestSmallWorkIsSavedBeforeBulk(t *testing.T) {
	box := sandbox.New(t)
	for i := range 8 {
		box.Write(fmt.Sprint("data/images/", i), strings.Repeat(fmt.Sprint(i), megabyte/2))
	}
	s := scanner(box.Write("data/app.db", large("d")))
	s.Limits.FolderFiles, s.Limits.Bytes = 100, 4*megabyte
	first := take(t, s, nil)
	want(t, "uncovered", uncovered(first), "data/images/4", "data/images/5", "data/images/6", "data/images/7")
	box.Write("feature/new.py", "work")
	if !take(t, s, first).Covers("feature") {
		t.Error("bulk has crowded out a new source file")
	}
}

func TestFullDiskLeavesRoomForSourceAndLinksBulk(t *testing.T) {
	box := sandbox.New(t).Write("bulk", large("x"), "source", "work")
	s := hurried(t, box)
	s.Limits.HoldAfter, s.Limits.Disk, s.Limits.BulkDisk = time.Minute, 3*megabyte, megabyte
	first := take(t, s, nil)
	want(t, "exposed", first.Exposed(), checkpoint.Exposed{Path: "bulk", Cause: checkpoint.EditedInPlace, Size: 2 * megabyte})
	s.Limits.Disk = 0
	box.Write("more", "work")
	want(t, "gaps", take(t, s, first).Gaps, checkpoint.Gap{Path: box.Path("more"), Cause: checkpoint.DiskFull})
}

func TestEvictedFileIsReportedOnce(t *testing.T) {
	box := sandbox.New(t).Write("a", "work")
	s := scanner(box)
	first := take(t, s, nil)
	first.Forget(func(content.ID) bool { return true }, checkpoint.TooLarge)
	second := take(t, s, first)
	want(t, "gaps", second.Gaps, checkpoint.Gap{Path: box.Path("a"), Cause: checkpoint.TooLarge})
	want(t, "edited", edited(t, s, first, second))
	want(t, "gaps the second time", take(t, s, second).Gaps)
}

func TestSizeIsThatOfTheSavedBytes(t *testing.T) {
	box := sandbox.New(t).Write("log", "")
	s := scanner(box)
	s.Limits.Bytes = 100 * megabyte
	log, err := os.OpenFile(box.Path("log"), os.O_WRONLY|os.O_APPEND, 0)
	box.Must(err)
	done := make(chan error)
	go func() {
		for range 20_000 {
			_, _ = log.WriteString("line\n")
		}
		done <- log.Close()
	}()
	for before := take(t, s, nil); ; {
		after := take(t, s, before)
		for _, e := range compare(t, s, before, after).Edits {
			if saved := bytesOf(t, s, e.After); int64(len(saved)) != e.After.Size {
				t.Errorf("%d bytes are on record as %d", len(saved), e.After.Size)
			}
		}
		select {
		case err := <-done:
			box.Must(err)
			return
		default:
			before = after
		}
	}
}

func TestSandboxPlaceholdersAreNoEdits(t *testing.T) {
	box := sandbox.New(t).Write(".keep", "").Commit().Write("LOCK", "", ".mcp.json", "{}")
	readOnly := func(names ...string) {
		for _, name := range names {
			box.Must(os.Chmod(box.Write(name, "").Path(name), 0o444))
		}
	}
	remove := func(names ...string) {
		for _, name := range names {
			box.Must(os.Chmod(box.Path(name), 0o644))
			box.Must(os.Remove(box.Path(name)))
		}
	}
	s := scanner(box)
	readOnly(".keep", "LOCK")
	before := take(t, s, nil)

	placeholders := []string{".bashrc", ".claude/settings.json", ".claude/commands", ".git/config.lock"}
	readOnly(placeholders...)
	box.Write(".git/config.worktree", "")
	for _, folder := range []string{".claude/.cc-writes", ".git/worktrees"} {
		box.Must(os.Mkdir(box.Path(folder), 0o755))
	}
	during := take(t, s, before)
	want(t, "edited while a command runs", edited(t, s, before, during))

	remove(append(placeholders, ".keep", "LOCK")...)
	readOnly(".mcp.json") // it was deleted, and the next command has begun
	after := take(t, s, during)
	want(t, "edited by then", edited(t, s, during, after), ".keep", ".mcp.json", "LOCK")
	remove(".mcp.json")
	want(t, "edited at its end", edited(t, s, after, take(t, s, after)))
}

func TestStagedWorkIsSeenInASplitIndex(t *testing.T) {
	box := sandbox.New(t).Write("a", "1", "b", "1").Commit()
	box.Git("config core.splitIndex true", "config splitIndex.sharedIndexExpire now", "config splitIndex.maxPercentChange 0")
	box.Write("a", "staged").Git("add a")
	s, index := scanner(box), box.Read(".git/index")
	before := take(t, s, nil)
	if box.Read(".git/index") != index {
		t.Error("the checkpoint has rewritten the index")
	}
	box.Git("reset -q --hard")
	repos := compare(t, s, before, take(t, s, before)).Repos
	if len(repos) != 1 || len(repos[0].Staged) != 1 || !repos[0].Staged[0].Uncommitted {
		t.Errorf("the repository changed by %+v", repos)
	}
}

func TestJournalsAreNoFilesOfTheirOwn(t *testing.T) {
	box := sandbox.New(t).Write("app.db", fmt.Sprintf("%-512s", "SQLite format 3\x00"), "notes", "work")
	s := scanner(box)
	before := take(t, s, nil)
	box.Write("app.db-wal", "", "app.db-shm", "index", "notes-journal", "work")
	want(t, "edited", edited(t, s, before, take(t, s, before)), "notes-journal")
}

func TestFileThatIsEditedBackIsGitsAgain(t *testing.T) {
	box := sandbox.New(t).Write("a", "committed").Commit()
	s := scanner(box)
	before := take(t, s, nil)
	var fromGit []bool
	for _, text := range []string{"one edit", "another", "committed", "a third"} {
		box.Write("a", text).Must(before.Write(s.Content.Dir, "latest"))
		stored, err := checkpoint.Read(s.Content.Dir, "latest")
		box.Must(err)
		before = take(t, s, stored)
		fromGit = append(fromGit, compare(t, s, stored, before).Edits[0].FromGit)
	}
	want(t, "from git", fromGit, false, false, true, false)
}

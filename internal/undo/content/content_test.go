package content_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"grapnel/internal/sandbox"
	"grapnel/internal/undo/content"
)

const megabyte = 1 << 20

func storeIn(box *sandbox.Box) content.Store {
	return content.Store{Dir: box.Workspace().State, Env: box.Env}
}

// noise returns bytes that do not compress, and are the same each time.
func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(data)
	return string(data)
}

func read(t *testing.T, store content.Store, file string, id content.ID) (string, error) {
	var data []byte
	request := &content.Request{File: file, ID: id, Use: func(r io.Reader) (err error) {
		data, err = io.ReadAll(r)
		return err
	}}
	store.Read(t.Context(), []*content.Request{request})
	return string(data), request.Err
}

func wantContent(t *testing.T, store content.Store, id content.ID, want string) {
	t.Helper()
	if got, err := read(t, store, string(store.Dir), id); got != want || err != nil {
		t.Errorf("%s gave %d bytes of %d, and %v", id, len(got), len(want), err)
	}
}

func wantDamaged(t *testing.T, store content.Store, id content.ID) {
	t.Helper()
	if _, err := read(t, store, string(store.Dir), id); !errors.Is(err, content.ErrDamaged) {
		t.Errorf("%s gave %v", id, err)
	}
}

func save(t *testing.T, box *sandbox.Box, text string, like content.ID) content.Saved {
	t.Helper()
	saved, err := storeIn(box).Copy(t.Context(), box.Write("a", text).Path("a"), like)
	box.Must(err)
	return saved
}

func inventory(t *testing.T, box *sandbox.Box) *content.Inventory {
	t.Helper()
	found, err := storeIn(box).Inventory(t.Context(), func(content.ID) bool { return true })
	box.Must(err)
	return found
}

func TestCopyMendsADamagedCopy(t *testing.T) {
	for _, like := range []content.ID{"", content.ID(strings.Repeat("0", 64))} {
		for _, text := range []string{"", "small", strings.Repeat("x", content.Small+1), noise(content.Small + 1)} {
			box := sandbox.New(t)
			store := storeIn(box)
			for range 2 {
				saved := save(t, box, text, like)
				if saved.ID != content.Of([]byte(text), like) || saved.Size != int64(len(text)) {
					t.Errorf("%d bytes were saved as %+v", len(text), saved)
				}
				wantContent(t, store, saved.ID, text)
				files, _ := filepath.Glob(store.Dir.Path("c*/*")) // copies and chunks
				box.Must(os.WriteFile(files[0], []byte("junk"), 0o600))
				wantDamaged(t, store, saved.ID)
			}
		}
	}
}

func TestSmallEditOfALargeFileTakesLittleRoom(t *testing.T) {
	box, text := sandbox.New(t), noise(8*megabyte)
	first := save(t, box, text, "")
	last := save(t, box, text+"\n", first.ID) // the first may be a clone
	for name, edited := range map[string]string{
		"a changed byte":  text[:5*megabyte] + "x" + text[5*megabyte+1:],
		"an insertion":    "a new first line\n" + text,
		"a removed piece": text[:megabyte] + text[megabyte+5000:],
	} {
		saved := save(t, box, edited, last.ID)
		if saved.Added > megabyte+megabyte/2 {
			t.Errorf("%s added %d bytes", name, saved.Added)
		}
		wantContent(t, storeIn(box), saved.ID, edited)
	}
}

func TestLargeFileIsCompressed(t *testing.T) {
	box, text := sandbox.New(t), strings.Repeat("2026-03-09,sensor,21.5\n", 200_000)
	saved := save(t, box, text, save(t, box, "small", "").ID)
	if saved.Added > saved.Size/10 {
		t.Errorf("%d bytes take %d", saved.Size, saved.Added)
	}
	wantContent(t, storeIn(box), saved.ID, text)
}

func TestRemovalKeepsTheChunksOfOtherVersions(t *testing.T) {
	box, text := sandbox.New(t), noise(4*megabyte)
	first := save(t, box, text, save(t, box, "small", "").ID)
	second := save(t, box, text+"more", first.ID)
	found := inventory(t, box)
	if cost := found.Cost(first.ID); cost < 2*megabyte || cost > 3*megabyte {
		t.Errorf("one of two versions of 4 MB costs %d", cost)
	}
	found.Remove(first.ID)
	wantDamaged(t, storeIn(box), first.ID)
	wantContent(t, storeIn(box), second.ID, text+"more")
	found.Remove(second.ID)
	if left := inventory(t, box).Bytes; left != found.Bytes || left > megabyte/10 {
		t.Errorf("%d bytes are left, and %d were counted", left, found.Bytes)
	}
}

func TestLinkOutlivesRemovalButNotAnEditInPlace(t *testing.T) {
	box := sandbox.New(t).Write("removed", "first", "edited", "first")
	store := storeIn(box)
	hold := func(name string) content.ID {
		box.Must(os.Chtimes(box.Path(name), time.Time{}, time.Now().Add(-time.Hour)))
		saved, err := store.HoldLink(box.Path(name))
		box.Must(err)
		return saved.ID
	}
	removed, edited := hold("removed"), hold("edited")
	if found := inventory(t, box); found.Cost(removed) != 0 || found.Shared == 0 {
		t.Errorf("a file that the project has costs %d", found.Cost(removed))
	}
	box.Must(os.Remove(box.Path("removed")))
	box.Must(os.WriteFile(box.Path("edited"), []byte("later"), 0o666))
	wantContent(t, store, removed, "first")
	wantDamaged(t, store, edited)
	if inventory(t, box).Cost(removed) == 0 {
		t.Error("a file that only the store has costs nothing")
	}
	if store.Place(t.Context(), edited, box.Path("back")) || box.Exists("back") {
		t.Error("the edited file was placed as the old one")
	}
}

// A countdown is a context that ends once it has been asked some times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestLinkBecomesACopyInSteps(t *testing.T) {
	text := noise(6 * megabyte)
	box := sandbox.New(t).Write("a", text)
	store := storeIn(box)
	held, err := store.HoldLink(box.Path("a"))
	box.Must(err)
	steps := 0
	for ; store.HasLinks() && steps < 20; steps++ {
		wantContent(t, store, held.ID, text)
		_, _ = store.CopyLinked(&countdown{t.Context(), 4}, held.ID)
	}
	if steps < 2 || store.HasLinks() || content.HasOtherNames(box.Path("a")) {
		t.Fatalf("after %d steps, links are left: %v", steps, store.HasLinks())
	}
	box.Write("a", "overwritten")
	wantContent(t, store, held.ID, text)

	// What is put back is known again, by its time and by its bytes.
	if !store.Place(t.Context(), held.ID, box.Path("back")) || box.Read("back") != text {
		t.Fatal("it was not placed")
	}
	looked, _, _ := content.Hash(t.Context(), box.Path("back"), held.ID)
	saved, _ := store.Copy(t.Context(), box.Path("back"), held.ID)
	if looked != held.ID || saved.ID != held.ID {
		t.Errorf("%s came back as %s and %s", held.ID, looked, saved.ID)
	}
}

func TestLinkedObjectOutlivesItsRepository(t *testing.T) {
	box := sandbox.New(t).Write("a", "committed").Commit()
	store, id := storeIn(box), content.Of([]byte("committed"), "")
	name := string(id[:2] + "/" + id[2:])
	box.Must(store.Link(box.Path(".git/objects/"+name), content.Object(name)))
	box.Must(os.RemoveAll(box.Path(".git")))
	wantContent(t, store, id, "committed")
}

func TestOnlyUnpushedObjectsAreCopied(t *testing.T) {
	box := sandbox.New(t).Write("a", "pushed").Commit()
	box.Git("update-ref refs/remotes/origin/main HEAD")
	box.Write("a", "committed").Commit().Write("a", "staged").Git("add a", "repack -adq")
	store := storeIn(box)
	repo, _ := box.Workspace().Repo(box.Project)
	if _, err := store.CopyUnpushed(t.Context(), repo, 10); err == nil || len(slices.Collect(inventory(t, box).IDs())) > 0 {
		t.Errorf("without room, the copy gave %v", err)
	}
	_, err := store.CopyUnpushed(t.Context(), repo, megabyte)
	box.Must(errors.Join(err, os.RemoveAll(box.Path(".git"))))
	wantContent(t, store, content.Of([]byte("committed"), ""), "committed")
	wantContent(t, store, content.Of([]byte("staged"), ""), "staged")
	wantDamaged(t, store, content.Of([]byte("pushed"), ""))
}

func TestWholeCopyIsAFileThatGitCanRead(t *testing.T) {
	text := noise(2 * megabyte)
	box := sandbox.New(t).Write("index", text)
	store := storeIn(box)
	rewrite := func(temp string) error { return os.WriteFile(temp, []byte("rewritten"), 0o600) }
	for want, rewrite := range map[string]func(string) error{text: func(string) error { return nil }, "rewritten": rewrite} {
		saved, err := store.SaveWhole(t.Context(), box.Path("index"), rewrite)
		box.Must(errors.Join(err, store.Sync([]content.ID{saved.ID})))
		if file, _ := store.Path(saved.ID); box.Read(file) != want || box.Read("index") != text {
			t.Errorf("the copy has %d bytes, or the source has changed", saved.Size)
		}
	}
}

func TestFileWithAnEmptiedChunkIsNotHeld(t *testing.T) {
	box := sandbox.New(t)
	store, saved := storeIn(box), save(t, box, noise(2*megabyte), save(t, box, "small", "").ID)
	box.Must(store.Sync([]content.ID{saved.ID}))
	wasHeld := store.Holds(saved.ID, saved.Size)
	chunks, _ := filepath.Glob(store.Dir.Path("chunks/*"))
	box.Must(os.Truncate(chunks[0], 0)) // as after a loss of power
	if isHeld := store.Holds(saved.ID, saved.Size); !wasHeld || isHeld {
		t.Errorf("it was held: %v, and is held: %v", wasHeld, isHeld)
	}
}

package content

import (
	"context"
	"errors"
	"io"
	"os"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/git"
)

// A Request asks for the content that a file had.
type Request struct {
	File string // where it stood, which tells the repository that may have it
	ID   ID
	// Use is given the content, and is given it again from elsewhere if that was damaged.
	// Its reader ends with ErrDamaged in place of io.EOF unless the bytes are right.
	Use func(io.Reader) error
	// Err is what became of the request.
	Err error
}

func (r *Request) failed() bool { return errors.Is(r.Err, ErrDamaged) }

// Read serves requests in any order, with one git process for each repository.
func (s Store) Read(ctx context.Context, requests []*Request) {
	type origin struct {
		root   string
		mirror state.Dir
	}
	fromGit := map[origin][]*Request{}
	for _, r := range requests {
		r.Err = s.readOwn(ctx, r.ID, r.Use)
		if r.ID.isBlob() && r.failed() {
			repo, _ := git.Find(s.Env, fspath.Dir(r.File))
			from := origin{repo.Root, s.mirror(string(r.ID))}
			fromGit[from] = append(fromGit[from], r)
		}
	}
	for from, waiting := range fromGit {
		if repo, ok := git.Find(s.Env, from.root); ok {
			readBlobs(ctx, repo, waiting)
		}
		// The mirror answers where that repository is gone, or has pruned the blob.
		readBlobs(ctx, git.Bare(s.Env, string(from.mirror)), waiting)
	}
}

// readBlobs serves from a repository those of the requests that have failed so far.
func readBlobs(ctx context.Context, repo git.Repo, requests []*Request) {
	var waiting []*Request
	var ids []string
	for _, r := range requests {
		if r.failed() {
			waiting, ids = append(waiting, r), append(ids, string(r.ID))
		}
	}
	repo.ReadBlobs(ctx, ids, func(i int, size int64, blob io.Reader) {
		waiting[i].Err = waiting[i].Use(verified(blob, waiting[i].ID, size))
	})
}

// readOwn passes to use the first sound form of some content that the store itself has.
func (s Store) readOwn(ctx context.Context, id ID, use func(io.Reader) error) error {
	err := s.readWhole(ctx, id, use)
	if errors.Is(err, ErrDamaged) {
		err = s.readLink(ctx, id, use)
	}
	if errors.Is(err, ErrDamaged) {
		err = s.readChunks(ctx, id, use)
	}
	return err
}

func (s Store) readWhole(ctx context.Context, id ID, use func(io.Reader) error) error {
	copied, err := open(ctx, s.path(id))
	if err != nil {
		return ErrDamaged
	}
	defer copied.Close()
	return use(verified(copied, id, copied.size()))
}

func (s Store) readLink(ctx context.Context, id ID, use func(io.Reader) error) error {
	if !s.IsLinked(id) {
		return ErrDamaged
	}
	linked, err := open(ctx, s.linkPath(id))
	if err != nil {
		return ErrDamaged
	}
	defer linked.Close()
	return use(checked{linked, func() bool { return s.IsLinked(id) }})
}

func (s Store) readChunks(ctx context.Context, id ID, use func(io.Reader) error) error {
	l, err := s.readList(id)
	if err != nil {
		return ErrDamaged
	}
	b := buffers.Get().(*buffer)
	defer buffers.Put(b)
	return use(verified(&chunkReader{ctx: ctx, store: s, rest: l, buffer: b}, id, l.size()))
}

// verified returns a reader of size bytes that fails at its end unless they were the content with the id.
func verified(data io.Reader, id ID, size int64) io.Reader {
	switch {
	case id.IsObject(): // git checks these itself
		return data
	case id.IsHeld():
		whole, _ := id.status()
		return checked{data, func() bool { return size == whole }}
	}
	d := newDigest(id, size)
	return checked{io.TeeReader(data, d), func() bool { return d.id() == id }}
}

// checked is a reader that ends with ErrDamaged unless a test then passes.
type checked struct {
	reader  io.Reader
	isSound func() bool
}

func (c checked) Read(p []byte) (int, error) {
	n, err := c.reader.Read(p)
	if err != nil && !c.isSound() {
		err = ErrDamaged
	}
	return n, err
}

// Place makes a new file that has some content, and reports whether it did. It does so where that takes no
// room, and for held content, whose time it must set. It checks no hash, so read the content once before.
func (s Store) Place(ctx context.Context, id ID, file string) bool {
	switch {
	case id.IsObject():
		return os.Link(s.path(id), file) == nil
	case s.IsLinked(id) && os.Link(s.linkPath(id), file) == nil:
		return true
	case !id.IsHeld():
		return s.placeClone(ctx, id, file)
	}
	if !s.placeClone(ctx, id, file) && s.readOwn(ctx, id, writerOf(file)) != nil {
		_ = os.Remove(file)
		return false
	}
	_, modified := id.status()
	_ = os.Chtimes(file, time.Time{}, modified) // without it, the file only looks edited
	return true
}

func (s Store) placeClone(ctx context.Context, id ID, file string) bool {
	copied, err := open(ctx, s.path(id))
	if err != nil {
		return false
	}
	defer copied.Close()
	return copied.size() > Small && cloneFile(copied.file, file) == nil
}

func writerOf(file string) func(io.Reader) error {
	return func(data io.Reader) error {
		out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(out, data)
		return errors.Join(err, out.Close())
	}
}

package content

import (
	"context"
	"errors"
	"io"
	"os"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
)

// Small is the size up to which a file is copied whole.
const Small = 1 << 20

// Saved is a file as the store has taken it.
type Saved struct {
	ID    ID
	Size  int64 // of the bytes that ID names, which the file may no longer have
	Added int64 // to the room that the store takes; it is set even with an error
}

// Copy stores a file, and mends a damaged copy of it. Like is the id of
// an earlier version, or "". The new id is of the same family.
func (s Store) Copy(ctx context.Context, file string, like ID) (saved Saved, err error) {
	const tries = 3
	var added int64
	for range tries {
		var torn bool
		saved, torn, err = s.copyOnce(ctx, file, like)
		added += saved.Added
		if !torn {
			break
		}
	}
	saved.Added = added
	return saved, err
}

// copyOnce also reports whether the copy may be a mixture of two versions.
func (s Store) copyOnce(ctx context.Context, file string, like ID) (saved Saved, torn bool, err error) {
	source, err := open(ctx, file)
	if err != nil {
		return Saved{}, false, err
	}
	defer source.Close()
	if s.isHeldAs(source, like) {
		return Saved{ID: like, Size: source.size()}, false, nil
	}
	if source.size() <= Small {
		saved, err = s.copySmall(source, like)
	} else {
		saved, err = s.copyLarge(source, like)
	}
	return saved, errors.Is(err, ErrChanging) || err == nil && source.wasRewritten(), err
}

func (s Store) copySmall(source *source, like ID) (Saved, error) {
	data := make([]byte, source.size())
	if _, err := io.ReadFull(source, data); err != nil {
		return Saved{}, err
	}
	return s.Put(data, like)
}

// copyLarge clones the first version of a file, and cuts later ones into chunks. A clone costs no
// room at first, but no portable call tells how much it comes to take, so each would count in full.
func (s Store) copyLarge(source *source, like ID) (Saved, error) {
	if hasEarlierVersion := like != "" && s.knows(like); hasEarlierVersion {
		return s.copyInChunks(source, like)
	}
	temp, err := s.clone(source)
	if err != nil {
		return s.copyInChunks(source, like)
	}
	defer os.Remove(temp)
	return s.adopt(source.ctx, temp, like)
}

// adopt makes a temporary file among the copies the whole copy of its content.
func (s Store) adopt(ctx context.Context, temp string, like ID) (Saved, error) {
	file, err := open(ctx, temp)
	if err != nil {
		return Saved{}, err
	}
	id, err := file.hash(like)
	if err := errors.Join(err, file.Close()); err != nil {
		return Saved{}, err
	}
	return Saved{id, file.size(), state.OnDisk(file.size())}, os.Rename(temp, s.path(id))
}

// knows reports whether the store has a file of any kind for an id.
func (s Store) knows(id ID) bool {
	return fspath.Exists(s.path(id)) || fspath.Exists(s.lists().Path(id.fileName()))
}

// clone makes a temporary file that shares its blocks with a source. Few file systems can.
func (s Store) clone(source *source) (string, error) {
	temp, err := s.tempName()
	if err != nil {
		return "", err
	}
	return temp, cloneFile(source.file, temp)
}

// tempName returns a free name among the copies. Expiry removes a file that is left there.
func (s Store) tempName() (string, error) {
	return s.copies().Path(fspath.TempPrefix + unique()), s.copies().Make()
}

// SaveWhole is Copy for a file that another program is to read at its [Store.Path].
// Rewrite is given a temporary copy, which it may change first.
func (s Store) SaveWhole(ctx context.Context, file string, rewrite func(temp string) error) (Saved, error) {
	source, err := open(ctx, file)
	if err != nil {
		return Saved{}, err
	}
	defer source.Close()
	if err := s.copies().Make(); err != nil {
		return Saved{}, err
	}
	temp, err := fspath.WriteTemp(string(s.copies()), source, 0o600)
	if err != nil {
		return Saved{}, err
	}
	defer os.Remove(temp)
	if err := rewrite(temp); err != nil {
		return Saved{}, err
	}
	return s.adopt(ctx, temp, "")
}

// SaveReplaced is Copy for a file that is about to be removed, or replaced by a rename.
// It works on a full disk, where the file itself becomes the copy.
func (s Store) SaveReplaced(ctx context.Context, file string, like ID) (Saved, error) {
	info, err := os.Lstat(file)
	if err != nil {
		return Saved{}, err
	}
	if hasRoom := s.Dir.Free() > 2*info.Size()+Small; hasRoom {
		return s.Copy(ctx, file, like)
	}
	id, size, err := Hash(ctx, file, like)
	if err != nil || s.Holds(id, size) {
		return Saved{ID: id, Size: size}, err
	}
	if s.copies().Make() != nil || os.Link(file, s.path(id)) != nil {
		return s.Copy(ctx, file, like)
	}
	return Saved{id, size, state.OnDisk(size)}, nil
}

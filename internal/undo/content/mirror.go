package content

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/git"
)

// mirror returns the bare repository that holds the links to the object files of all the project's
// repositories. There is one for each of git's two kinds of hash, and this is the one for the hash given.
func (s Store) mirror(hash string) state.Dir {
	if isSHA256(hash) {
		return s.Dir.Sub(sha256MirrorFolder)
	}
	return s.Dir.Sub(mirrorFolder)
}

// LFSFolder stands for the folder of an object of Git LFS, in the name that [Object] takes.
const LFSFolder = "lfs"

// objectHash returns the hash in the name of a loose object, a pack or an object of Git LFS, or "" for any other name.
func objectHash(name string) string {
	hash := strings.Replace(strings.TrimPrefix(name, LFSFolder), "/", "", 1)
	if file, ok := strings.CutPrefix(name, "pack/"); ok {
		extension := path.Ext(file)
		if extension != ".pack" && extension != ".idx" {
			return ""
		}
		_, hash, _ = strings.Cut(strings.TrimSuffix(file, extension), "-")
	}
	const sha1Digits = 40
	if strings.Trim(hash, "0123456789abcdef") != "" || len(hash) != sha1Digits && !isSHA256(hash) {
		return ""
	}
	return hash
}

// Object returns the id of the file with this path in an objects folder. It is
// "" unless the file is one of those that never change.
func Object(name string) ID {
	if objectHash(name) == "" {
		return ""
	}
	return ID(objectPrefix + name)
}

// Link keeps one of git's object files without copying it. It fails across disks.
func (s Store) Link(file string, id ID) error {
	err := os.Link(file, s.path(id))
	if errors.Is(err, fs.ErrNotExist) {
		if err := s.makeFolderOf(id); err != nil {
			return err
		}
		err = os.Link(file, s.path(id))
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// CopyObject keeps an object file that cannot be linked.
func (s Store) CopyObject(ctx context.Context, file string, id ID) (Saved, error) {
	source, err := open(ctx, file)
	if err != nil {
		return Saved{}, err
	}
	defer source.Close()
	saved := Saved{ID: id, Size: source.size()}
	if s.Holds(id, saved.Size) {
		return saved, nil
	}
	if err := s.makeFolderOf(id); err != nil {
		return Saved{}, err
	}
	saved.Added = state.OnDisk(saved.Size)
	return saved, fspath.Replace(s.path(id), source, 0o600)
}

// CopyUnpushed keeps those objects of a repository that no remote has, if they fit in room bytes.
// It is for a repository whose packs can be neither linked nor copied.
func (s Store) CopyUnpushed(ctx context.Context, repo git.Repo, room int64) (added int64, err error) {
	temp, err := s.tempName()
	if err != nil {
		return 0, err
	}
	pack, err := os.OpenFile(temp+".pack", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	defer os.Remove(temp + ".pack")
	defer os.Remove(temp + ".idx")
	out := &limitedWriter{pack, room}
	if err := errors.Join(repo.PackUnpushed(ctx, out), pack.Close()); err != nil {
		return 0, err
	}
	hash, err := repo.IndexPack(ctx, temp+".pack")
	if err != nil {
		return 0, err
	}
	for _, extension := range []string{".pack", ".idx"} {
		if err := s.Link(temp+extension, Object("pack/unpushed-"+hash+extension)); err != nil {
			return 0, err
		}
	}
	return room - out.room, nil
}

type limitedWriter struct {
	file *os.File
	room int64
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	w.room -= int64(len(p))
	if w.room < 0 {
		return 0, fspath.ErrUnfit
	}
	return w.file.Write(p)
}

func (s Store) makeFolderOf(object ID) error {
	if err := s.makeMirror(objectHash(object.fileName())); err != nil {
		return err
	}
	return os.MkdirAll(fspath.Dir(s.path(object)), 0o700)
}

func (s Store) makeMirror(hash string) error {
	mirror := s.mirror(hash)
	if fspath.Exists(mirror.Path("HEAD")) {
		return nil
	}
	config := "[core]\nbare = true\n"
	if isSHA256(hash) {
		config += "repositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n"
	}
	return errors.Join(
		mirror.Sub("objects").Make(),
		mirror.Sub("refs").Make(),
		mirror.Put("config", strings.NewReader(config)),
		mirror.Put("HEAD", strings.NewReader("ref: refs/heads/main\n")),
	)
}

// Recover copies from the mirror into a repository those of the objects that it has lost, with all that they refer to.
func (s Store) Recover(ctx context.Context, repo git.Repo, hashes []string) error {
	lost, err := repo.MissingObjects(ctx, hashes)
	if len(lost) == 0 {
		return err
	}
	return repo.ImportObjects(ctx, s.mirror(lost[0]).Path("objects"), lost)
}

// HasCommit reports whether the mirror has a commit.
func (s Store) HasCommit(ctx context.Context, commit string) bool {
	return git.Bare(s.Env, string(s.mirror(commit))).HasObject(ctx, commit)
}

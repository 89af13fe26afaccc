package content

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"strings"
)

// ID names content. It is the id of the git blob with the same bytes, unless it has one of the prefixes below.
type ID string

const (
	objectPrefix = "object:" // a file of a repository's objects folder, by its path there
	heldPrefix   = "held:"   // a file that there was no time to read, by its status
)

// IsObject reports whether the id names one of git's object files.
func (id ID) IsObject() bool { return strings.HasPrefix(string(id), objectPrefix) }

// IsHeld reports whether the id came from [Store.HoldLink] or [Store.HoldClone].
// The same bytes may also have an id that is their hash.
func (id ID) IsHeld() bool { return strings.HasPrefix(string(id), heldPrefix) }

// isBlob reports whether git could have content under the id.
func (id ID) isBlob() bool { return id != "" && !strings.Contains(string(id), ":") }

// fileName returns the id without its prefix.
func (id ID) fileName() string { return string(id[strings.IndexByte(string(id), ':')+1:]) }

// idOf is the reverse of fileName, for a blob or a held file.
func idOf(fileName string) ID {
	if strings.Contains(fileName, "_") {
		return ID(heldPrefix + fileName)
	}
	return ID(fileName)
}

// A digest computes an id of the same family as another, so that the two can be compared.
type digest struct{ hash.Hash }

func newDigest(like ID, size int64) digest {
	d := digest{Hash: sha1.New()}
	if like.isBlob() && isSHA256(string(like)) {
		d.Hash = sha256.New()
	}
	fmt.Fprintf(d, "blob %d\x00", size)
	return d
}

func (d digest) id() ID { return ID(hex.EncodeToString(d.Sum(nil))) }

// isSHA256 reports whether a hash is one of a SHA-256 repository.
func isSHA256(hash string) bool { return len(hash) == 2*sha256.Size }

// Of returns the id of data, in the family of like. An empty like stands for git's SHA-1.
func Of(data []byte, like ID) ID {
	d := newDigest(like, int64(len(data)))
	d.Write(data)
	return d.id()
}

// Hash is Of for a file, and also returns the size of what it read.
// A file with the size and the modification time of a held like is taken to be that.
func Hash(ctx context.Context, file string, like ID) (ID, int64, error) {
	source, err := open(ctx, file)
	if err != nil {
		return "", 0, err
	}
	defer source.Close()
	if like.describes(source.info) {
		return like, source.size(), nil
	}
	id, err := source.hash(like)
	return id, source.size(), err
}

func (s *source) hash(like ID) (ID, error) {
	d := newDigest(like, s.size())
	_, err := io.Copy(d, s)
	return d.id(), err
}

package content

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/pierrec/lz4/v4"
	"github.com/restic/chunker"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/proc"
	"grapnel/internal/base/state"
)

// A large file is cut where its content says, so that after an edit or an insertion most chunks are as they were.
// The chunker skips the first leastChunk bytes of each, which makes it several times as quick.
const (
	leastChunk = 256 << 10
	mostChunk  = 1 << 20
	cutBits    = 16 // after the skipped bytes, a cut comes every 64 KiB on average
	// Any irreducible polynomial of degree 53 would do, but another would cut elsewhere.
	polynomial = chunker.Pol(0x3DA3358B4DC173)
)

// A chunk is an entry of a list. Its file holds an LZ4 block, or the plain bytes if that would be no shorter.
type chunk struct {
	Hash [sha256.Size]byte
	Size uint32
}

func (c chunk) fileName() string { return hex.EncodeToString(c.Hash[:]) }

// A list is the chunks of one file, in order.
type list []chunk

const listHeader = "grapnel chunks 1\n"

func (l list) size() (bytes int64) {
	for _, c := range l {
		bytes += int64(c.Size)
	}
	return bytes
}

func (s Store) writeList(id ID, l list) (added int64, err error) {
	data, err := binary.Append([]byte(listHeader), binary.LittleEndian, l)
	if err != nil {
		return 0, err
	}
	return state.OnDisk(int64(len(data))), s.lists().Put(id.fileName(), bytes.NewReader(data))
}

func (s Store) readList(id ID) (list, error) {
	data, err := fspath.ReadAll(s.lists().Path(id.fileName()))
	if err != nil {
		return nil, err
	}
	const entrySize = sha256.Size + 4
	data, hasHeader := bytes.CutPrefix(data, []byte(listHeader))
	if !hasHeader {
		return nil, ErrDamaged
	}
	l := make(list, len(data)/entrySize)
	for i := range l {
		entry := data[i*entrySize:]
		l[i] = chunk{[sha256.Size]byte(entry), binary.LittleEndian.Uint32(entry[sha256.Size:])}
		if l[i].Size > mostChunk {
			return nil, ErrDamaged
		}
	}
	return l, nil
}

func (s Store) holdsChunks(id ID, size int64) bool {
	l, err := s.readList(id)
	if err != nil || l.size() != size {
		return false
	}
	for _, c := range l {
		if info, err := os.Lstat(s.chunks().Path(c.fileName())); err != nil || info.Size() == 0 {
			return false
		}
	}
	return true
}

func (s Store) copyInChunks(source *source, like ID) (Saved, error) {
	d := newDigest(like, source.size())
	l, added, err := s.cut(io.TeeReader(source, d))
	if err != nil {
		return Saved{Added: added}, err
	}
	listBytes, err := s.writeList(d.id(), l)
	return Saved{d.id(), source.size(), added + listBytes}, err
}

// A buffer is the memory for the work on one chunk.
type buffer struct {
	plain, packed, kept []byte
	compressor          lz4.Compressor
}

var (
	buffers = sync.Pool{New: func() any {
		return &buffer{plain: make([]byte, mostChunk), packed: make([]byte, mostChunk), kept: make([]byte, mostChunk)}
	}}
	chunkers = sync.Pool{New: func() any { return chunker.New(nil, polynomial) }}
)

// cut stores the chunks of data. With an error, it returns those up to the first that it could not store.
func (s Store) cut(data io.Reader) (l list, added int64, err error) {
	cutter := chunkers.Get().(*chunker.Chunker)
	defer chunkers.Put(cutter)
	cutter.ResetWithBoundaries(data, polynomial, leastChunk, mostChunk)
	cutter.SetAverageBits(cutBits)
	current, next := buffers.Get().(*buffer), buffers.Get().(*buffer)
	defer buffers.Put(current)
	defer buffers.Put(next)

	// Each chunk is stored while the next is read.
	piece, readErr := cutter.Next(current.plain)
	for readErr == nil {
		plain, stored := piece.Data, make(chan error)
		go func() {
			stored <- proc.Contain(func() error {
				c, bytes, err := s.putChunk(plain, current)
				if err == nil {
					l, added = append(l, c), added+bytes
				}
				return err
			})
		}()
		piece, readErr = cutter.Next(next.plain)
		readErr = cmp.Or(<-stored, readErr)
		current, next = next, current
	}
	if errors.Is(readErr, io.EOF) {
		return l, added, nil
	}
	return l, added, readErr
}

// putChunk stores a chunk unless a sound copy is there. It leaves the buffer's plain bytes alone.
func (s Store) putChunk(plain []byte, b *buffer) (c chunk, added int64, err error) {
	c = chunk{sha256.Sum256(plain), uint32(len(plain))}
	if kept, err := s.readChunk(c, b); err == nil && bytes.Equal(kept, plain) {
		return c, 0, nil
	}
	stored := plain
	if n, err := b.compressor.CompressBlock(plain, b.packed[:len(plain)-1:len(plain)-1]); err == nil && n > 0 {
		stored = b.packed[:n]
	}
	return c, state.OnDisk(int64(len(stored))), s.chunks().Put(c.fileName(), bytes.NewReader(stored))
}

// readChunk returns the bytes in a chunk's file, unchecked. They are valid until the buffer is used again.
func (s Store) readChunk(c chunk, b *buffer) ([]byte, error) {
	file, err := fspath.Open(s.chunks().Path(c.fileName()))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	n, err := io.ReadFull(file, b.packed[:c.Size])
	if isCompressed := errors.Is(err, io.ErrUnexpectedEOF); !isCompressed {
		return b.packed[:n], err
	}
	n, err = lz4.UncompressBlock(b.packed[:n], b.kept)
	return b.kept[:n], err
}

// A chunkReader gives the bytes of a list, and fails with ErrDamaged at a chunk that is not right.
type chunkReader struct {
	ctx    context.Context
	store  Store
	rest   list
	buffer *buffer
	unread []byte
}

func (r *chunkReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		if len(r.rest) == 0 {
			return 0, io.EOF
		}
		if err := r.ctx.Err(); err != nil {
			return 0, err
		}
		plain, err := r.store.readChunk(r.rest[0], r.buffer)
		if err != nil || sha256.Sum256(plain) != r.rest[0].Hash {
			return 0, ErrDamaged
		}
		r.unread, r.rest = plain, r.rest[1:]
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

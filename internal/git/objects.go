package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"grapnel/internal/base/proc"
)

func oneToALine(items []string) io.Reader { return strings.NewReader(strings.Join(items, "\n") + "\n") }

// ObjectSizes returns the size of the object that each name stands for, or -1 if the repository lacks it.
func (r Repo) ObjectSizes(ctx context.Context, names []string) ([]int64, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := r.do(ctx, command{
		Args: []string{"cat-file", "--buffer", "--batch-check=%(objectsize)"}, Stdin: oneToALine(names),
	})
	if err != nil {
		return nil, err
	}
	sizes := make([]int64, 0, len(names))
	for line := range strings.Lines(out) {
		size, err := strconv.ParseInt(strings.TrimSpace(line), 10, 64)
		if err != nil { // the line is "NAME missing"
			size = -1
		}
		sizes = append(sizes, size)
	}
	if len(sizes) != len(names) {
		return nil, fmt.Errorf("git gave %d sizes for %d objects", len(sizes), len(names))
	}
	return sizes, nil
}

// MissingObjects returns those of the names for which the repository has no object.
func (r Repo) MissingObjects(ctx context.Context, names []string) (missing []string, err error) {
	sizes, err := r.ObjectSizes(ctx, names)
	for i, size := range sizes {
		if size < 0 {
			missing = append(missing, names[i])
		}
	}
	return missing, err
}

// HasObject reports whether the repository has an object. It is false if git fails.
func (r Repo) HasObject(ctx context.Context, id string) bool {
	_, err := r.run(ctx, "cat-file", "-e", id)
	return err == nil
}

// ReadBlobs passes to use, in order, the blobs that the repository has, each with the index of its id.
// One process serves them all. Use need not read to the end.
func (r Repo) ReadBlobs(ctx context.Context, ids []string, use func(i int, size int64, blob io.Reader)) {
	if len(ids) == 0 {
		return
	}
	output, input := io.Pipe()
	defer output.Close()
	go func() {
		_ = input.CloseWithError(proc.Contain(func() error {
			_, err := r.do(ctx, command{
				Args: []string{"cat-file", "--batch", "--buffer"}, Stdin: oneToALine(ids), Stdout: input,
			})
			return err
		}))
	}()
	answers := bufio.NewReader(output)
	for i, id := range ids {
		header, err := answers.ReadString('\n')
		if err != nil {
			return
		}
		var size int64
		if _, err := fmt.Sscanf(header, id+" blob %d", &size); err != nil {
			continue // it is missing
		}
		blob := io.LimitReader(answers, size)
		use(i, size, blob)
		_, _ = io.Copy(io.Discard, blob) // a failure shows in the next header
		_, _ = answers.Discard(len("\n"))
	}
}

// ImportObjects copies objects, with all that they refer to, from another objects folder into the repository.
func (r Repo) ImportObjects(ctx context.Context, from string, ids []string) error {
	_, err := r.do(ctx, command{
		Args:  []string{"pack-objects", "--quiet", "--revs", r.CommonDir() + "/objects/pack/pack"},
		Env:   proc.Env{"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strconv.Quote(from)},
		Stdin: oneToALine(ids),
	})
	return err
}

// PackUnpushed writes a pack of the objects that a ref, a reflog or the index has, and no remote-tracking branch.
func (r Repo) PackUnpushed(ctx context.Context, pack io.Writer) error {
	objects, err := r.run(ctx, "rev-list", "--objects", "--all", "--reflog", "--indexed-objects", "--not", "--remotes")
	if err != nil {
		return err
	}
	_, err = r.do(ctx, command{
		Args: []string{"pack-objects", "--quiet", "--stdout"}, Stdin: strings.NewReader(objects), Stdout: pack,
	})
	return err
}

// IndexPack checks a pack file, writes its index beside it, and returns its hash.
func (r Repo) IndexPack(ctx context.Context, pack string) (string, error) {
	out, err := r.do(ctx, command{Args: []string{"index-pack", pack}, Config: []string{"pack.writeReverseIndex=false"}})
	return strings.TrimSpace(out), err
}

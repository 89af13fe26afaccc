package git

import (
	"context"
	"os"
	"path/filepath"

	"grapnel/internal/base/proc"
)

// MergeTexts returns ours with the changes from base to theirs. It fails on a conflict, and on binary data.
func MergeTexts(ctx context.Context, env proc.Env, ours, base, theirs []byte) ([]byte, error) {
	dir, err := os.MkdirTemp(env.Get("TMPDIR"), "grapnel-merge-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	for name, text := range map[string][]byte{"ours": ours, "base": base, "theirs": theirs} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			return nil, err
		}
	}
	merged, err := outside(env, dir).run(ctx, "merge-file", "--stdout", "ours", "base", "theirs")
	return []byte(merged), err
}

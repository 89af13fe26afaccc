package git

import "context"

// The raw runner is for this package alone. Its tests try the precautions through it.

type Command = command

func (r Repo) Do(ctx context.Context, c Command) (string, error) { return r.do(ctx, c) }

func (r Repo) Run(ctx context.Context, args ...string) (string, error) { return r.run(ctx, args...) }

var Outside = outside

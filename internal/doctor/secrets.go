package doctor

import "context"

func (e *exam) secrets(context.Context) {}

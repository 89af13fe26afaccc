package doctor

import "context"

func (e *exam) agents(context.Context) {}

package doctor

import (
	"grapnel/internal/lesson"
	"grapnel/internal/text"
)

func (e *exam) lessons() {
	lessons, problems := lesson.Store{Workspace: e.ws}.Read(false)
	e.add("lessons", OK, "%s", text.Count(len(lessons), "lesson"))
	for _, problem := range problems {
		e.add("lessons", Problem, "%s", problem)
	}
}

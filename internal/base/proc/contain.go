package proc

import (
	"fmt"

	"grapnel/internal/base/stack"
)

// Contain turns a panic into an error. Each goroutine of a hook runs in it: a
// panic exits with 2, which drops the user's prompt or loops Stop.
func Contain(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	stack.Reserve()
	return work()
}

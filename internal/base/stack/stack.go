// Package stack grows a goroutine's stack in one step. Left to itself the runtime would double it several times
// from deep within calls, and each time look up every frame in tables that are not yet in memory.
//
// It imports nothing, so that it is initialised before the libraries that compile regular expressions.
package stack

func init() { Reserve() }

// Reserve gives the calling goroutine the stack that a hook usually needs.
func Reserve() { grow(false) }

//go:noinline
func grow(never bool) {
	if never { // the frame is needed, and not its pages
		var room [14 << 10]byte
		keep(room[:])
	}
}

//go:noinline
func keep([]byte) {}

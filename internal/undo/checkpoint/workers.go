package checkpoint

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"grapnel/internal/base/proc"
)

// workers runs jobs on the processors that are idle, and keeps a panic in one from ending the hook.
type workers struct {
	errgroup.Group
	count int
}

func newWorkers() *workers {
	const most = 8
	w := &workers{count: min(most, 2*runtime.GOMAXPROCS(0))}
	w.SetLimit(w.count)
	return w
}

// run starts the job if a worker is idle, and otherwise does it.
func (w *workers) run(job func()) {
	started := w.TryGo(func() error {
		return proc.Contain(func() error { job(); return nil })
	})
	if !started {
		job()
	}
}

// forEach does a job for each item, roughly in order, and waits.
func forEach[T any](w *workers, items []T, job func(T)) {
	var next atomic.Int64
	for range min(w.count, len(items)) {
		w.run(func() {
			for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
				job(items[i])
			}
		})
	}
	_ = w.Wait() // the last Wait of the scan reports a failure again
}

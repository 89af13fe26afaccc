package permit_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"grapnel/internal/guard/permit"
	"grapnel/internal/history"
	"grapnel/internal/sandbox"
)

func TestAPermitIsUsedOnce(t *testing.T) {
	ws, now, shown := sandbox.New(t).Workspace(), time.Now(), []string{"sudo id"}
	project, stop := ws.ProjectState(), history.Stop{Objections: permit.Digests(shown)}
	if _, err := permit.Grant(ws, history.Stopped{Stop: stop, Fingerprint: "a"}, now); err != nil {
		t.Fatal(err)
	}
	late := now.Add(permit.Lifetime + time.Second)
	if permit.Take(project, "b", now).Covers(shown) || permit.Take(project, "a", late).Covers(shown) {
		t.Error("another call, or a late one, got through")
	}
	var through atomic.Int32
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() {
			if permit.Take(project, "a", now).Covers(shown) {
				through.Add(1)
			}
		})
	}
	calls.Wait()
	if through.Load() != 1 {
		t.Errorf("%d calls got through", through.Load())
	}
}

func TestAPermitCoversOnlyWhatWasShown(t *testing.T) {
	p := permit.Permit{Objections: permit.Digests([]string{"delete a", "delete b"})}
	if !p.Covers([]string{"delete b"}) || p.Covers([]string{"delete b", "delete c"}) {
		t.Error("it should cover fewer objections, and no new one")
	}
}

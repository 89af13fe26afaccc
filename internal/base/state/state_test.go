package state

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestRecordCutShortSpoilsNoOther(t *testing.T) {
	d := Dir(t.TempDir())
	err := errors.Join(os.WriteFile(d.Path("log"), []byte(`{"version":1,"data":1}`+"\n"+`{"version":1,"da`), 0o600), Append(d, "log", 3))
	if got, readErr := Records[int](d, "log"); errors.Join(err, readErr) != nil || !slices.Equal(got, []int{1, 3}) {
		t.Errorf("got %v, %v, %v", got, err, readErr)
	}
}

func TestNewerFormatIsNotMisread(t *testing.T) {
	d := Dir(t.TempDir())
	if err := os.WriteFile(d.Path("x"), []byte(`{"version":2,"data":"other"}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Read[int](d, "x"); !errors.Is(err, ErrNewer) {
		t.Errorf("got %v", err)
	}
}

func TestConcurrentWriters(t *testing.T) {
	const writers = 8
	d := Dir(t.TempDir()).Sub("not/made/yet")
	var firsts atomic.Int32
	var hooks sync.WaitGroup
	for i := range writers {
		hooks.Go(func() {
			if d.First("notice") {
				firsts.Add(1)
			}
			appendErr := Append(d, "log", i)
			unlock, lockErr := d.Lock(t.Context(), "count")
			defer unlock()
			count, _ := Read[int](d, "count")
			if err := errors.Join(appendErr, lockErr, Write(d, "count", count+1)); err != nil {
				t.Error(err)
			}
		})
	}
	hooks.Wait()
	count, _ := Read[int](d, "count")
	log, _ := Records[int](d, "log")
	if firsts.Load() != 1 || count != writers || len(log) != writers {
		t.Errorf("%d came first, the count is %d, and the log %v", firsts.Load(), count, log)
	}
}

func TestWithoutAFolder(t *testing.T) {
	d := Dir("").Session("s")
	for name, err := range map[string]error{"write": Write(d, "x", 1), "append": Append(d, "x", 1), "make": d.Make()} {
		if !errors.Is(err, errNoFolder) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	if !d.First("notice") || d.Names() != nil {
		t.Error("it holds something")
	}
}

func TestExpire(t *testing.T) {
	d, now := Dir(t.TempDir()), time.Now()
	for _, c := range []struct {
		name string
		step func() error
		want string
	}{
		{"append", func() error { return Append(d, "log", 1) }, "log"},
		{"a marker", func() error { return d.Touch("marker", now.Add(-2*time.Hour)) }, "log marker"},
		{"expiry", func() error { d.Expire(t.Context(), now.Add(-time.Hour)); return nil }, "log"},
	} {
		err := c.step()
		if got := strings.Join(d.Names(), " "); got != c.want || err != nil {
			t.Errorf("%s: got %q and %v", c.name, got, err)
		}
	}
}

// Keys name the folders that earlier releases wrote, so they must not change.
func TestKey(t *testing.T) {
	for name, want := range map[string]string{"/home/a/My Shop": "myshop_34195469575b5d30", "../../etc": "etc_b2d9fe41e2c00c1f", "한글": "_5900dac74a762e41"} {
		if got := Key(name); got != want {
			t.Errorf("Key(%q) = %q", name, got)
		}
	}
}

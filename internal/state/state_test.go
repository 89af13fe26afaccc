package state

import (
	"errors"
	"os"
	"slices"
	"testing"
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

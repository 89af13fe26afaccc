package cli_test

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"grapnel/internal/config"
	"grapnel/internal/sandbox"
	"grapnel/internal/undo"
)

func TestDiffHidesTheValuesOfADeletedSecretFile(t *testing.T) {
	box := sandbox.New(t).Write(
		".env", "DB=postgres://app:correct-horse@db/app\n# OLD_KEY=retired-9f3b7c21\nA_KEY=first-9f3b7c21\nB_KEY=first-9f3b7c21-tail\n",
		"secrets/db.txt", "alone-9f3b7c21\n",
		"notes.txt", "see correct-horse retired-9f3b7c21 first-9f3b7c21-tail alone-9f3b7c21\n")
	store := undo.Store{Workspace: box.Workspace(), Limits: config.Default().Undo}
	_, err := store.Open(t.Context(), undo.Call{Key: "tidy"}, time.Now())
	box.Must(err)
	for _, name := range []string{".env", "secrets", "notes.txt"} {
		box.Must(os.RemoveAll(box.Path(name)))
	}
	_, err = store.Close(t.Context(), "tidy", 0, time.Now())
	box.Must(err)

	command := exec.CommandContext(t.Context(), "grapnel", "undo", "--diff")
	command.Dir, command.Env = box.Project, box.Env
	shown, err := command.Output()
	box.Must(err)
	sandbox.Contains(t, string(shown), "+see [grapnel:masked DB]", "!horse", "!9f3b7c21", "!-tail")
}

func TestPageHidesASecretFileThatWasRenamed(t *testing.T) {
	box := sandbox.New(t).Write(".env", "DB_PASSWORD=correct-horse-9f3b\nREGION=north-9f3b\n")
	store := undo.Store{Workspace: box.Workspace(), Limits: config.Default().Undo}
	for i, work := range []func(){
		func() { box.Must(os.Rename(box.Path(".env"), box.Path("old.txt"))) },
		func() { box.Write("notes.txt", "log in with correct-horse-9f3b\n") },
	} {
		call := undo.Call{Key: "tidy", Origin: undo.Origin{Session: "s1", Turn: i + 1}}
		_, err := store.Open(t.Context(), call, time.Now())
		box.Must(err)
		work()
		_, err = store.Close(t.Context(), "tidy", 0, time.Now())
		box.Must(err)
	}

	command := exec.CommandContext(t.Context(), "grapnel", "report", "--html=-")
	command.Dir, command.Env = box.Project, box.Env
	page, err := command.Output()
	box.Must(err)
	sandbox.Contains(t, string(page), "old.txt", "log in with [grapnel:masked DB_PASSWORD]", "!9f3b")
}

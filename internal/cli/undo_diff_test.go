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

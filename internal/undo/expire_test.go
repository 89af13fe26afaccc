package undo_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"grapnel/internal/undo"
	"grapnel/internal/undo/checkpoint"
)

const megabyte = 1 << 20

// noise returns bytes that do not compress, and are the same for the same seed.
func noise(seed, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed)}).Read(data)
	return string(data)
}

// writing is a call that writes files, given as pairs of a name and content.
func (p *project) writing(pairs ...string) []*undo.Change {
	p.open("generate")
	p.Write(pairs...)
	return p.close("generate").Own
}

// removing is a call that removes files and folders.
func (p *project) removing(names ...string) []*undo.Change {
	p.open("clean")
	for _, name := range names {
		p.Must(os.RemoveAll(p.Path(name)))
	}
	return p.close("clean").Own
}

func (p *project) storedBytes() int64 {
	storage, err := p.store().Storage(p.t.Context())
	p.Must(err)
	return storage.Bytes
}

func (p *project) wantWithinLimit() {
	p.t.Helper()
	if bytes := p.storedBytes(); bytes > int64(p.limits.MaxMegabytes)*megabyte {
		p.t.Fatalf("the store holds %.1f MB", float64(bytes)/megabyte)
	}
}

func TestOnlyWhatGitLacksIsCopied(t *testing.T) {
	p := newProject(t)
	large := noise(1, megabyte)
	p.Write("committed", large, ".gitignore", "node_modules\nbuild\n*.log\n").Commit()
	p.Write("node_modules/a", large+"1", "build/a", large+"2", "run.log", large+"3")
	changes := p.removing("committed")
	if bytes := p.storedBytes(); bytes > megabyte/2 {
		t.Errorf("%d bytes were copied", bytes)
	}
	p.undo(changes...)
	p.wantFile("committed", large)
}

func TestEveryVersionOfALargeFileIsKeptWhileTheyDifferLittle(t *testing.T) {
	p := newProject(t)
	p.limits.MaxMegabytes = 16
	first := noise(1, 4*megabyte)
	p.Write("model", first)
	var changes []*undo.Change
	for i := range 8 {
		changes = append(changes, p.writing("model", first+fmt.Sprint(i))...)
		p.wantWithinLimit()
	}
	p.undo(changes[3:]...)
	p.wantFile("model", first+"2")
}

func TestFileThatKeepsChangingLosesOnlyItsIntermediateVersions(t *testing.T) {
	p := newProject(t)
	p.limits.MaxMegabytes = 8
	p.Write("notes", "work", "model", noise(0, megabyte+1))
	p.removing("notes")
	for i := range 12 {
		p.writing("model", noise(i+1, megabyte+1))
		p.wantWithinLimit()
	}
	p.undo(p.turnChanges()...)
	p.wantFile("notes", "work")
	p.wantFile("model", noise(0, megabyte+1))
}

func TestOnlyCopyOutlastsWhatCallsGenerate(t *testing.T) {
	for name, output := range map[string]func(i int) string{
		"made again": func(int) string { return "report" },
		"piling up":  func(i int) string { return fmt.Sprint("reports/", i) },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.limits.MaxMegabytes = 6
			p.Write("thesis", noise(0, 2*megabyte))
			precious := p.removing("thesis")
			for i := range 12 {
				p.turn++
				p.writing(output(i), noise(i+1, megabyte/2))
				p.wantWithinLimit()
			}
			if notice := p.store().ExpiryNotice(); notice != "" {
				t.Errorf("nobody's work is lost, but: %s", notice)
			}
			p.undo(precious...)
			p.wantFile("thesis", noise(0, 2*megabyte))
		})
	}
}

func TestOnlyCopyThatExpiresEarlyIsReportedOnceAndMarked(t *testing.T) {
	p := newProject(t)
	p.limits.MaxMegabytes = 5
	p.Write("video", noise(1, 7*megabyte/2), "notes", "work")
	first := p.removing("video", "notes")
	p.Write("scan", noise(2, 5*megabyte/4))
	second := p.removing("scan")
	p.wantWithinLimit()

	const want = "undo can no longer bring back video (change 1): the copies were removed to stay within undo.max_megabytes = 5."
	if got := []string{p.store().ExpiryNotice(), p.store().ExpiryNotice()}; !slices.Equal(got, []string{want, ""}) {
		t.Errorf("the notices are %q", got)
	}
	if got := p.store().Expired(first[0].ID); !slices.Equal(got, []string{"video"}) || p.store().Expired(second[0].ID) != nil {
		t.Errorf("the first change is marked with %v", got)
	}
	_, left := p.restore(undo.Request{Changes: first})
	if p.wantFile("notes", "work"); len(left) != 1 || left[0].Reason != undo.Expired {
		t.Errorf("left %v", left)
	}
}

func TestOldDeletionDoesNotKeepOutTheFilesOfToday(t *testing.T) {
	p := newProject(t)
	p.limits.MaxMegabytes = 4
	for i := range 3 {
		p.Write("scan", noise(i, 2*megabyte))
		removal := p.removing("scan")
		if left := p.store().Plan(t.Context(), undo.Request{Changes: removal}).Left; len(left) > 0 {
			t.Errorf("undo of removal %d would leave %v", i+1, left)
		}
		p.wantWithinLimit()
	}
}

func TestLimitCountsTheObjectsOfRemovedRepositories(t *testing.T) {
	p := newProject(t)
	p.limits.MaxMegabytes = 3
	for i := range 5 {
		p.open("clone")
		p.At("clone").Write("a", noise(i, megabyte)).Commit()
		p.close("clone")
		p.removing("clone")
		p.wantWithinLimit()
	}
}

func TestRepositoryThatIsLargerThanTheLimitIsKeptForADay(t *testing.T) {
	p := newProject(t)
	p.limits.MaxMegabytes = 1
	p.Write("a", noise(1, 2*megabyte)).Commit()
	removal := p.removing(".git", "a")
	p.writing("b", noise(2, megabyte/4))
	if left := p.store().Plan(t.Context(), undo.Request{Changes: removal}).Left; len(left) > 0 {
		t.Errorf("a moment later, undo would leave %v", left)
	}
	p.store().Expire(t.Context(), p.now.Add(25*time.Hour))
	p.wantWithinLimit()
	if notice := p.store().ExpiryNotice(); !strings.Contains(notice, ".git (change 1)") {
		t.Errorf("the notice is %q", notice)
	}
}

func TestExpiryByAge(t *testing.T) {
	p := newProject(t)
	p.Write("a", noise(1, megabyte), "b", "new work")
	p.removing("a")
	p.now = p.now.AddDate(0, 0, p.limits.KeepDays)
	recent := p.removing("b")

	p.limits.Unsure = true
	p.store().Expire(t.Context(), p.now.Add(24*time.Hour))
	if ids := p.store().IDs(); len(ids) != 2 {
		t.Errorf("with an unreadable configuration, %v are left", ids)
	}
	p.limits.Unsure = false
	p.store().Expire(t.Context(), p.now.Add(48*time.Hour))
	if ids := p.store().IDs(); !slices.Equal(ids, []string{"2"}) || p.storedBytes() > megabyte/2 {
		t.Errorf("%v are left, in %d bytes", ids, p.storedBytes())
	}
	p.undo(recent...)
	p.wantFile("b", "new work")
}

func TestWhatIsTooLargeIsNeverPassedOffAsSaved(t *testing.T) {
	p := newProject(t)
	p.limits.MaxMegabytes = 1
	p.Write("large", strings.Repeat("x", 2*megabyte), "small", "work")
	want := []checkpoint.Gap{{Path: p.Path("large"), Cause: checkpoint.TooLarge}}
	if got := p.open("rm", p.naming("large")); !slices.Equal(got.Gaps, want) || !slices.Equal(got.Unprotected, want) {
		t.Errorf("the outcome is %+v", got)
	}
	exposure := undo.Exposure{Path: p.Path("large"), Reason: p.store().Explain(checkpoint.TooLarge), Count: 1, Bytes: 2 * megabyte}
	if got := slices.Concat(p.store().Exposures()); !slices.Equal(got, []undo.Exposure{exposure}) {
		t.Errorf("exposed: %v", got)
	}
	p.Must(os.Remove(p.Path("large")))
	p.Must(os.Remove(p.Path("small")))
	changes := p.close("rm").Own
	if e := changes[0].Edits[0]; e.BeforeGap != checkpoint.TooLarge {
		t.Errorf("the change does not say why: %+v", e)
	}
	_, left := p.restore(undo.Request{Changes: changes})
	if p.wantFile("small", "work"); len(left) != 1 || left[0].Reason != undo.NotSaved {
		t.Errorf("left %v", left)
	}
}

func TestWhatCallsGeneratedDoesNotKeepOutTheUsersFile(t *testing.T) {
	p := newProject(t)
	p.limits.MaxMegabytes = 6
	for i := range 9 {
		p.writing(fmt.Sprint("report", i), noise(i+1, megabyte/2))
	}
	p.Write("thesis", noise(0, 2*megabyte))
	p.undo(p.removing("thesis")...)
	p.wantFile("thesis", noise(0, 2*megabyte))
	p.wantWithinLimit()
}

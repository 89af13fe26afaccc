package undo_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"

	"grapnel/internal/undo"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// onDisk moves the project and the state to a file system of the test's own. That takes root.
func (p *project) onDisk(mountArguments ...string) {
	disk := p.Path("~/disk")
	p.Must(os.Mkdir(disk, 0o777))
	if out, err := exec.Command("mount", append(mountArguments, disk)...).CombinedOutput(); err != nil {
		p.t.Skipf("cannot mount: %v: %s", err, out)
	}
	p.t.Cleanup(func() { p.Must(syscall.Unmount(disk, syscall.MNT_DETACH)) })
	p.Box = p.At("~/disk/shop").With("XDG_STATE_HOME=" + disk + "/state")
}

func (p *project) free() int64 {
	return p.Workspace().State.Free()
}

func TestSmallDiskKeepsHalfOfItsRoom(t *testing.T) {
	p := newProject(t)
	p.onDisk("-t", "tmpfs", "-o", "size=80m", "tmpfs")
	for i := range 20 {
		p.Write(fmt.Sprint("uploads/", i), noise(i, 2*megabyte))
	}
	const size = 600 << 10 // which does not divide the room that a sweep leaves
	half := p.free() / 2
	for i := range 20 {
		p.writing("source", noise(100+i, size))
		if free := p.free(); free < half-megabyte {
			t.Fatalf("after %d calls, %d bytes are free, and half was %d", i+1, free, half)
		}
	}
	p.undo(p.writing("source", "wrecked")...)
	p.wantFile("source", noise(119, size))

	// What there was no room to copy is linked.
	p.undo(p.removing("uploads")...)
	for i := range 20 {
		p.wantFile(fmt.Sprint("uploads/", i), noise(i, 2*megabyte))
	}
}

func TestLinksAreReplacedOnceThereIsRoom(t *testing.T) {
	p := newProject(t)
	p.onDisk("-t", "tmpfs", "-o", "size=80m", "tmpfs")
	p.Write("data", noise(1, 20*megabyte), "../filler", noise(2, 30*megabyte))
	p.writing("a", "")
	if uncovered, got := p.store().Exposures(); len(got) != 1 || len(uncovered) > 0 {
		t.Fatalf("exposed: %v", got)
	}
	p.Must(os.Remove(p.Path("../filler")))
	_, err := p.store().CatchUp(t.Context(), p.tick())
	p.Must(err)
	if got := slices.Concat(p.store().Exposures()); len(got) > 0 || content.HasOtherNames(p.Path("data")) {
		t.Errorf("still exposed: %v", got)
	}
	p.undo(p.writing("data", "overwritten in place")...)
	p.wantFile("data", noise(1, 20*megabyte))
}

func TestOverwritingALinkedFileIsKnownToBeUnprotected(t *testing.T) {
	p := newProject(t)
	p.onDisk("-t", "tmpfs", "-o", "size=40m", "tmpfs")
	p.Write("data", noise(1, 20*megabyte))
	if got := p.open("rm data", p.naming("data")).Unprotected; len(got) > 0 {
		t.Errorf("a removal leaves %v unprotected", got)
	}
	got := p.open("> data", p.naming("data"), func(c *undo.Call) { c.Written = c.Named }).Unprotected
	if len(got) != 1 || got[0].Cause != checkpoint.DiskFull {
		t.Errorf("overwriting leaves %v unprotected", got)
	}
}

func TestCallThatFillsTheDiskIsTakenBack(t *testing.T) {
	p := newProject(t)
	p.onDisk("-t", "tmpfs", "-o", "size=40m", "tmpfs")
	p.Write("notes", "work")
	p.open("fill")
	p.Must(os.Remove(p.Path("notes")))
	if err := os.WriteFile(p.Path("dump"), make([]byte, 40*megabyte), 0o666); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("filling the disk gave %v", err)
	}
	p.undo(p.close("fill").Own...)
	if p.wantFile("notes", "work"); p.Exists("dump") {
		t.Error("the dump is still there")
	}
}

func TestLargeFileIsClonedWhereTheFileSystemCan(t *testing.T) {
	for _, system := range []string{"btrfs", "xfs"} {
		t.Run(system, func(t *testing.T) {
			p := newProject(t)
			image := p.Write("~/image", "").Path("~/image")
			p.Must(os.Truncate(image, 400*megabyte))
			if out, err := exec.Command("mkfs."+system, "-q", image).CombinedOutput(); err != nil {
				t.Skipf("cannot make the file system: %v: %s", err, out)
			}
			p.onDisk("-o", "loop", image)
			model := noise(1, 40*megabyte)
			p.Write("model", model).Run("sync", "-f", ".")
			before := p.free()
			p.writing("a", "")
			p.Run("sync", "-f", ".")
			if taken := before - p.free(); taken > 8*megabyte || content.HasOtherNames(p.Path("model")) {
				t.Errorf("saving took %d bytes, or made a link", taken)
			}
			p.undo(p.writing("model", "overwritten in place")...)
			p.wantFile("model", model)
		})
	}
}

package fspath

import (
	"os"
	"path"
	"strconv"
	"strings"
)

// Spelled returns p with each name that exists spelled as its folder lists it. It resolves no links.
//
// Some file systems find one file under several spellings: by letter case, by how an accent is
// encoded, or by a short name such as PROGRA~1. Their rules differ even between folders, so
// Spelled asks the file system, and assumes nothing from the operating system.
func Spelled(p string) string { return spelledBelow("", p) }

// Respell gives the file or folder that answers to p the spelling of p's last name.
func Respell(p string) error {
	isDone := func() bool { return path.Base(Spelled(p)) == path.Base(p) }
	if isDone() {
		return nil
	}
	if err := os.Rename(Spelled(p), p); err != nil || isDone() {
		return err
	}
	// Some file systems take that for a rename onto itself, and do nothing.
	aside := p + TempPrefix + strconv.Itoa(os.Getpid())
	if err := os.Rename(p, aside); err != nil {
		return err
	}
	return os.Rename(aside, p)
}

// spelledBelow is Spelled, but makes no system calls for the folders that p shares with known, which is spelled.
func spelledBelow(known, p string) string {
	if !isOpenable(p) || isShared(known, p) {
		return p
	}
	dir := strings.TrimSuffix(spelledBelow(known, Dir(p)), "/") + "/"
	return dir + listedName(dir, path.Base(p))
}

package undo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"syscall"

	"github.com/rogpeppe/go-internal/robustio"

	"grapnel/internal/base/fspath"
	"grapnel/internal/undo/checkpoint"
	"grapnel/internal/undo/content"
)

// A restorer is the work of carrying out one plan.
type restorer struct {
	Store
	*Plan
	ctx context.Context
	// checked holds what stood at each path when it was saved, or nil. Only that may be replaced.
	checked map[string]fs.FileInfo
	failed  map[string]error // by path, or by the key of a checkout's HEAD
	done    int              // steps, for the progress
}

func newRestorer(ctx context.Context, s Store, plan *Plan) *restorer {
	return &restorer{Store: s, Plan: plan, ctx: ctx, checked: map[string]fs.FileInfo{}, failed: map[string]error{}}
}

// check returns ErrStale unless all is as the plan found it. It reads each path through look, which may save it.
func (r *restorer) check(look func(Step) (checkpoint.Version, error)) error {
	replaced := map[string]bool{} // nothing that lies behind these now is the plan's
	for i, step := range r.Steps {
		r.progress(Saving, i+1, len(r.Steps))
		isBehind := replaced[fspath.Dir(step.Path)]
		replaced[step.Path] = step.Now.Kind != checkpoint.Folder
		if isBehind || step.twin != "" {
			continue
		}
		r.checked[step.Path], _ = os.Lstat(step.Path) // nil stands for nothing
		present, err := look(step)
		if err != nil {
			return fmt.Errorf("save the present %s: %w", r.Workspace.Show(step.Path), err)
		}
		if present != step.Now {
			return fmt.Errorf("%s %w", r.Workspace.Show(step.Path), ErrStale)
		}
	}
	for _, step := range r.Repos {
		if !r.isCurrent(step) {
			return fmt.Errorf("the repository at %s %w", r.Workspace.Show(step.Root), ErrStale)
		}
	}
	return nil
}

// apply goes on after a failure, so that as much as possible comes back.
func (r *restorer) apply() error {
	for _, step := range r.Steps {
		if step.Now.Kind == checkpoint.Folder {
			r.fail(step.Path, os.Chmod(step.Path, step.Now.Mode|0o700))
		}
	}
	early, late := r.removals()
	r.removeAll(early)
	r.makeAll()
	errs := r.carryAll()
	r.removeAll(late)
	r.progress(Restoring, len(r.Steps), len(r.Steps))
	for _, step := range slices.Backward(r.Steps) { // last, since a folder may be read-only
		if step.Want.Kind == checkpoint.Folder && r.failed[step.Path] == nil {
			r.fail(step.Path, os.Chmod(step.Path, step.Want.Mode))
		}
	}
	for _, step := range r.Steps {
		if err := r.failed[step.Path]; err != nil {
			errs = append(errs, fmt.Errorf("restore %s: %w", r.Workspace.Show(step.Path), explainFailure(err)))
		}
	}
	for _, step := range r.Repos {
		r.failed[headKey(step.Root)] = r.restoreRepo(step)
		errs = append(errs, r.failed[headKey(step.Root)])
	}
	return errors.Join(errs...)
}

// fail keeps the first failure at a path. The error may be nil.
func (r *restorer) fail(path string, err error) { r.failed[path] = cmp.Or(r.failed[path], err) }

// explainFailure leaves out the name of the temporary file, and says what a refusal usually means on Windows.
func explainFailure(err error) error {
	const sharingViolation = 32
	if errno, found := errors.AsType[syscall.Errno](err); found {
		err = errno
		if runtime.GOOS == "windows" && (errno == sharingViolation || errors.Is(errno, fs.ErrPermission)) {
			return fmt.Errorf("close the program that holds it open (%w)", err)
		}
	}
	return err
}

// clears reports whether what stands at the step's path has to be removed, and cannot be renamed over.
func (s Step) clears() bool {
	switch s.Now.Kind {
	case checkpoint.Absent:
		return false
	case checkpoint.Folder:
		return s.Want.Kind != checkpoint.Folder
	case checkpoint.Link:
		return !holdsData(s.Want) || runtime.GOOS == "windows" // where it may count as a folder
	}
	return !holdsData(s.Want)
}

// removals returns the steps that clear their paths, each before the folder that holds it. Most come
// early, which makes room. What was moved goes only once it is back in its old place, unless it is in the way.
func (r *restorer) removals() (early, late []Step) {
	inTheWay, waits := map[string]bool{}, map[string]bool{}
	for _, step := range r.Steps {
		inTheWay[step.twin] = true
	}
	for _, move := range r.Carried {
		waits[fspath.Dir(string(move.From))] = true
	}
	for _, step := range r.Steps {
		isReplaced := step.clears() && step.Want.Kind != checkpoint.Absent
		inTheWay[step.Path] = inTheWay[step.Path] || isReplaced || inTheWay[fspath.Dir(step.Path)]
	}
	for _, step := range slices.Backward(r.Steps) {
		switch {
		case !step.clears():
		case !inTheWay[step.Path] && (len(step.sources) > 0 || waits[step.Path]):
			late, waits[fspath.Dir(step.Path)] = append(late, step), true
		default:
			early = append(early, step)
		}
	}
	return early, late
}

func (r *restorer) removeAll(steps []Step) {
	for _, step := range steps {
		switch {
		case slices.ContainsFunc(step.sources, func(source string) bool { return r.failed[source] != nil }):
			r.fail(step.Path, errors.New("it stays, since it could not be put back in its old place"))
		case step.Now.Kind == checkpoint.Folder:
			_ = os.Remove(step.Path + "/" + tempName) // a killed undo may have left it
			r.fail(step.Path, os.Remove(step.Path))
		case !r.isUnchanged(step):
			r.fail(step.Path, errChanged)
		default:
			r.fail(step.Path, os.Remove(step.Path))
		}
		if step.Want.Kind == checkpoint.Absent {
			r.advance()
		}
	}
}

// carryAll moves what no checkpoint has. Since nothing is saved for that, it replaces nothing.
func (r *restorer) carryAll() (errs []error) {
	for _, move := range r.Carried {
		from, to := string(move.From), string(move.To)
		err := r.failed[fspath.Dir(to)]
		if fspath.Exists(to) {
			err = fs.ErrExist
		}
		if err == nil {
			err = robustio.Rename(from, to)
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("move %s back: %w", r.Workspace.Show(from), explainFailure(err)))
		}
	}
	return errs
}

func (r *restorer) advance() {
	r.done++
	r.progress(Restoring, min(r.done, len(r.Steps)), len(r.Steps))
}

var errChanged = errors.New("it changed while undo ran, and stays")

// isUnchanged reports whether a path holds nothing that was written after it was saved.
func (r *restorer) isUnchanged(step Step) bool {
	now, err := os.Lstat(step.Path)
	if err != nil {
		return true // nothing is there to lose
	}
	then := r.checked[step.Path]
	return then != nil && os.SameFile(then, now) && then.Size() == now.Size() && then.ModTime().Equal(now.ModTime())
}

// makeAll puts in place all that the steps want. Saved content is read last, with one process for each repository.
func (r *restorer) makeAll() {
	var requests []*content.Request
	for _, step := range r.Steps {
		switch {
		case step.Want.Kind == checkpoint.Absent:
		case r.failed[fspath.Dir(step.Path)] != nil:
			r.fail(step.Path, errors.New("its folder could not be restored"))
		case step.writes() && step.Merged == nil:
			err := r.place(step)
			if !errors.Is(err, errMustCopy) {
				r.fail(step.Path, err)
				r.advance()
				continue
			}
			write := func(data io.Reader) error {
				defer r.advance()
				return r.write(step, data)
			}
			requests = append(requests, &content.Request{File: step.Path, ID: step.Want.Content, Use: write})
		default:
			r.fail(step.Path, r.make(step))
			r.advance()
		}
	}
	r.content().Read(r.ctx, requests)
	for _, request := range requests {
		r.fail(request.File, request.Err)
	}
}

var errMustCopy = errors.New("the content has to be copied")

// place brings back a file without copying it, as the store can for git's objects and for some large files.
func (r *restorer) place(step Step) error {
	return r.replace(step, func(temp string) error {
		if step.renamedTo != "" {
			if os.Link(step.renamedTo, temp) == nil {
				return os.Chmod(temp, step.Want.Mode)
			}
			if err := removeJournalsOf(step.Path); err != nil { // the saved copy has what they hold
				return err
			}
		}
		if !r.content().Place(r.ctx, step.Want.Content, temp) {
			return errMustCopy
		}
		return os.Chmod(temp, step.Want.Mode)
	})
}

// make does a step that needs no saved content.
func (r *restorer) make(step Step) error {
	switch {
	case step.Want.Kind == checkpoint.Folder:
		return r.makeFolder(step)
	case step.Want.Kind == checkpoint.Link:
		return r.replace(step, func(temp string) error { return makeLink(string(step.Want.Target), temp) })
	case step.Merged != nil:
		return r.write(step, bytes.NewReader(step.Merged))
	}
	return os.Chmod(step.Path, step.Want.Mode)
}

func (r *restorer) makeFolder(step Step) error {
	if step.twin != "" && fspath.IsDir(step.twin) { // it holds more than the changes put there
		delete(r.failed, step.twin)
		if fspath.Spelled(step.Path) != step.Path { // or else it came with the folder above
			return fspath.Respell(step.Path)
		}
	}
	if err := os.MkdirAll(fspath.Dir(step.Path), 0o777); err != nil {
		return err
	}
	err := os.Mkdir(step.Path, step.Want.Mode.Perm()|0o700)
	if info, missing := os.Lstat(step.Path); missing == nil && info.IsDir() { // no link or junction is
		return nil
	}
	return err
}

func (r *restorer) write(step Step, data io.Reader) error {
	return r.replace(step, func(temp string) error {
		file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, data)
		return errors.Join(err, file.Chmod(step.Want.Mode), file.Close())
	})
}

// tempName names a file that is being restored. It is always the same, so that the next undo clears it after a kill.
const tempName = fspath.TempPrefix + "undo"

// replace puts a new file or link in the step's place, so that no reader and no kill sees a part of it.
func (r *restorer) replace(step Step, create func(temp string) error) error {
	dir := fspath.Dir(step.Path)
	temp := dir + "/" + tempName
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	_ = os.Remove(temp) // if it stays, create fails
	err := create(temp)
	if err == nil && !r.isUnchanged(step) {
		err = errChanged
	}
	if err == nil {
		err = renameOver(temp, step)
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}

// renameOver also replaces a read-only file on Windows, and waits a moment there for a program that holds it.
func renameOver(temp string, step Step) error {
	const writable = 0o200
	isLocked := runtime.GOOS == "windows" && step.Now.Kind == checkpoint.File && step.Now.Mode&writable == 0
	if !isLocked {
		return robustio.Rename(temp, step.Path)
	}
	if err := os.Chmod(step.Path, step.Now.Mode|writable); err != nil {
		return err
	}
	if err := robustio.Rename(temp, step.Path); err != nil {
		return errors.Join(err, os.Chmod(step.Path, step.Now.Mode))
	}
	return nil
}

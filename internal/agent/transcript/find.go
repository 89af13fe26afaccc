package transcript

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"grapnel/internal/agent"
	"grapnel/internal/base/fspath"
	"grapnel/internal/workspace"
)

// Under returns the transcripts in a folder at any depth, newest first.
func Under(dir string) ([]string, error) {
	if !fspath.IsDir(dir) {
		return nil, fmt.Errorf("%s is not a folder", dir)
	}
	files := newestFirst(fspath.Real(dir))
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no transcript (a file that ends in .jsonl)", dir)
	}
	return files, nil
}

// OfProject returns the transcripts of the sessions and subagents that ran in the project, newest first.
// Its subfolders, its worktrees and the paths that it had before count too.
func OfProject(ws *workspace.Workspace) []string {
	roots := slices.Concat([]string{ws.Project, ws.MainProject()}, ws.FormerPaths())
	verdicts := map[string]bool{"": false} // by working folder
	isOurs := func(dir string) bool {
		if _, known := verdicts[dir]; !known {
			verdicts[dir] = belongs(ws, roots, fspath.Real(fspath.Clean(dir)))
		}
		return verdicts[dir]
	}
	var names, places []string
	for _, root := range roots {
		names = append(names, dashed(root))
	}
	for _, folder := range folders(ws) {
		// A folder's name is only a hint, since a dash stands for every other sign, and a worktree can be anywhere.
		if slices.Contains(names, filepath.Base(folder)) || isOurs(workingFolder(folder)) {
			places = append(places, folder)
		}
	}
	for _, file := range newestFirst(agentDir(ws, "codex") + "/sessions") {
		if isOurs(firstCwd(file)) {
			places = append(places, file)
		}
	}
	for _, folder := range subfolders(agentDir(ws, "copilot") + "/session-state") {
		if file := filepath.Join(folder, "events.jsonl"); isOurs(firstCwd(file)) {
			places = append(places, file)
		}
	}
	for _, folder := range subfolders(agentDir(ws, "gemini") + "/tmp") {
		root, _ := os.ReadFile(filepath.Join(folder, ".project_root")) // without it, the folder is no project's
		if isOurs(strings.TrimSpace(string(root))) {
			places = append(places, filepath.Join(folder, "chats"))
		}
	}
	return newestFirst(places...)
}

func agentDir(ws *workspace.Workspace, id string) string {
	a, _ := agent.FindAgent(id)
	return a.Dir(ws)
}

// belongs reports whether a session that began in a folder is the project's.
func belongs(ws *workspace.Workspace, roots []string, dir string) bool {
	inside := func(root string) bool { return fspath.Within(root, dir) }
	if repo, ok := ws.Repo(dir); ok && !fspath.Within(repo.Root, ws.Project) {
		return ws.At(repo.Root).MainProject() == ws.MainProject() // a worktree, and not a project nested in this one
	}
	return slices.ContainsFunc(roots, inside)
}

// dashed returns Claude Code's name for the folder of a project's transcripts.
func dashed(dir string) string { return regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(dir, "-") }

// workingFolder returns where the sessions of a folder of transcripts began, or "".
func workingFolder(folder string) string {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if isTranscript(entry) {
			if dir := firstCwd(filepath.Join(folder, entry.Name())); dir != "" {
				return dir
			}
		}
	}
	return ""
}

func firstCwd(name string) string {
	const recordsRead = 50
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxRecord)
	for n := 0; n < recordsRead && lines.Scan(); n++ {
		if cwd := headerOf(lines.Bytes()).cwd; cwd != "" {
			return cwd
		}
	}
	return ""
}

func isTranscript(entry fs.DirEntry) bool {
	readable := entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink
	return readable && strings.EqualFold(filepath.Ext(entry.Name()), ".jsonl")
}

// newestFirst returns the transcripts at or under some paths.
func newestFirst(places ...string) (files []string) {
	modified := map[string]time.Time{}
	for _, place := range places {
		_ = filepath.WalkDir(place, func(file string, entry fs.DirEntry, err error) error {
			if err != nil || !isTranscript(entry) {
				return nil // the rest can still be read
			}
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
				files, modified[file] = append(files, file), info.ModTime()
			}
			return nil
		})
	}
	slices.SortStableFunc(files, func(a, b string) int { return modified[b].Compare(modified[a]) })
	return files
}

// folders returns Claude Code's folders of transcripts.
func folders(ws *workspace.Workspace) []string { return subfolders(ws.ClaudeDir() + "/projects") }

func subfolders(dir string) (folders []string) {
	entries, _ := os.ReadDir(dir) // none before the first session
	for _, entry := range entries {
		folders = append(folders, filepath.Join(dir, entry.Name()))
	}
	return folders
}

// IsSubagent reports whether a transcript is a subagent's, by its place.
func IsSubagent(file string) bool { return filepath.Base(filepath.Dir(file)) == "subagents" }

// WithSubagents returns the transcripts of a session's subagents, and then its own.
func WithSubagents(file string) []string {
	return append(newestFirst(filepath.Join(strings.TrimSuffix(file, filepath.Ext(file)), "subagents")), file)
}

// Current returns the transcript of the session that runs this command, or else the project's latest.
func Current(ws *workspace.Workspace) (string, error) {
	id := ws.Env.Get("CLAUDE_CODE_SESSION_ID")
	if id == "" {
		if files := slices.DeleteFunc(OfProject(ws), IsSubagent); len(files) > 0 {
			return files[0], nil
		}
		return "", errors.New("no transcript was found for this project: name one with --transcript")
	}
	var places []string // entering a worktree moves it
	for _, folder := range folders(ws) {
		places = append(places, filepath.Join(folder, filepath.Base(id)+".jsonl"))
	}
	if files := newestFirst(places...); len(files) > 0 {
		return files[0], nil
	}
	return "", errors.New("this session has no transcript yet")
}

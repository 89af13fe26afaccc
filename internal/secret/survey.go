package secret

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
	"grapnel/internal/workspace"
)

// Caches in the project's state. Every call that masks reads the first, which is small.
const (
	envFoldersFile = "env-folders.json" // the folders that hold secret values
	surveyFile     = "env-survey.json"
)

// A survey is the last search of a project's folders.
type survey struct {
	Began   time.Time `json:"began"`
	Folders []string  `json:"folders"` // all that were searched, from the project's root
}

// Survey notes which folders of the project hold secret values, so that masking need not search for them.
func Survey(ctx context.Context, ws *workspace.Workspace) []string {
	return resurvey(ctx, ws, survey{}, nil)
}

// resurvey searches the folders that are new or have changed since the last survey, and returns all that hold values.
func resurvey(ctx context.Context, ws *workspace.Workspace, last survey, holders []string) []string {
	const mostFolders = 1000
	const clockStep = 2 * time.Second // some file systems keep times no finer
	next := survey{Began: time.Now(), Folders: last.Folders}
	if len(next.Folders) == 0 {
		next.Folders = []string{""}
	}
	seen := make(map[string]bool, len(next.Folders))
	for _, folder := range next.Folders {
		seen[folder] = true
	}
	holders, changed := append([]string{}, holders...), false
	for i := 0; i < len(next.Folders) && ctx.Err() == nil; i++ {
		folder, dir := next.Folders[i], ws.Project+next.Folders[i]
		if i < len(last.Folders) && !changedSince(dir, last.Began.Add(-clockStep)) {
			continue
		}
		changed = true
		entries, _ := os.ReadDir(dir) // what cannot be listed here cannot be printed either
		for _, entry := range entries {
			sub := folder + "/" + entry.Name()
			if holdsValues(folder, entry) && !slices.Contains(holders, dir) {
				holders = append(holders, dir)
			}
			if isSearched(ws, sub, entry) && !seen[sub] && len(next.Folders) < mostFolders {
				next.Folders = append(next.Folders, sub)
			}
		}
	}
	if changed { // without the caches, the next call searches again
		_ = state.Write(ws.ProjectState(), envFoldersFile, holders)
	}
	if changed && ctx.Err() == nil {
		_ = state.Write(ws.ProjectState(), surveyFile, next)
	}
	return holders
}

func changedSince(dir string, t time.Time) bool {
	info, err := os.Stat(dir)
	return err == nil && info.ModTime().After(t)
}

func isSearched(ws *workspace.Workspace, folder string, entry fs.DirEntry) bool {
	const (
		deepest            = 5
		skipped text.Words = "node_modules vendor target build dist venv site-packages testdata __pycache__ Library Pods"
		hidden  text.Words = ".devcontainer .docker .config .env .envs .secrets .vercel .local .production"
	)
	name := entry.Name()
	if !entry.IsDir() || skipped.Has(name) || ws.Project == ws.Home {
		return false
	}
	return strings.Count(folder, "/") <= deepest && (name[0] != '.' || hidden.Has(name))
}

// holdsValues reports whether an entry of a folder is an env file or a file of credentials.
func holdsValues(folder string, entry fs.DirEntry) bool {
	const others text.Words = ".npmrc .netrc .pgpass .pypirc .git-credentials credentials.json master.key"
	name := entry.Name()
	if entry.IsDir() {
		return false
	}
	inSecrets := strings.TrimPrefix(path.Base(folder), ".") == "secrets"
	isKeptSecret := inSecrets && hasSecretPath(strings.ToLower("/secrets/"+name))
	return HoldsEnv(folder+"/"+name) || others.Has(name) || isKeptSecret
}

// filesIn returns the files of secret values in the folders.
func filesIn(folders []string) (files []string) {
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if holdsValues(folder, entry) {
				files = append(files, folder+"/"+entry.Name())
			}
		}
	}
	return files
}

// mentionedFolders returns the folders of the env files that a text names, as the output of grep -r does.
func mentionedFolders(cwd, mentions string) (folders []string) {
	const most, longestPath = 50, 1024
	for range most {
		before, after, found := strings.Cut(mentions, "/.env")
		if !found {
			break
		}
		mentions = after
		before = strings.ReplaceAll(before[max(0, len(before)-longestPath):], `\n`, " ")
		folders = append(folders, fspath.Abs(cwd, before[strings.LastIndexAny(before, " \t\n\"'=")+1:]))
	}
	return folders
}

// homeFiles are the files in home in which common tools keep credentials as text.
const homeFiles = toolFiles + ` /.netrc /_netrc /.pgpass /.my.cnf /.npmrc /.pypirc /.git-credentials /.vault-token
	/.s3cfg /.boto /.env /.databrickscfg /.terraformrc /.terraform.d/credentials.tfrc.json
	/.config/gcloud/application_default_credentials.json /.ssh/id_rsa /.ssh/id_ecdsa /.ssh/id_ed25519`

// filesInHome returns those of the homeFiles that may exist. Most do not, and
// one listing of home shows that in far fewer system calls than a stat of each.
func filesInHome(home string) (files []string) {
	listed, isComplete := namesIn(home)
	for name := range homeFiles.All() {
		top, _, _ := strings.Cut(name[1:], "/")
		if !isComplete || slices.ContainsFunc(listed, func(other string) bool { return strings.EqualFold(other, top) }) {
			files = append(files, home+name)
		}
	}
	return files
}

// namesIn lists a folder, unless that is so large that the listing would cost more than it saves.
func namesIn(dir string) (names []string, isComplete bool) {
	const most = 128
	folder, err := fspath.Open(dir)
	if err != nil {
		return nil, false
	}
	defer folder.Close()
	names, err = folder.Readdirnames(most)
	return names, err == nil && len(names) < most
}

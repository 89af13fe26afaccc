package secret

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"grapnel/internal/fspath"
	"grapnel/internal/state"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

const maxEnvFile = 1 << 20

// Dotenv is the content of an env file.
type Dotenv struct {
	Values   map[string]string // as written: references to other variables are not expanded
	BadLines []int             // which are not assignments, and were skipped
}

// ReadDotenv reads an env file. No error holds any of its content.
func ReadDotenv(file string) (Dotenv, error) {
	data, err := fspath.Read(file, maxEnvFile)
	if err != nil {
		return Dotenv{}, err
	}
	// Programs differ on whether $ expands, and the file itself may be printed.
	const dollar = "\ufdd3"
	source := strings.ReplaceAll(text.Normalize(data), "$", dollar)
	env := Dotenv{}
	if env.Values, err = godotenv.Unmarshal(source); err != nil || env.Values[""] != "" {
		// One bad line must not expose the values on all the others.
		env.Values = map[string]string{}
		for i, line := range strings.Split(source, "\n") {
			if values, err := godotenv.Unmarshal(line); err == nil && values[""] == "" {
				maps.Copy(env.Values, values)
			} else {
				env.BadLines = append(env.BadLines, i+1)
			}
		}
	}
	for key, value := range env.Values {
		env.Values[key] = strings.ReplaceAll(value, dollar, "$")
		// The last line of a key in base64 reads as a name without a value.
		if strings.Trim(value, "=") == "" && !strings.Contains(key, "_") && (value != "" || key != strings.ToUpper(key) && (env.BadLines != nil || len(key) >= 16)) {
			delete(env.Values, key)
		}
	}
	return env, nil
}

func holdsEnv(name string) bool {
	return IsEnvFile(name) || strings.EqualFold(path.Ext(name), ".env") || name == ".envrc" || name == ".dev.vars"
}

const envFoldersFile = "env-folders.json"

// Survey notes which folders of the project hold env files, so that masking need not search for them.
func Survey(ctx context.Context, ws *workspace.Workspace) []string {
	const depth, most = 3, 500
	const skipped text.Words = "node_modules vendor target build dist venv site-packages testdata Library"
	folders := []string{}
	queue := []string{ws.Project}
	for i := 0; i < len(queue) && i < most && ctx.Err() == nil; i++ {
		entries, _ := os.ReadDir(queue[i])
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return holdsEnv(e.Name()) }) {
			folders = append(folders, queue[i])
		}
		for _, e := range entries {
			if e.IsDir() && e.Name()[0] != '.' && !skipped.Has(e.Name()) && strings.Count(queue[i][len(ws.Project):], "/") < depth {
				queue = append(queue, queue[i]+"/"+e.Name())
			}
		}
	}
	_ = state.Write(ws.ProjectState(), envFoldersFile, folders) // without it, the next call searches again
	return folders
}

// envFiles lists the project's env files, and any other that the text names.
func envFiles(ws *workspace.Workspace, mentions string) []string {
	folders, err := state.Read[[]string](ws.ProjectState(), envFoldersFile)
	if err != nil {
		folders = Survey(context.Background(), ws)
	}
	folders = append(folders, ws.Project, ws.Cwd)
	const mostMentions = 50
	for rest, n := mentions, 0; n < mostMentions; n++ { // as in the output of grep -r
		before, after, found := strings.Cut(rest, "/.env")
		if !found {
			break
		}
		rest = after
		before = strings.ReplaceAll(before[max(0, len(before)-1024):], `\n`, " ")
		folders = append(folders, fspath.Abs(ws.Cwd, before[strings.LastIndexAny(before, " \t\n\"'")+1:]))
	}
	slices.Sort(folders)
	var files []string
	for _, folder := range slices.Compact(folders) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if holdsEnv(entry.Name()) {
				files = append(files, filepath.ToSlash(filepath.Join(folder, entry.Name())))
			}
		}
	}
	return files
}

// Package transcript streams Claude Code's session transcripts, and finds
// evidence of mistakes in them by structure, whatever language was spoken.
package transcript

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"grapnel/internal/client"
	"grapnel/internal/workspace"
)

// A longer record is skipped, which keeps memory flat.
const maxRecord = 8 << 20

// Step is a prompt, a tool call, or a call's result.
type Step struct {
	Prompt string
	Call   *Call
	Result *Result
}

// Call is a tool call.
type Call struct {
	ID, Tool, Cwd string
	Input         client.ClaudeInput
}

// Result is how a call ended.
type Result struct {
	CallID, Text   string
	Failed, Denied bool
}

type record struct {
	Type             string `json:"type"`
	Cwd              string `json:"cwd"`
	IsMeta           bool   `json:"isMeta"`
	IsCompactSummary bool   `json:"isCompactSummary"`
	ToolDenialKind   string `json:"toolDenialKind"`
	Message          struct {
		Content content `json:"content"`
	} `json:"message"`
}

// content is a list of blocks, or a string that stands for one block of text.
type content []block

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text"`
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Input     json.RawMessage `json:"input"`
	ToolUseID string          `json:"tool_use_id"`
	IsError   bool            `json:"is_error"`
	Content   json.RawMessage `json:"content"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]block)(c))
}

func (c content) text() string {
	var parts []string
	for _, b := range c {
		if b.Type == "text" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// Read calls visit for each step, and returns how many records were damaged or too long.
func Read(r io.Reader, visit func(Step)) (skipped int, err error) {
	lines := bufio.NewReaderSize(r, maxRecord)
	for err == nil {
		var line []byte
		line, err = lines.ReadSlice('\n')
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = lines.ReadSlice('\n')
			line = []byte("too long")
		}
		var rec record
		if start := slices.IndexFunc(line, func(b byte) bool { return ' ' < b && b < 0x80 }); start < 0 { // passes a BOM too
			continue
		} else if json.Unmarshal(line[start:], &rec) != nil && (rec.Type == "" || rec.Type == "user" || rec.Type == "assistant") {
			skipped++
			continue
		}
		rec.steps(visit)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return skipped, err
}

func (rec *record) steps(visit func(Step)) {
	if rec.Type != "user" && rec.Type != "assistant" || rec.IsMeta || rec.IsCompactSummary {
		return
	}
	for _, b := range rec.Message.Content {
		switch {
		case b.Type == "tool_use":
			call := &Call{ID: b.ID, Tool: b.Name, Cwd: rec.Cwd}
			_ = json.Unmarshal(b.Input, &call.Input) // other tools have other parameters
			visit(Step{Call: call})
		case b.Type == "tool_result":
			var output content
			if b.IsError {
				_ = json.Unmarshal(b.Content, &output) // it failed, whether or not it says why
			}
			visit(Step{Result: &Result{b.ToolUseID, output.text(), b.IsError, rec.ToolDenialKind != ""}})
		case b.Type == "text" && rec.Type == "user" && strings.TrimSpace(b.Text) != "" && !isFromClient(b.Text):
			visit(Step{Prompt: b.Text})
		}
	}
}

// isFromClient tells the messages that the client sends in the user's name.
func isFromClient(prompt string) bool {
	return slices.ContainsFunc([]string{"<command-", "<local-command-", "<task-notification", "<system-reminder", "<bash-", "<ide_"},
		func(tag string) bool { return strings.HasPrefix(strings.TrimSpace(prompt), tag) })
}

// Recent returns the transcripts of the sessions that began in the project or a folder in it, newest first.
func Recent(ws *workspace.Workspace) []string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '-'
	}, ws.Project)
	modified := map[string]time.Time{}
	var files []string
	for _, folder := range folders(ws) {
		// Dashes stand for slashes too, so a longer name may be a sibling's.
		rest, ok := strings.CutPrefix(filepath.Base(folder), name)
		if !ok || rest != "" && !holdsSubfolder(ws.Project, rest) {
			continue
		}
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".jsonl" {
				file := filepath.Join(folder, entry.Name())
				files, modified[file] = append(files, file), info.ModTime()
			}
		}
	}
	slices.SortFunc(files, func(a, b string) int { return modified[b].Compare(modified[a]) })
	return files
}

func holdsSubfolder(project, dashed string) bool {
	entries, _ := os.ReadDir(project)
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.IsDir() && strings.HasPrefix(dashed+"-", "-"+e.Name()+"-") })
}

func folders(ws *workspace.Workspace) (folders []string) {
	root := filepath.Join(ws.ClaudeDir(), "projects")
	entries, _ := os.ReadDir(root) // none before the first session
	for _, entry := range entries {
		folders = append(folders, filepath.Join(root, entry.Name()))
	}
	return folders
}

// Current returns the transcript of the session that runs this command, or else the project's latest.
func Current(ws *workspace.Workspace) (string, error) {
	if id := ws.Env.Get("CLAUDE_CODE_SESSION_ID"); id != "" {
		for _, folder := range folders(ws) {
			file := filepath.Join(folder, filepath.Base(id)+".jsonl")
			if _, err := os.Stat(file); err == nil {
				return file, nil
			}
		}
		return "", errors.New("this session has no transcript yet")
	}
	if recent := Recent(ws); len(recent) > 0 {
		return recent[0], nil
	}
	return "", errors.New("no transcript was found for this project: name one with --transcript")
}

package agent

import (
	"encoding/json"
	"os"
	"strings"

	"grapnel/internal/agent/call"
	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
	"grapnel/internal/workspace"
)

// addedFolders reads only the part of the transcript that no earlier hook has read.
func addedFolders(ws *workspace.Workspace, event *call.Event) []string {
	const addedFile = "added.json"
	session := ws.State.Session(event.Session)
	known, _ := state.Read[statedFolders](session, addedFile) // without the record, all is read again
	added := known.readOn(event.Transcript)
	if added.Offset != known.Offset {
		_ = state.Write(session, addedFile, added)
	}
	if !added.Stated {
		return ClaudeSettingsFolders(ws)
	}
	return added.Folders
}

// statedFolders is what a transcript says of the folders that were added to its session, by --add-dir, /add-dir or
// additionalDirectories. No hook's input names them. The zero value has read nothing.
type statedFolders struct {
	Transcript string   `json:"transcript"`
	Offset     int64    `json:"offset"` // how far it has been read
	Stated     bool     `json:"stated"` // false if the client writes no such record
	Folders    []string `json:"folders"`
}

// environmentRecord is written at a session's start, and again whenever a part of it changes.
type environmentRecord struct {
	Attachment struct {
		Snapshot *struct {
			Folders []string `json:"additionalWorkingDirectories"`
		} `json:"snapshot"`
	} `json:"attachment"`
}

// readOn returns f with what the transcript has gained since. One that cannot be read states nothing.
func (f statedFolders) readOn(transcript string) statedFolders {
	if transcript != f.Transcript || TranscriptSize(transcript) < f.Offset {
		f = statedFolders{Transcript: transcript}
	}
	lines, end := LinesAfter(transcript, f.Offset, []byte(`"additionalWorkingDirectories"`))
	f.Offset = end
	for _, line := range lines {
		var record environmentRecord
		if json.Unmarshal(line, &record) == nil && record.Attachment.Snapshot != nil {
			f.Stated, f.Folders = true, record.Attachment.Snapshot.Folders
		}
	}
	return f
}

// ClaudeSettingsFiles returns those of the user's, the project's and the local settings that exist, weakest first.
func ClaudeSettingsFiles(ws *workspace.Workspace) (files []string) {
	project := ws.Project + "/.claude"
	for _, file := range []string{
		ws.ClaudeDir() + "/settings.json", project + "/settings.json", project + "/settings.local.json",
	} {
		// The client's sandbox puts a device in the place of missing settings.
		if info, err := os.Stat(file); err == nil && info.Mode()&os.ModeDevice == 0 {
			files = text.AppendNew(files, file)
		}
	}
	return files
}

// ClaudeSettingsFolders returns the additionalDirectories of the settings, for where no transcript states them.
func ClaudeSettingsFolders(ws *workspace.Workspace) (folders []string) {
	for _, file := range ClaudeSettingsFiles(ws) {
		settings, _ := ReadClaudeSettings(file) // the doctor reports a broken file
		for _, folder := range settings.Permissions.AdditionalDirectories {
			if rest, inHome := strings.CutPrefix(folder, "~/"); inHome {
				folder = fspath.Abs(ws.Home, rest)
			}
			folders = append(folders, fspath.Abs(ws.Project, folder))
		}
	}
	return folders
}

package lesson

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/text"
)

// Export is what exporting did. Paths are from the project's root.
type Export struct {
	Lessons int      `json:"lessons"`
	Written []string `json:"written"`
	Removed []string `json:"removed"`
}

const (
	rulesFolder = ".claude/rules"
	agentsFile  = "AGENTS.md"

	generatedMark = "<!-- Written by `grapnel lesson export`. Change the lesson in .claude/lessons/, not this. -->"
	sectionStart  = "<!-- grapnel:lessons:start -->"
	sectionEnd    = "<!-- grapnel:lessons:end -->"

	maxExported = 16 << 20
)

// ExportRules writes each of the project's lessons as a rule of Claude Code, and removes those that it wrote for
// lessons that are gone. A lesson with a path loads only for those files.
func (s Store) ExportRules() (Export, error) { return s.export(s.writeRules) }

// ExportSection writes the project's lessons between two marks in AGENTS.md, and leaves the rest of it as it is.
func (s Store) ExportSection() (Export, error) { return s.export(s.writeSection) }

func (s Store) export(write func(*Export, []Lesson) error) (Export, error) {
	lessons, problems := s.ReadScope(Project, false)
	if len(problems) > 0 { // to leave out a broken lesson would delete its export
		return Export{}, errors.New("nothing was exported: " + problems[0])
	}
	done := Export{Lessons: len(lessons), Written: []string{}, Removed: []string{}}
	err := write(&done, lessons)
	return done, err
}

func (s Store) writeRules(done *Export, lessons []Lesson) error {
	const prefix = rulesFolder + "/lesson-"
	wanted := map[string]string{}
	for _, l := range lessons {
		wanted[prefix+l.ID+".md"] = l.ruleFile()
	}
	var stale []string
	for _, file := range lessonFiles(s.Workspace.Project + "/" + rulesFolder) {
		name := rulesFolder + "/" + path.Base(file)
		data, _ := fspath.Read(file, maxExported) // what cannot be read is not ours
		isOurs := strings.HasPrefix(name, prefix) && strings.Contains(string(data), generatedMark)
		if isWanted := wanted[name] != ""; isWanted && !isOurs {
			return fmt.Errorf("%s was not written by Grapnel: rename it or the lesson", name)
		} else if isOurs && !isWanted {
			stale = append(stale, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if err := s.rewrite(done, name, func(string) (string, error) { return wanted[name], nil }); err != nil {
			return err
		}
	}
	for _, name := range stale {
		if err := os.Remove(s.Workspace.Project + "/" + name); err != nil {
			return err
		}
		done.Removed = append(done.Removed, name)
	}
	return nil
}

func (l *Lesson) ruleFile() string {
	content := generatedMark + "\n\n" + l.prose() + "\n"
	if globs := ruleGlobs(l.Path); globs != nil {
		return formatFrontMatter(scalar("paths"), sequence(globs)) + content
	}
	return content
}

// ruleGlobs spells out what a lesson's glob implies: any depth for a bare name, and all that is in a folder.
func ruleGlobs(glob string) []string {
	glob = strings.TrimSuffix(strings.ReplaceAll(glob, `\`, "/"), "/")
	if glob == "" || strings.HasPrefix(glob, "~") {
		return nil
	}
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	if strings.HasSuffix(glob, "**") || strings.HasPrefix(path.Base(glob), "*.") {
		return []string{glob}
	}
	return []string{glob, glob + "/**"}
}

func (s Store) writeSection(done *Export, lessons []Lesson) error {
	var section string
	if len(lessons) > 0 {
		section = sectionStart + "\n" + generatedMark + "\n\n## Lessons\n\n"
		for _, l := range lessons {
			section += "- " + l.prose() + "\n"
		}
		section += "\n" + sectionEnd
	}
	return s.rewrite(done, agentsFile, func(old string) (string, error) { return withSection(old, section) })
}

func withSection(document, section string) (string, error) {
	before, rest, started := strings.Cut(document, sectionStart)
	_, after, ended := strings.Cut(rest, sectionEnd)
	switch {
	case started && ended && !strings.Contains(rest, sectionStart):
		return before + section + after, nil
	case started || strings.Contains(document, sectionEnd):
		return "", fmt.Errorf("%s must hold %s and then %s once, or neither", agentsFile, sectionStart, sectionEnd)
	case section == "":
		return document, nil
	case document == "":
		return section + "\n", nil
	}
	return strings.TrimSuffix(document, "\n") + "\n\n" + section + "\n", nil
}

// rewrite changes a file of the project unless it is already right. It keeps its line endings, mode and link.
func (s Store) rewrite(done *Export, name string, change func(old string) (string, error)) error {
	file := fspath.Real(s.Workspace.Project + "/" + name)
	if !fspath.Within(s.Workspace.Project, file) {
		return fmt.Errorf("%s is a link that leads out of the project", name)
	}
	data, err := fspath.Read(file, maxExported)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read %s: %w", name, err)
	}
	if slices.Contains(data, 0) {
		return fmt.Errorf("%s is not saved as UTF-8", name)
	}
	old := strings.ReplaceAll(string(data), "\r\n", "\n")
	content, err := change(old)
	if err != nil || content == old {
		return err
	}
	if len(old) < len(data) {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	done.Written = append(done.Written, name)
	return fspath.Rewrite(file, content)
}

// prose returns the lesson as one line for a reader that knows no triggers.
func (l *Lesson) prose() string {
	var conditions []string
	add := func(format string, values ...string) {
		if len(values) > 0 && values[0] != "" {
			conditions = append(conditions, fmt.Sprintf(format, "`"+strings.Join(values, "` or `")+"`"))
		}
	}
	add("running %s", l.Commands...)
	add("working on %s", l.Path)
	add("using the tool %s", l.Tool)
	add("writing text that matches %s", l.Content)
	add("the request matches %s", l.Prompt)
	add("a call fails with %s", l.Error)
	line := l.Text
	if conditions != nil {
		line = "When " + strings.Join(conditions, " and ") + ": " + line
	}
	if l.Why != "" {
		line += " (Why: " + text.Line(l.Why, maxFile) + ")"
	}
	return strings.ReplaceAll(line, "<!--", "&lt;!--") // or it could pass for a mark, or hide what follows
}

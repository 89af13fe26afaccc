// Package hooklint finds the mistakes that make a hook silently do nothing.
// It only reads: it never runs or edits a hook.
package hooklint

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"grapnel/internal/client"
	"grapnel/internal/fspath"
	"grapnel/internal/text"
	"grapnel/internal/workspace"
)

// Finding is one mistake.
type Finding struct {
	Check   string `json:"check"`
	File    string `json:"file"`
	Place   string `json:"place"` // a path in the JSON, or a line of a script
	Quote   string `json:"quote"` // not redacted
	Problem string `json:"problem"`
	Fix     string `json:"fix"`
	Note    bool   `json:"note,omitempty"` // it may well be right
}

// A mistake is a kind of finding.
type mistake struct{ check, problem, fix string }

var (
	badFile       = mistake{"unreadable", "the client cannot use this file", "correct it"}
	unknownEvent  = mistake{"unknown-event", "Grapnel does not know this event", "check its spelling and letter case"}
	badHandler    = mistake{"bad-handler", "the handler is incomplete", `put it in a "hooks" list, with a type and that type's field: command, http (url), mcp_tool (server, tool), prompt or agent (prompt)`}
	milliseconds  = mistake{"timeout-unit", "a timeout is in seconds, and this looks like milliseconds", "divide it by 1000"}
	compoundIf    = mistake{"compound-if", `"if" holds one permission rule, and knows no && or ||`, "write a handler for each condition"}
	ignoredMatch  = mistake{"ignored-matcher", "this event ignores matchers, so the hook always runs", "remove the matcher, and filter in the hook"}
	serverMatch   = mistake{"dead-matcher", "a server's name alone matches none of its tools", "add __.* to it"}
	ruleMatch     = mistake{"dead-matcher", "a matcher sees only the tool's name", `match the tool, and put this rule in the handler's "if"`}
	deadMatch     = mistake{"dead-matcher", "this matches nothing that the event reports", "use an exact name in its own letter case, or a valid regular expression"}
	noVariable    = mistake{"unknown-variable", "the client never sets this variable", "read the JSON on stdin, as with jq -r .tool_input.file_path"}
	exitOne       = mistake{"exit-1", "exit status 1 does not block; the action goes ahead", "exit 2, with the reason on stderr"}
	absentTool    = mistake{"absent-tool", "the hook fails whenever the program is not installed", "write: if command -v x >/dev/null; then x; fi"}
	hiddenFailure = mistake{"hidden-failure", "|| true also hides real failures", "test for the case that you expect, and let the others show"}
	oldDecision   = mistake{"top-level-decision", "on PreToolUse a top-level decision is the outdated form, and knows neither deny nor ask", "use hookSpecificOutput.permissionDecision"}
	reasonLost    = mistake{"reason-on-stdout", "with exit status 2 only stderr reaches Claude, so the reason is lost", "print it to stderr, as with >&2"}
	noEventName   = mistake{"missing-event-name", "without hookSpecificOutput.hookEventName the client discards the answer", "add hookEventName, with the event's name"}
	unquoted      = mistake{"unquoted-path", "this breaks when the path holds a space", `put it in double quotes, or give the handler "args"`}
	missingScript = mistake{"missing-script", "there is no such file", "correct the path, starting it at ${CLAUDE_PROJECT_DIR} or ${CLAUDE_PLUGIN_ROOT}"}
	notExecutable = mistake{"not-executable", "the file is not executable", "chmod +x it"}
)

const events text.Words = `SessionStart Setup SessionEnd InstructionsLoaded UserPromptSubmit UserPromptExpansion PreToolUse PostToolUse
	PostToolUseFailure PostToolBatch PermissionRequest PermissionDenied Notification MessageDisplay SubagentStart SubagentStop TaskCreated
	TaskCompleted Stop StopFailure TeammateIdle ConfigChange CwdChanged FileChanged WorktreeCreate WorktreeRemove PreCompact PostCompact
	Elicitation ElicitationResult`

type linter struct {
	ws         *workspace.Workspace
	pluginRoot string
	event      string
	findings   []Finding
}

// A spot is where a finding is.
type spot struct{ file, place string }

func (l *linter) report(m mistake, at spot, quote string) {
	f := Finding{m.check, l.ws.Show(at.file), at.place, strings.TrimSpace(quote), m.problem, m.fix, m == unknownEvent}
	// The code in sh -c is read twice: within its line, and on its own.
	if !slices.ContainsFunc(l.findings, func(old Finding) bool {
		return old.Check == f.Check && old.File == f.File && old.Place == f.Place && strings.Contains(old.Quote, f.Quote)
	}) {
		l.findings = append(l.findings, f)
	}
}

// File lints a settings file or hooks.json, and the scripts that it names.
func File(ws *workspace.Workspace, file string) []Finding {
	l := &linter{ws: ws, pluginRoot: fspath.Dir(file)}
	if strings.HasSuffix(l.pluginRoot, "/hooks") {
		l.pluginRoot = fspath.Dir(l.pluginRoot)
	}
	settings, err := client.ReadClaudeSettings(file)
	if err != nil {
		l.report(badFile, spot{file, "the whole file"}, err.Error())
		return l.findings
	}
	for _, l.event = range slices.Sorted(maps.Keys(settings.Hooks)) {
		if !events.Has(l.event) {
			l.report(unknownEvent, spot{file, "hooks." + l.event}, l.event)
		}
		for i, group := range settings.Hooks[l.event] {
			at := spot{file, fmt.Sprintf("hooks.%s[%d]", l.event, i)}
			l.matcher(at, group.Matcher)
			if group.Hooks == nil {
				l.report(badHandler, at, `no "hooks" list`)
			}
			for j, handler := range group.Hooks {
				l.handler(spot{file, fmt.Sprintf("%s.hooks[%d]", at.place, j)}, handler)
			}
		}
	}
	return l.findings
}

func (l *linter) handler(at spot, h client.ClaudeHandler) {
	needed := map[string]string{"command": h.Command, "http": h.URL, "mcp_tool": min(h.Server, h.Tool), "prompt": h.Prompt, "agent": h.Prompt}
	if needed[h.Type] == "" {
		l.report(badHandler, at, fmt.Sprintf(`"type": %q`, h.Type))
	}
	// Long timeouts that are meant come in whole minutes, seldom in round thousands.
	const twoHours = 7200
	if h.Timeout >= 1000 && math.Mod(h.Timeout, 500) == 0 || h.Timeout > twoHours {
		l.report(milliseconds, at, fmt.Sprintf(`"timeout": %.0f`, h.Timeout))
	}
	if strings.Contains(h.If, "&&") || strings.Contains(h.If, "||") {
		l.report(compoundIf, at, h.If)
	}
	if h.Type == "command" {
		l.command(at, h)
	} else {
		l.variables(source{spot: at, code: h.Prompt + h.URL})
	}
}

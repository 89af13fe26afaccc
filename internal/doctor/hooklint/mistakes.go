package hooklint

// A mistake is a kind of finding. Several may share a check, which is the name that users see.
type mistake struct {
	check, problem, fix string
	note                bool // the hook may well do what its author wants
	once                bool // said once for a script, however often it occurs there
}

// Mistakes in a file's structure.
var (
	badFile = mistake{
		check:   "unreadable",
		problem: "the client skips this part of the file, or all of it",
		fix:     "correct it",
	}
	unknownEvent = mistake{
		check:   "unknown-event",
		problem: "Grapnel does not know this event",
		fix:     "check its name against the client's list in /hooks",
		note:    true,
	}
	misspeltEvent = mistake{
		check:   "unknown-event",
		problem: "the client ignores an event that is not spelt exactly",
		fix:     "write it in the style of PreToolUse",
	}
	badHandler = mistake{
		check:   "bad-handler",
		problem: "the client skips an incomplete handler, and on PreToolUse the whole file with it",
		fix: `put it in a "hooks" list, with a type and that type's field: ` +
			"command, http (url), mcp_tool (server, tool), prompt or agent (prompt)",
	}
	badShell = mistake{
		check:   "bad-handler",
		problem: "the client skips a handler that names another shell than bash or powershell",
		fix:     "start that shell in the command itself",
	}
	unsupportedType = mistake{
		check:   "unsupported-handler",
		problem: "this event does not run handlers of this type",
		fix:     "use a command handler",
	}
	misplacedKey = mistake{
		check:   "ignored-field",
		problem: "the client ignores this field here",
		fix:     `put "matcher" beside the "hooks" list, and "if" and "timeout" in a handler inside it`,
	}
	milliseconds = mistake{
		check:   "timeout-unit",
		problem: "a timeout is in seconds, and this looks like milliseconds",
		fix:     "divide it by 1000",
	}
)

// Mistakes in choosing when a hook runs.
var (
	compoundIf = mistake{
		check:   "compound-if",
		problem: `"if" holds exactly one permission rule, so this hook never runs`,
		fix:     "write a handler for each condition, with a rule such as Bash(git *)",
	}
	ifWithoutTool = mistake{
		check:   "dead-if",
		problem: `this event has no tool, so a hook with "if" never runs`,
		fix:     `remove "if", and filter in the hook`,
	}
	ignoredMatcher = mistake{
		check:   "ignored-matcher",
		problem: "this event ignores matchers, so the hook always runs",
		fix:     "remove the matcher, and filter in the hook",
	}
	serverMatcher = mistake{
		check:   "dead-matcher",
		problem: "this is compared with a tool's whole name, so it matches no MCP tool",
		fix:     "write mcp__SERVER__.* for one server, or mcp__.* for all",
	}
	expressionMatcher = mistake{
		check:   "dead-matcher",
		problem: "a matcher is not an expression: this matches no tool, or with || every tool",
		fix:     `name the tools, as in Edit|Write, and put a rule such as Bash(git *) in the handler's "if"`,
	}
	inputMatcher = mistake{
		check:   "dead-matcher",
		problem: "a matcher sees only the tool's name, never its command or file",
		fix:     `match the tool, and put a rule such as Bash(git *) or Edit(*.py) in the handler's "if"`,
	}
	deadMatcher = mistake{
		check:   "dead-matcher",
		problem: "this matches nothing that the event reports",
		fix:     "use an exact name in its own letter case, or a valid regular expression",
	}
)

// Mistakes in starting a script.
var (
	unquotedPath = mistake{
		check:   "unquoted-path",
		problem: "this breaks when the path holds a space",
		fix:     `put it in double quotes, or give the handler "args"`,
	}
	relativeScript = mistake{
		check:   "relative-script",
		problem: "a hook runs in Claude's current folder, so after a cd this script is not found",
		fix:     `start the path at "$CLAUDE_PROJECT_DIR", or in a plugin at "$CLAUDE_PLUGIN_ROOT"`,
	}
	missingScript = mistake{
		check:   "missing-script",
		problem: "there is no such file",
		fix:     `correct the path, starting it at "$CLAUDE_PROJECT_DIR" or "$CLAUDE_PLUGIN_ROOT"`,
	}
	notExecutable = mistake{
		check:   "not-executable",
		problem: "the file is not executable",
		fix:     "chmod +x it",
	}
	noShebang = mistake{
		check:   "not-executable",
		problem: "the script's first line names no interpreter",
		fix:     "start it with a line such as #!/usr/bin/env python3",
	}
	carriageReturns = mistake{
		check:   "crlf",
		problem: "the script has Windows line endings, which a shell takes for part of each line",
		fix:     "save it with LF, and keep it so with eol=lf in .gitattributes",
	}
	bashOnly = mistake{
		check:   "bash-only",
		problem: "sh runs this, and where sh is dash, as on Debian and Ubuntu, it lacks this syntax of bash",
		fix:     "move it to a script that starts with #!/usr/bin/env bash, and do not start that with sh",
		once:    true,
	}
)

// Mistakes in a hook's code.
var (
	unsetVariable = mistake{
		check:   "unknown-variable",
		problem: "the client never sets this variable",
		fix:     "read the JSON on stdin, as with jq -r .tool_input.file_path",
	}
	notAPlugin = mistake{
		check:   "unknown-variable",
		problem: "the client sets this variable only for a plugin's hooks",
		fix:     `start the path at "$CLAUDE_PROJECT_DIR" or "$HOME"`,
	}
	exitOne = mistake{
		check:   "exit-1",
		problem: "exit status 1 does not block; the action goes ahead",
		fix:     "exit 2, with the reason on stderr",
	}
	reasonLost = mistake{
		check:   "reason-on-stdout",
		problem: "with exit status 2 the reason is read from stderr, so this one is lost",
		fix:     "print it to stderr, as with >&2",
	}
	absentTool = mistake{
		check:   "absent-tool",
		problem: "the hook fails whenever the program is not installed",
		fix:     "write: if command -v x >/dev/null; then x; fi",
	}
	finalTest = mistake{
		check:   "final-test",
		problem: "whenever this test is false, the hook ends with status 1, and the client shows an error",
		fix:     "write: if TEST; then COMMAND; fi",
	}
	hiddenFailure = mistake{
		check:   "hidden-failure",
		problem: "|| true also hides real failures",
		fix:     "test for the case that you expect, and let the others show",
		note:    true,
		once:    true,
	}
	oldDecision = mistake{
		check:   "top-level-decision",
		problem: "on PreToolUse a top-level decision is deprecated, though it still works",
		fix:     "use hookSpecificOutput.permissionDecision",
		note:    true,
		once:    true,
	}
	badDecision = mistake{
		check:   "top-level-decision",
		problem: "a top-level decision is block or approve, and the client discards an answer with any other",
		fix:     "leave it out to go ahead; on PreToolUse, use hookSpecificOutput.permissionDecision",
		once:    true,
	}
	noEventName = mistake{
		check:   "missing-event-name",
		problem: "this counts only inside a hookSpecificOutput that has a hookEventName",
		fix:     `answer with {"hookSpecificOutput": {"hookEventName": EVENT, ...}}`,
	}
)

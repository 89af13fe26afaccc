package winshell

import (
	"path"
	"slices"
	"strings"

	"grapnel/internal/base/text"
)

const removers text.Words = "rd rmdir del erase"

// run translates a command that is not a construct.
func (b *batch) run(words []word) string {
	defer b.nest()()
	if len(words) == 0 || b.err != nil {
		return ":"
	}
	name, args := strings.ToLower(words[0].text), words[1:]
	if command, switches, ok := strings.Cut(name, "/"); ok && removers.Has(command) { // as in rd/s/q
		name, args = command, append([]word{literal("/" + switches)}, args...)
	}
	switches, paths := splitSwitches(args)
	switch name {
	case "call":
		return b.call(args)
	case "start":
		isTitle := func(w word) bool { return w.posix == "" || strings.Contains(w.text, " ") }
		for len(args) > 1 && (isTitle(args[0]) || args[0].is("/b /wait /min /max")) {
			args = args[1:]
		}
		return b.run(args)
	case "goto", "exit":
		leaves := name == "exit" || len(args) > 0 && args[0].is(":eof")
		isLast := !b.jumped || b.calling != nil
		b.ended = leaves && isLast && b.unsure == 0
		b.jumped = b.jumped || !leaves
		return ":"
	case "shift":
		b.args = b.args[min(1, len(b.args)):]
		return ":"
	case "setlocal", "endlocal", "pause", "cls", "title", "color", "chcp", "echo.":
		return ":"
	case "rd", "rmdir":
		if switches.Has("s") {
			return simple("rm -r", paths...)
		}
		return simple("rmdir", paths...)
	case "del", "erase":
		return deleteFiles(paths, switches.Has("s"))
	case "cd", "chdir":
		if paths == nil {
			return "pwd"
		}
		return simple("cd", paths...)
	case "ren", "rename":
		return rename(paths)
	case "copy":
		return transfer("cp", paths)
	case "move":
		return transfer("mv", paths)
	case "type":
		return simple("cat", paths...)
	case "find": // the name is another program's on POSIX systems
		return simple("grep", paths...)
	case "md", "mkdir":
		return simple("mkdir -p", paths...)
	case "dir":
		return simple("ls", paths...)
	case "pushd", "popd", "echo":
		return simple(name, paths...)
	}
	return external(words)
}

// splitSwitches separates switches, such as /s/q and /a:h, from the other arguments.
func splitSwitches(args []word) (switches text.Words, others []word) {
	for _, arg := range args {
		letters := strings.FieldsFunc(strings.ToLower(arg.text), func(r rune) bool { return r == '/' })
		isLong := func(s string) bool { return len(s) > 2 && s[1] != ':' && s[1] != '-' }
		isSlashed := !arg.dynamic && strings.HasPrefix(arg.text, "/")
		if !isSlashed || len(letters) == 0 || slices.ContainsFunc(letters, isLong) {
			others = append(others, arg)
		} else {
			switches += text.Words(" " + strings.Join(letters, " "))
		}
	}
	return switches, others
}

// deleteFiles translates del, which with /s looks for a pattern in every folder below.
func deleteFiles(paths []word, below bool) string {
	if !below {
		return simple("rm", paths...)
	}
	var commands []string
	for _, target := range paths {
		pattern := literal(path.Base(target.text))
		folder, ok := strings.CutSuffix(target.posix, pattern.posix)
		if ok && strings.ContainsAny(pattern.text, "*?") {
			commands = append(commands, "find "+folder+". -type f -name "+pattern.exact()+" -delete")
		} else {
			commands = append(commands, simple("rm -r", target))
		}
	}
	return "{ " + sequence(commands...) + "; }"
}

// transfer translates a copy or a move, whose destination may be left out.
func transfer(command string, paths []word) string {
	if len(paths) == 1 {
		paths = append(paths, literal("."))
	}
	return simple(command, paths...)
}

// rename translates a move whose new name is relative to the folder of the old.
func rename(paths []word) string {
	if len(paths) != 2 {
		return simple(":", paths...)
	}
	return simple("mv", paths[0], joinPath([]word{parent(paths[0]), paths[1]}))
}

// call translates the call of a label or of another file.
func (b *batch) call(words []word) string {
	if len(words) == 0 || !strings.HasPrefix(words[0].text, ":") {
		return b.run(words)
	}
	label := strings.ToLower(words[0].text[1:])
	body, ok := b.labels[label]
	if !ok || slices.Contains(b.calling, label) {
		return ":"
	}
	callee := *b
	callee.args, callee.calling = words[1:], append(slices.Clip(b.calling), label)
	callee.blocks, callee.unsure = 0, 0
	return group(b.reread(body, callee.statements))
}

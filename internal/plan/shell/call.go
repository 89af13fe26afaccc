package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"grapnel/internal/base/text"
)

const terminals text.Words = "/dev/stdout /dev/stderr /dev/tty"

// redirected runs a statement in one scope, with its redirections.
func (w *walker) redirected(f frame, s scope, stmt *syntax.Stmt) (out outcome) {
	var redirects []Redirect
	var target *Redirect // of standard output
	for _, r := range stmt.Redirs {
		redirect, ok := w.redirect(&f, s, r)
		if !ok {
			continue
		}
		redirects = append(redirects, redirect)
		isStdout := redirect.Mode != Input && (r.N == nil || r.N.Value == "1")
		if isStdout && !terminals.Has(redirect.Path) {
			target = &redirect
		}
	}
	if target != nil {
		f.stdout, f.Diverted = new(strings.Builder), true
	}
	readsFile := slices.ContainsFunc(redirects, func(r Redirect) bool { return r.Mode == Input })
	switch call, isCall := stmt.Cmd.(*syntax.CallExpr); {
	case isCall:
		out = w.call(f, s, call, redirects)
	case stmt.Cmd == nil && readsFile && f.stdout != nil: // the shell defines $(<file) as $(cat file)
		out = w.run(f, s, []string{"cat"}, redirects)
	default:
		c := w.record(f, s, []string{""}, redirects)
		if stmt.Cmd == nil {
			w.print(f, c.Output()) // a file that >file empties is about to be filled by some program
		} else if f.Stdin == "" && f.Inputs != nil {
			f.Stdin = c.Output() + "\n" // as in done <file
		}
		out = w.compound(f, []scope{s}, stmt.Cmd)
	}
	if target != nil {
		w.write(Resolve(s.dir, target.Path), f.stdout.String(), target.Mode == Append)
	}
	return out
}

func (w *walker) write(file, content string, appended bool) {
	if appended {
		old, _, _ := w.content(frame{}, file)
		content = old + content
	}
	w.spendBytes(len(content))
	w.line.Written[file] = content
}

// redirect expands a redirection. It sets the frame's input, and reports whether a file is named.
func (w *walker) redirect(f *frame, s scope, r *syntax.Redirect) (Redirect, bool) {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if r.Hdoc != nil && (r.Word.Lit() == "" || strings.Contains(r.Word.Lit(), `\`)) {
			f.Stdin = r.Hdoc.Lit() // a quoted delimiter turns expansion off
		} else {
			f.Stdin = w.single(*f, s, r.Hdoc, expand.Document)
		}
		return Redirect{}, false
	case syntax.WordHdoc:
		f.Stdin = w.single(*f, s, r.Word, literal) + "\n"
		return Redirect{}, false
	}
	fields, _ := w.fields(*f, s, []*syntax.Word{r.Word})
	file := strings.Join(fields, " ")
	switch op := r.Op.String(); {
	case file == "" || strings.HasSuffix(op, "&") && strings.Trim(file, "0123456789-") == "":
		return Redirect{}, false
	case op[0] == '<':
		f.Stdin, f.Inputs = w.line.Written[Resolve(s.dir, file)], []string{Resolve(s.dir, file)}
		w.line.Approximate = w.line.Approximate || r.Op == syntax.RdrInOut // which may write it too
		return Redirect{Input, file}, true
	case strings.Contains(op, ">>"):
		return Redirect{Append, file}, true
	}
	return Redirect{Truncate, file}, true
}

func (w *walker) call(f frame, s scope, call *syntax.CallExpr, redirects []Redirect) outcome {
	assigned := s
	for _, a := range call.Assigns {
		assigned = w.assign(f, assigned, a)
	}
	var words []string
	if len(call.Args) > 0 {
		expanding := f
		expanding.CapturedBy = call.Args[0].Lit()
		words, f.globbed = w.fields(expanding, s, call.Args)
	}
	if len(words) == 0 {
		if len(redirects) > 0 {
			w.record(f, s, []string{""}, redirects)
		}
		return either(assigned)
	}
	for _, a := range call.Assigns {
		w.line.Exported = append(w.line.Exported, a.Name.Value)
	}
	out := w.run(f, assigned, words, redirects)
	if len(call.Assigns) > 0 && words[0] != "read" && words[0] != "cd" {
		return either(s) // the assignments were for this command alone
	}
	return out
}

func (w *walker) record(f frame, s scope, words []string, redirects []Redirect) *Command {
	c := &Command{
		Name: ProgramName(words[0]), Program: words[0], Args: words[1:], Dir: s.dir,
		Redirects: redirects, Index: len(w.line.Commands), Inherited: f.Inherited, Builtin: words[0] == "", scope: s,
	}
	c.FromCaller = slices.ContainsFunc(f.arguments, c.isGiven)
	if words[0] == Unknown("SHELL") {
		c.Name = "sh"
	}
	w.line.Commands = append(w.line.Commands, c)
	return c
}

// isGiven reports whether an argument of its script's caller stands in the command, alone or as a part of a path.
func (c *Command) isGiven(argument string) bool {
	argument = strings.TrimSuffix(argument, "/")
	holds := func(word string) bool {
		steps := "/" + strings.ReplaceAll(word, "=", "/") + "/"
		return argument != "" && strings.Contains(steps, "/"+strings.TrimPrefix(argument, "/")+"/")
	}
	redirected := slices.ContainsFunc(c.Redirects, func(r Redirect) bool { return holds(r.Path) })
	return redirected || slices.ContainsFunc(c.Args, holds) || strings.HasSuffix(c.Dir, "/"+argument)
}

// run records a command and follows it into whatever it starts.
func (w *walker) run(f frame, s scope, words []string, redirects []Redirect) outcome {
	if len(words) == 0 {
		return either(s)
	}
	f = f.deeper()
	c := w.record(f, s, words, redirects)
	f.Parent, f.StandIn = c, false
	if out, ok := w.defined(f, s, c); ok {
		return out
	}
	if out, ok := w.builtin(f, s, c); ok {
		c.Builtin = true
		return out
	}
	w.Follow(Process{c, w, f, s})
	return either(s)
}

// defined runs a function or alias that the line itself defined.
func (w *walker) defined(f frame, s scope, c *Command) (outcome, bool) {
	body, isFunction := w.functions[c.Program]
	alias, isAlias := w.aliases[c.Program]
	if !isFunction && !isAlias {
		return outcome{}, false
	}
	if slices.Contains(f.calling, c.Program) {
		sources := w.line.Sources(c.Stdin)
		c.ForkBomb = isFunction && len(sources) > 0 && sources[0].Program == c.Program
		w.print(f, c.Output())
		return outcome{}, false
	}
	c.Wraps, c.Builtin = true, true
	f.calling = append(slices.Clip(f.calling), c.Program)
	if isAlias {
		return w.source(f, []scope{s}, alias+" "+Quote(c.Args)), true
	}
	inner := s
	inner.params = new(append([]string{c.Program}, c.Args...))
	after := slices.Clone(w.body(f, []scope{inner}, []*syntax.Stmt{body}))
	for i := range after {
		after[i].params = s.params
	}
	return either(after...), true
}

// content returns the text of a file as the line so far would leave it, and
// whether that came from the disk.
func (w *walker) content(f frame, path string) (content string, onDisk, ok bool) {
	if content, ok := w.line.Written[path]; ok {
		return content, false, true
	}
	if f.Remote || !Known(path) {
		return "", false, false
	}
	data, err := w.Files.ReadFile(path)
	return string(data), true, err == nil
}
